//go:build acceptance

package lab_test

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

func TestAcceptanceServersAnswerAndThenStop(t *testing.T) {
	get := func(t *testing.T, client *http.Client, address, token string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := client.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		assert.Equal(t, http.StatusOK, response.StatusCode)
		parsed, err := url.Parse(address)
		require.NoError(t, err)
		return parsed.Host
	}
	query := func(t *testing.T, client string, args ...string) {
		out, err := exec.Command(client, args...).Output()
		require.NoError(t, err)
		assert.Equal(t, "42\n", string(out))
	}
	for name, use := range map[string]func(*testing.T) (address string){
		"moto": func(t *testing.T) string { return get(t, &http.Client{}, lab.StartMoto(t).URL+"/moto-api/", "") },
		"vault": func(t *testing.T) string {
			vault := lab.StartVault(t)
			return get(t, &http.Client{}, vault.URL+"/v1/sys/mounts", vault.Token)
		},
		"kubernetes": func(t *testing.T) string {
			cluster := lab.StartKubernetes(t)
			return get(t, cluster.Client(t), cluster.URL+"/api/v1/namespaces/default", cluster.Token)
		},
		"mariadb": func(t *testing.T) string {
			db := lab.StartMariaDB(t)
			query(t, "mariadb", "--no-defaults", "-NB", "-h", db.Host, "-P", strconv.Itoa(db.Port), "-u", db.User, "-p"+db.Password, "-e", "SELECT 6*7")
			return db.Address
		},
		"postgres": func(t *testing.T) string {
			db := lab.StartPostgres(t)
			query(t, "psql", "-XAt", "-c", "SELECT 6*7", db.DSN)
			return db.Address
		},
	} {
		var address string
		if t.Run(name, func(t *testing.T) { address = use(t) }) && address != "" {
			listener, err := net.Listen("tcp", address)
			require.NoError(t, err, "%s still listens", name)
			require.NoError(t, listener.Close())
		}
	}
}

func TestAcceptanceTofuFindsTheMirror(t *testing.T) {
	tofu := lab.Tofu{Dir: t.TempDir()}
	require.NoError(t, os.WriteFile(filepath.Join(tofu.Dir, "main.tf"), []byte(`terraform {
  required_providers {
    cloudflare = { source = "registry.terraform.io/cloudflare/cloudflare" }
  }
}`), 0o600))
	assert.Equal(t, 1, tofu.Try(t, "validate").Code)
	assert.Contains(t, tofu.Run(t, "init"), "cloudflare/cloudflare v2.8.0")
	assert.Contains(t, tofu.Run(t, "validate"), "Success")
}
