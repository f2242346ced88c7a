package azure

import (
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

func TestBadSettings(t *testing.T) {
	for cause, change := range map[string]func(*Config){
		"needs a StorageAccount":      func(c *Config) { c.Container = "" },
		"StorageAccount must be a":    func(c *Config) { c.StorageAccount = "acme.example.com/" },
		"Container must be a":         func(c *Config) { c.Container = "state/shop" },
		`Key, "/k"`:                   func(c *Config) { c.Key = "/k" },
		`Environment is "germany"`:    func(c *Config) { c.Environment = "germany" },
		"without credentials":         func(c *Config) { c.Endpoint = "https://localhost/acme?sig=hunter2" },
		"is 1s, and must be from 15s": func(c *Config) { c.Lease = time.Second },
		"is 1h0m0s, and must be from": func(c *Config) { c.Lease = time.Hour },
	} {
		c := Config{StorageAccount: "acme", Container: "state", Key: "k", Environment: "public"}
		change(&c)
		if err := account(c).Check(); assert.ErrorContains(t, err, cause) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestNamesAreTerraforms(t *testing.T) {
	layout := account{StorageAccount: "acme", Container: "state", Key: "shop.tfstate", Environment: "china"}.Layout()
	assert.Equal(t, "https://acme.blob.core.chinacloudapi.cn/state/shop.tfstate", layout.Root+layout.Keys("default").State)
	assert.Equal(t, "shop.tfstateenv:prod", layout.Keys("prod").State)
}

// clearEnvironment leaves the default chain one source, so that it asks no metadata service and runs no program.
func clearEnvironment(t *testing.T) {
	for _, name := range []string{"ACCESS_KEY", "SAS_TOKEN", "CLIENT_SECRET", "OIDC_TOKEN", "OIDC_TOKEN_FILE_PATH", "ENVIRONMENT", "TENANT_ID"} {
		t.Setenv("ARM_"+name, "")
	}
	t.Setenv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")
	t.Setenv("AZURE_TENANT_ID", "")
}

func TestBadCredentials(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	opened, err := store.Open(New(Config{
		StorageAccount: "acme", Container: "state", Key: "k", Environment: "public", Endpoint: "https://" + listener.Addr().String(),
	}), store.Options{Dir: t.TempDir()})
	require.NoError(t, err)
	for cause, entry := range map[string][2]string{
		"there are no Azure credentials that work: DefaultAzureCredential": {"ARM_ACCESS_KEY", ""},
		"there are no Azure credentials that work: invalid tenantID":       {"ARM_CLIENT_SECRET", "hunter2"},
		"not a storage account's key":                                      {"ARM_ACCESS_KEY", "hunter2"},
	} {
		t.Run(cause, func(t *testing.T) {
			clearEnvironment(t)
			t.Setenv(entry[0], entry[1])
			if _, err := opened.Lock(t.Context(), store.LockRequest{}); assert.ErrorContains(t, err, cause) {
				assert.NotContains(t, err.Error(), "hunter2")
			}
		})
	}
}
