//go:build acceptance

package s3

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

const key = "stacks/shop one+é.tfstate"

func TestAcceptanceS3(t *testing.T) {
	moto := statetest.StartS3(t)
	for _, entry := range append(moto.Environ(), "AWS_PROFILE=") {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	t.Run("contract", func(t *testing.T) {
		statetest.Contract(t, func(t *testing.T) statetest.Subject { return newFixture(t, moto).subject() })
	})
	for name, test := range map[string]func(fixture){
		"with OpenTofu":                     withOpenTofu,
		"a lease is renewed until it fails": leaseIsRenewedUntilItFails,
		"another tool's lock never lapses":  foreignLockNeverLapses,
		"lost answers do no harm":           lostAnswers,
		"unconditional stores are refused":  unconditionalStore,
		"a removal that was cut short":      removalCutShort,
		"a missing segment is damage":       missingSegment,
		"every object is encrypted":         everyObjectIsEncrypted,
		"a missing bucket is no empty one":  missingBucket,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newFixture(t, moto))
		})
	}
}

// fixture is an empty bucket.
type fixture struct {
	*testing.T
	Config
	moto   lab.Moto
	client *client
}

func newFixture(t *testing.T, moto lab.Moto) fixture {
	c := Config{Bucket: strings.ToLower(rand.Text()), Key: key, Region: "us-east-1", Endpoint: moto.URL, UsePathStyle: true}
	direct, err := bucket(c).connect(t.Context())
	require.NoError(t, err)
	_, err = direct.api.CreateBucket(t.Context(), &awss3.CreateBucketInput{Bucket: &c.Bucket})
	require.NoError(t, err)
	return fixture{t, c, moto, direct}
}

func (f fixture) subject() statetest.Subject {
	return statetest.Subject{
		Backend: New(f.Config), Dir: f.TempDir(),
		Overwrite: func(content []byte) { require.NoError(f, f.client.put(f.Context(), key, content)) },
		Remove:    func() { require.NoError(f, f.client.delete(f.Context(), key)) },
		Backup: func(tag string) []byte {
			found, err := f.client.get(f.Context(), backend.BackupName(key, tag), statefile.MaxSize, statefile.ErrTooLarge)
			require.NoError(f, err)
			return found.data
		},
	}
}

// through sends the backend's requests to handle, which may pass them on.
func (f fixture) through(handle func(http.ResponseWriter, *http.Request, http.Handler)) fixture {
	target, err := url.Parse(f.moto.URL)
	require.NoError(f, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, proxy) }))
	f.Cleanup(server.Close)
	f.Endpoint = server.URL
	return f
}

func (f fixture) store() *store.Store {
	opened, err := store.Open(New(f.Config), store.Options{Dir: f.TempDir()})
	require.NoError(f, err)
	return opened
}

func (f fixture) begin(names ...string) *store.Session {
	f.Helper()
	session, err := f.store().Lock(f.Context(), store.LockRequest{Timeout: time.Minute})
	require.NoError(f, err)
	statetest.Create(f, session, names...)
	return session
}

func (f fixture) lockError() error {
	_, err := f.store().Lock(f.Context(), store.LockRequest{})
	return err
}

func (f fixture) read() *state.State {
	f.Helper()
	current, err := f.store().Read(f.Context())
	require.NoError(f, err)
	return current
}

func (f fixture) keys(prefix string) (keys []string) {
	listed, err := f.client.list(f.Context(), prefix)
	require.NoError(f, err)
	for _, object := range listed {
		keys = append(keys, *object.Key)
	}
	return keys
}

func withOpenTofu(f fixture) {
	f.WorkspaceKeyPrefix, f.Encrypt = "work/spaces", true
	statetest.WithOpenTofu(f.T, f.subject(), f.moto.Environ()...)
}

func leaseIsRenewedUntilItFails(f fixture) {
	var cutOff atomic.Bool
	f.Lease = 3 * time.Second
	old := f.through(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if cutOff.Load() {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	}).begin("a")
	_, err := f.store().Lock(f.Context(), store.LockRequest{Timeout: f.Lease + 2*time.Second})
	require.ErrorContains(f, err, "the lock lapses within 4 seconds")

	cutOff.Store(true)
	successor := f.begin("b")
	cutOff.Store(false)
	_, err = old.Begin(statetest.Creation("never"))
	assert.ErrorContains(f, err, "the lock was lost: it was taken over by")
	assert.ErrorIs(f, old.Close(), backend.ErrLockLost)
	require.NoError(f, successor.Close())
	assert.Equal(f, []string{"a", "b"}, statetest.Names(f.read()))
	assert.Equal(f, []string{key, key + ".backup"}, f.keys(""))
}

