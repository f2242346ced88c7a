//go:build acceptance

package gcs

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

const (
	prefix  = "stacks/shop one+é"
	lockKey = prefix + "/default.tflock"
)

func TestAcceptanceGCS(t *testing.T) {
	server := statetest.StartGCS(t)
	clearEnvironment(t)
	statetest.Setenv(t, statetest.GCSEnviron(server)...)
	t.Run("contract", func(t *testing.T) {
		statetest.Contract(t, func(t *testing.T) statetest.Subject { return newFixture(t, server).Subject() })
	})
	t.Run("credentials", func(t *testing.T) { credentialsFromAFile(newFixture(t, server)) })
	t.Run("keys", func(t *testing.T) { keysGoWithAllButTheLock(newFixture(t, server)) })
	statetest.ObjectStore(t, func(t *testing.T) statetest.Objects { return newFixture(t, server).Objects })
	for name, test := range map[string]func(fixture){
		"with OpenTofu":                    withOpenTofu,
		"another tool's lock":              foreignLock,
		"one write a second":               oneWriteASecond,
		"a missing bucket is no empty one": missingBucket,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newFixture(t, server))
		})
	}
}

// fixture is an empty bucket. Changes to its settings count from then on.
type fixture struct {
	statetest.Objects
	*Config
}

func newFixture(t *testing.T, server string) fixture {
	c := &Config{Bucket: strings.ToLower(rand.Text()), Prefix: prefix}
	statetest.CreateGCSBucket(t, server, c.Bucket)
	return fixture{statetest.Objects{
		T: t, Server: server, ShortestLease: leastLease, PageSize: "maxResults", WriteRight: "storage.objects.create",
		Cloud: func(server string, lease time.Duration) objectstore.Cloud {
			b := bucket(*c)
			b.Endpoint, b.Lease = server, lease
			return b
		},
		Deny: func(w http.ResponseWriter) { http.Error(w, `{"error": {"code": 403}}`, http.StatusForbidden) },
	}, c}
}

func withOpenTofu(f fixture) {
	subject := f.Subject()
	statetest.WithOpenTofu(f.T, subject, statetest.GCSEnviron(f.Server)...)

	session := f.Begin()
	direct, _ := f.Direct()
	lock, err := direct.Get(f.Context(), lockKey, 1<<20, nil)
	require.NoError(f, err)
	lab.Tofu{Dir: subject.Dir, Env: append(statetest.GCSEnviron(f.Server), "TF_WORKSPACE=default")}.Run(f, "force-unlock", "-force", lock.Version)
	_, err = session.Begin(statetest.Creation("never"))
	assert.ErrorIs(f, err, backend.ErrLockLost)
	assert.Error(f, session.Close())
}

func foreignLock(f fixture) {
	f.Put(lockKey, `{"ID": "not what Terraform goes by", "Who": "ci@runner"}`)
	locked, ok := errors.AsType[*store.LockedError](f.LockError())
	require.True(f, ok)
	assert.Regexp(f, `ci@runner \(lock ID \d+\)\n.*force-unlock "\d+"`, locked.Error())
	require.NoError(f, f.Store().ForceUnlock(f.Context(), locked.Holder.ID))
	require.NoError(f, f.Begin().Close())
}

// written names the object that a request changes, if any.
func written(r *http.Request) string {
	_, deleted, _ := strings.Cut(r.URL.Path, "/o/")
	if r.Method == http.MethodGet {
		return ""
	}
	return cmp.Or(deleted, r.URL.Query().Get("name"))
}

func oneWriteASecond(f fixture) {
	var mu sync.Mutex
	last, throttled := map[string]time.Time{}, 0
	strict := f.Through(func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter)) {
		mu.Lock()
		defer mu.Unlock()
		if key := written(r); key != "" && time.Since(last[key]) < time.Second {
			throttled++
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		pass(w)
		last[written(r)] = time.Now()
	})
	require.NoError(f, strict.Begin("a").Close())
	require.NoError(f, strict.Begin("b", "c").Close())
	f.Settled("a", "b", "c")
	f.Logf("%d requests were throttled", throttled)
}

func missingBucket(f fixture) {
	f.Bucket = "absent"
	_, err := f.Store().Read(f.Context())
	assert.ErrorContains(f, err, "the bucket does not exist")
	assert.ErrorContains(f, f.LockError(), "the bucket does not exist")
}

func credentialsFromAFile(f fixture) {
	f.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "expired")
	assert.ErrorContains(f, f.LockError(), "the Google credentials were not accepted")

	f.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "")
	exchange := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(f, "workload", r.FormValue("subject_token"))
		fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, lab.Secret)
	}))
	defer exchange.Close()
	token, file := filepath.Join(f.TempDir(), "token"), filepath.Join(f.TempDir(), "credentials.json")
	content := fmt.Sprintf(`{"type": "external_account", "audience": "lab", "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
		"token_url": %q, "credential_source": {"file": %q}}`, exchange.URL, token)
	require.NoError(f, errors.Join(os.WriteFile(token, []byte("workload"), 0o600), os.WriteFile(file, []byte(content), 0o600)))
	// The library would otherwise ask Google where these credentials may be used.
	f.Setenv("GOOGLE_AUTH_TRUST_BOUNDARY_ENABLED", "false")
	for _, entry := range [][2]string{{"GOOGLE_APPLICATION_CREDENTIALS", file}, {"GOOGLE_CREDENTIALS", file}, {"GOOGLE_BACKEND_CREDENTIALS", content}} {
		f.Run(entry[0], func(t *testing.T) {
			t.Setenv(entry[0], entry[1])
			require.NoError(t, f.Begin().Close())
		})
	}
}

func keysGoWithAllButTheLock(f fixture) {
	expect := func(carried func(*http.Request) bool) statetest.Objects {
		return f.Through(func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter)) {
			if r.Method == http.MethodPost {
				assert.Equal(f, written(r) != lockKey, carried(r), written(r))
			}
			pass(w)
		})
	}
	f.KMSKey = "projects/p/locations/l/keyRings/r/cryptoKeys/k"
	require.NoError(f, expect(func(r *http.Request) bool { return r.URL.Query().Get("kmsKeyName") != "" }).Begin("a").Close())

	key := base64.StdEncoding.EncodeToString(make([]byte, 32))
	f.Setenv("GOOGLE_ENCRYPTION_KEY", key)
	assert.ErrorContains(f, f.LockError(), "can have only one")
	f.KMSKey = ""
	require.NoError(f, expect(func(r *http.Request) bool { return r.Header.Get("X-Goog-Encryption-Key") == key }).Begin("b").Close())
}
