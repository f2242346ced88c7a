//go:build acceptance

package statetest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// Objects is an empty bucket of an object store.
type Objects struct {
	*testing.T
	Server string
	// Cloud gives the backend's settings. A lease of zero is the default one.
	Cloud func(server string, lease time.Duration) objectstore.Cloud
	// ShortestLease is what the tests of a lapse wait for.
	ShortestLease time.Duration
	// PageSize is the parameter that limits a page of a list.
	PageSize string
	// Deny answers as the service does if a right is lacking, and WriteRight is what the error must then name.
	Deny       func(http.ResponseWriter)
	WriteRight string
}

// ObjectStore tests what an object store must withstand, beyond the Contract.
func ObjectStore(t *testing.T, fresh func(*testing.T) Objects) {
	for name, part := range map[string]func(Objects){
		"a lease is renewed until it fails":    leaseIsRenewedUntilItFails,
		"lost answers do no harm":              lostAnswers,
		"late requests spare the next holder":  lateRequests,
		"a brief outage is ridden out":         briefOutage,
		"lists have pages":                     pagedLists,
		"reading needs only the right to read": readingNeedsNoMore,
		"a right is proved before any change":  rightsAreProved,
		"a removal that was cut short":         removalCutShort,
		"a probe that was left is removed":     leftProbe,
		"a missing segment is damage":          missingSegment,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			part(fresh(t))
		})
	}
}

// Direct reaches around the backend, into the default workspace.
func (o Objects) Direct() (objectstore.Bucket, objectstore.Keys) {
	cloud := o.Cloud(o.Server, 0)
	keys := cloud.Layout().Keys(store.DefaultWorkspace)
	bucket, err := cloud.Connect(o.Context(), keys)
	require.NoError(o, err)
	return bucket, keys
}

// Subject is the bucket as the Contract needs it.
func (o Objects) Subject() Subject {
	bucket, keys := o.Direct()
	return Subject{
		Backend: objectstore.Backend[objectstore.Cloud]{Cloud: o.Cloud(o.Server, 0)}, Dir: o.TempDir(),
		Overwrite: func(content []byte) { o.Put(keys.State, string(content)) },
		Remove:    func() { require.NoError(o, bucket.Delete(o.Context(), keys.State)) },
		Backup: func(tag string) []byte {
			found, err := bucket.Get(o.Context(), keys.Backup(tag), statefile.MaxSize, statefile.ErrTooLarge)
			require.NoError(o, err)
			return found.Data
		},
	}
}

// Put writes an object.
func (o Objects) Put(key, content string) {
	bucket, _ := o.Direct()
	_, err := bucket.Put(o.Context(), key, []byte(content))
	require.NoError(o, err)
}

// Keys lists the objects that have the prefix, in order.
func (o Objects) Keys(prefix string) (keys []string) {
	bucket, _ := o.Direct()
	listed, err := bucket.List(o.Context(), prefix, "")
	require.NoError(o, err)
	for _, entry := range listed {
		keys = append(keys, entry.Key)
	}
	slices.Sort(keys)
	return keys
}

// Through sends the backend's requests to an interceptor.
func (o Objects) Through(intercept Interceptor) Objects {
	o.Server = Proxy(o, o.Server, intercept)
	return o
}

func (o Objects) denying(denied func(*http.Request) bool) Objects {
	return o.Through(func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter)) {
		if denied(r) {
			o.Deny(w)
		} else {
			pass(w)
		}
	})
}

func (o Objects) bench(lease time.Duration) bench {
	return newBench(o.T, Subject{Backend: objectstore.Backend[objectstore.Cloud]{Cloud: o.Cloud(o.Server, lease)}, Dir: o.TempDir()})
}

// Store opens the default workspace, from a new directory.
func (o Objects) Store() *store.Store { return o.bench(0).Store }

// Begin starts a run that creates objects.
func (o Objects) Begin(names ...string) *store.Session {
	o.Helper()
	session, err := o.Store().Lock(o.Context(), store.LockRequest{Timeout: 2 * time.Minute})
	require.NoError(o, err)
	Create(o, session, names...)
	return session
}

// LockError is the error of a lock that must be refused.
func (o Objects) LockError() error { return o.bench(0).lockError() }

// Settled checks that the bucket has a state with these objects, its backup, and nothing else.
func (o Objects) Settled(names ...string) {
	o.Helper()
	_, keys := o.Direct()
	assert.Equal(o, names, Names(o.bench(0).read()))
	assert.ElementsMatch(o, []string{keys.State, keys.Backup("")}, o.Keys(""))
}

func leaseIsRenewedUntilItFails(o Objects) {
	var cutOff atomic.Bool
	old := o.denying(func(*http.Request) bool { return cutOff.Load() }).bench(o.ShortestLease).lock()
	Create(o, old, "a")
	_, err := o.Store().Lock(o.Context(), store.LockRequest{Timeout: o.ShortestLease + 2*time.Second})
	require.ErrorContains(o, err, "the lock lapses within")

	cutOff.Store(true)
	successor := o.Begin("b")
	cutOff.Store(false)
	_, err = old.Begin(Creation("never"))
	assert.ErrorContains(o, err, "taken over")
	assert.ErrorIs(o, old.Close(), backend.ErrLockLost)
	require.NoError(o, successor.Close())
	o.Settled("a", "b")
}

