package gcs

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
)

func TestBadSettings(t *testing.T) {
	for cause, c := range map[string]Config{
		"needs a Bucket":      {},
		"bare name":           {Bucket: "gs://b"},
		`Prefix, "a//b"`:      {Bucket: "b", Prefix: "a//b"},
		`Prefix, "a/.."`:      {Bucket: "b", Prefix: "a/.."},
		"without credentials": {Bucket: "b", Endpoint: "https://id:hunter2@localhost"},
		"at least 5s":         {Bucket: "b", Lease: time.Second},
	} {
		if err := bucket(c).Check(); assert.ErrorContains(t, err, cause) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestNamesAreTerraforms(t *testing.T) {
	for prefix, key := range map[string]string{"": "default.tfstate", "/": "default.tfstate", "a/b": "a/b/default.tfstate", "/a/": "a/default.tfstate"} {
		b := bucket{Bucket: "b", Prefix: prefix}
		assert.NoError(t, b.Check())
		assert.Equal(t, key, b.Layout().Keys("default").State)
	}
}

func TestBadCredentials(t *testing.T) {
	for cause, entry := range map[string][2]string{
		"there are no Google credentials": {"GOOGLE_CREDENTIALS", ""},
		"neither JSON nor the path":       {"GOOGLE_BACKEND_CREDENTIALS", "hunter2"},
		"must be 32 bytes in base64":      {"GOOGLE_ENCRYPTION_KEY", "hunter2"},
	} {
		t.Run(cause, func(t *testing.T) {
			clearEnvironment(t)
			t.Setenv(entry[0], entry[1])
			_, err := bucket{Bucket: "b"}.Connect(t.Context(), objectstore.Keys{})
			if assert.ErrorContains(t, err, cause) {
				assert.NotContains(t, err.Error(), "hunter2")
			}
		})
	}
}

// clearEnvironment ends the search for default credentials at a file that is missing, before any metadata service.
func clearEnvironment(t *testing.T) {
	for _, name := range []string{"CREDENTIALS", "OAUTH_ACCESS_TOKEN", "IMPERSONATE_SERVICE_ACCOUNT", "ENCRYPTION_KEY", "KMS_ENCRYPTION_KEY"} {
		t.Setenv("GOOGLE_"+name, "")
		t.Setenv("GOOGLE_BACKEND_"+name, "")
	}
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(t.TempDir(), "missing.json"))
}
