package objectstore

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"golang.org/x/sync/errgroup"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

const (
	// Attempts is how often a request is sent. It rides out a brief outage, since a failed write ends the run.
	Attempts = 5
	// AnswerTimeout ends the wait for a store that took a request and went silent.
	AnswerTimeout = time.Minute
	// parallelRequests stays within the connections that the SDKs keep open.
	parallelRequests = 10
)

// ErrConflict means that the condition of a write did not hold. It may also
// follow a write that succeeded, if its answer was lost and it was sent again.
var ErrConflict = errors.New("the object is not as it was")

// Bucket is a cloud's own calls, for one workspace. They may run side by side. Each sends its
// request again after a failure that may pass, and its error names the cause and the object.
type Bucket interface {
	// Get gives the zero Object if there is none, and tooLarge for one past the limit.
	Get(ctx context.Context, key string, limit int64, tooLarge error) (Object, error)
	Put(ctx context.Context, key string, data []byte) (version string, err error)
	// Swap is Put only if the object has the version, or, given none, only if it does not exist.
	Swap(ctx context.Context, key, version string, data []byte) (next string, err error)
	// List returns every page, in any order. It leaves out keys that have the delimiter, if there is one, after the prefix.
	List(ctx context.Context, prefix, delimiter string) ([]Entry, error)
	// Delete takes objects that do not exist too.
	Delete(ctx context.Context, keys ...string) error
	// Lock returns the workspace's lock, not yet taken.
	Lock() Lock
}

// Imitation is a Bucket whose service has many makers, so that its conditional writes must be tried out.
type Imitation interface {
	// ProveConditions may overwrite the object, which has the version and the content.
	ProveConditions(ctx context.Context, key, version string, content []byte) error
}

// Object is what was read.
type Object struct {
	Data []byte
	// Version is an ETag or a generation. It is empty if the object does not exist.
	Version string
	// Age is the time since it was written, in whole seconds by the store's own clock.
	Age time.Duration
}

// Entry is an object in a list.
type Entry struct {
	Key  string
	Size int64
}

// Lock is a lock that other tools respect, and that lapses unless it is renewed. Its methods are called one at a time.
type Lock interface {
	// Vacant returns a *backend.LockedError if the lock is held. It writes nothing.
	Vacant(ctx context.Context) error
	// Acquire follows Vacant, and returns a *backend.LockedError if another came first.
	Acquire(ctx context.Context, info backend.LockInfo, length time.Duration) error
	// Renew starts the lease afresh, even after a lapse. It and Verify return backend.ErrLockLost if another has had the lock since.
	Renew(ctx context.Context) error
	Verify(ctx context.Context) error
	// Release follows a Renew or a Verify that left enough of the lease.
	Release(ctx context.Context) error
	// Break takes the lock from the holder that has the ID.
	Break(ctx context.Context, id string) error
}

// Transport is shared by all connections, so that a command's several calls reuse theirs.
var Transport = sync.OnceValue(func() *http.Transport {
	transport := cleanhttp.DefaultPooledTransport()
	transport.ResponseHeaderTimeout, transport.MaxIdleConnsPerHost = AnswerTimeout, parallelRequests
	return transport
})

// Each does a request for each item, several at once, and stops at the first error.
func Each[T any](ctx context.Context, items []T, request func(ctx context.Context, index int, item T) error) error {
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(parallelRequests)
	for i, item := range items {
		requests.Go(func() error { return request(ctx, i, item) })
	}
	return requests.Wait()
}