func foreignLockNeverLapses(f fixture) {
	tomorrow := f.through(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		w.Header().Set("Date", time.Now().Add(24*time.Hour).UTC().Format(http.TimeFormat))
		next.ServeHTTP(w, r)
	})
	theirs, err := json.Marshal(backend.LockInfo{ID: "theirs", Who: "ci@runner\x1b[2J", Operation: "OperationTypeApply"})
	require.NoError(f, err)
	require.NoError(f, f.client.put(f.Context(), key+".tflock", theirs))
	assert.ErrorContains(f, tomorrow.lockError(), "locked by ci@runner [2J (apply, lock ID theirs)")
	require.NoError(f, f.store().ForceUnlock(f.Context(), "theirs"))

	require.NoError(f, f.client.put(f.Context(), key+".tflock", []byte("not JSON")))
	assert.ErrorContains(f, tomorrow.lockError(), `force-unlock "unknown"`)
	require.NoError(f, f.store().ForceUnlock(f.Context(), "unknown"))

	require.NoError(f, f.client.put(f.Context(), key+".tflock", []byte(`{"ID": "dead", "CorbelLeaseSeconds": 3600}`)))
	assert.ErrorContains(f, f.lockError(), "lapses")
	require.NoError(f, tomorrow.begin().Close(), "the store's clock decides")
}

// lostAnswers does every write twice and answers with the second outcome, as when the SDK sends one again.
func lostAnswers(f fixture) {
	lossy := f.through(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(f, err)
		for _, to := range []http.ResponseWriter{httptest.NewRecorder(), w} {
			r.Body = io.NopCloser(bytes.NewReader(body))
			next.ServeHTTP(to, r)
		}
	})
	require.NoError(f, lossy.begin("a").Close())
	require.NoError(f, lossy.begin("b").Close())
	assert.Equal(f, []string{"a", "b"}, statetest.Names(f.read()))
	assert.Equal(f, []string{key, key + ".backup"}, f.keys(""))
}

func unconditionalStore(f fixture) {
	careless := f.through(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.Header.Del("If-None-Match")
		next.ServeHTTP(w, r)
	})
	assert.ErrorContains(f, careless.lockError(), "ignores conditional writes")
	assert.Empty(f, f.keys(""))
}

func removalCutShort(f fixture) {
	session := f.through(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Query().Has("delete") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	}).begin("a", "b")
	assert.ErrorContains(f, session.Close(), "the state is saved")
	require.NoError(f, f.client.delete(f.Context(), f.keys(key + ".journal/")[2]))
	require.NoError(f, f.begin().Close())
	assert.Equal(f, []string{"a", "b"}, statetest.Names(f.read()))
	assert.Equal(f, []string{key}, f.keys(""))
}

func missingSegment(f fixture) {
	session := f.begin("a", "b")
	segments := f.keys(key + ".journal/")
	for _, gone := range []int{2, 0} {
		require.NoError(f, f.client.delete(f.Context(), segments[gone]))
		_, err := f.store().Read(f.Context())
		assert.ErrorContains(f, err, "the journal is damaged")
	}
	require.NoError(f, session.Close())
}

func everyObjectIsEncrypted(f fixture) {
	f.KMSKeyID, f.RoleARN = "alias/state", "arn:aws:iam::123456789012:role/deploy"
	require.NoError(f, f.begin("a").Close())
	require.NoError(f, f.begin("b").Close())
	session := f.begin("c")
	keys := f.keys("")
	assert.Len(f, keys, 6, "state, backup, lock and three records")
	for _, key := range keys {
		head, err := f.client.api.HeadObject(f.Context(), &awss3.HeadObjectInput{Bucket: &f.Bucket, Key: &key})
		require.NoError(f, err)
		assert.Equal(f, types.ServerSideEncryptionAwsKms, head.ServerSideEncryption, key)
		assert.Equal(f, &f.KMSKeyID, head.SSEKMSKeyId, key)
	}
	require.NoError(f, session.Close())
}

func missingBucket(f fixture) {
	f.Bucket = "absent"
	_, err := f.store().Read(f.Context())
	assert.EqualError(f, err, fmt.Sprintf("s3://absent/%s: the bucket does not exist; create it, or check Bucket and Endpoint", key))
	assert.ErrorContains(f, f.lockError(), "does not exist")
}