// lostAnswers does everything twice and answers with the second outcome, as when a request is sent again.
func lostAnswers(o Objects) {
	lossy := o.Through(func(w http.ResponseWriter, _ *http.Request, pass func(http.ResponseWriter)) {
		pass(httptest.NewRecorder())
		pass(w)
	})
	require.NoError(o, lossy.Begin("a").Close())
	require.NoError(o, lossy.Begin("b").Close())
	o.Settled("a", "b")
}

func lateRequests(o Objects) {
	var mu sync.Mutex
	var sent []func(http.ResponseWriter)
	old := o.Through(func(w http.ResponseWriter, _ *http.Request, pass func(http.ResponseWriter)) {
		mu.Lock()
		defer mu.Unlock()
		sent = append(sent, pass)
		pass(w)
	}).Begin("a")
	mu.Lock()
	sent = nil
	mu.Unlock()
	require.NoError(o, old.Close())

	successor := o.Begin("b")
	mu.Lock()
	defer mu.Unlock()
	for _, again := range sent {
		again(httptest.NewRecorder())
	}
	Create(o, successor, "c")
	require.NoError(o, successor.Close())
	o.Settled("a", "b", "c")
}

// briefOutage carries out one of the run's writes and drops its answer, and turns another away.
func briefOutage(o Objects) {
	require.NoError(o, o.Begin("a").Close())
	var writes atomic.Int64
	require.NoError(o, o.Through(func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter)) {
		switch {
		case reads(r):
		case writes.Add(1)%7 == 0:
			pass(httptest.NewRecorder())
			panic(http.ErrAbortHandler)
		case writes.Load()%7 == 3:
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		pass(w)
	}).Begin("b").Close())
	o.Settled("a", "b")
}

func reads(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

func pagedLists(o Objects) {
	var pages atomic.Int64
	paged := o.Through(func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter)) {
		if r.URL.Query().Has("prefix") {
			pages.Add(1)
			r.URL.RawQuery += "&" + o.PageSize + "=2"
		}
		pass(w)
	}).bench(0)
	for _, name := range []string{"x", "y", "z"} {
		require.NoError(o, paged.in(name).CreateWorkspace(o.Context(), applying))
	}
	assert.Equal(o, []string{"default", "x", "y", "z"}, paged.workspaces())
	session := paged.lock()
	Create(o, session, "a", "b")
	pages.Store(0)
	assert.Equal(o, []string{"a", "b"}, Names(paged.read()))
	assert.GreaterOrEqual(o, pages.Load(), int64(3))
	require.NoError(o, session.Close())
	_, keys := o.Direct()
	assert.Empty(o, o.Keys(keys.Journal()))
}

func readingNeedsNoMore(o Objects) {
	readOnly := o.denying(func(r *http.Request) bool { return !reads(r) }).bench(0)
	assert.Empty(o, Names(readOnly.read()))
	o.bench(0).crash("a", "b")
	assert.Equal(o, []string{"a"}, Names(readOnly.read()))
	assert.Equal(o, []string{"default"}, readOnly.workspaces())
	assert.ErrorContains(o, readOnly.lockError(), o.WriteRight)
}

func deletes(r *http.Request) bool {
	return r.Method == http.MethodDelete || r.URL.Query().Has("delete")
}

func rightsAreProved(o Objects) {
	assert.ErrorContains(o, o.denying(func(r *http.Request) bool {
		return !reads(r) && strings.Contains(r.URL.String(), ".journal")
	}).LockError(), o.WriteRight)
	assert.Empty(o, o.Keys(""))
	assert.ErrorContains(o, o.denying(deletes).LockError(), "cannot delete")
	require.NoError(o, o.bench(0).lock().Close(), "no lock is left behind")
}

func removalCutShort(o Objects) {
	var cutOff atomic.Bool
	session := o.denying(func(r *http.Request) bool {
		return cutOff.Load() && deletes(r) && !strings.HasSuffix(r.URL.Path, ".tflock")
	}).Begin("a", "b")
	cutOff.Store(true)
	assert.ErrorContains(o, session.Close(), "the state is saved")
	bucket, keys := o.Direct()
	require.NoError(o, bucket.Delete(o.Context(), o.Keys(keys.Journal())[2]))
	require.NoError(o, o.Begin("c").Close())
	o.Settled("a", "b", "c")
}

func missingSegment(o Objects) {
	session := o.Begin("a", "b")
	bucket, keys := o.Direct()
	segments := o.Keys(keys.Journal())
	for _, gone := range []int{2, 0} {
		require.NoError(o, bucket.Delete(o.Context(), segments[gone]))
		_, err := o.Store().Read(o.Context())
		assert.ErrorContains(o, err, "the journal is damaged")
	}
	require.NoError(o, session.Close())
}

// Setenv sets NAME=VALUE entries for the rest of a test.
func Setenv(t *testing.T, entries ...string) {
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

func leftProbe(o Objects) {
	_, keys := o.Direct()
	o.Put(keys.Journal()+"probe-of-a-killed-run", "{}")
	o.bench(0).apply()
	assert.Empty(o, o.Keys(keys.Journal()))
}
