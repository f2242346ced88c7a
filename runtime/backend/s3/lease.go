package s3

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

const (
	maxLockSize = 1 << 20
	// renewalsPerLease leaves room for a few to fail.
	renewalsPerLease = 4
	// leastRenewalTime is how long a renewal may take, however short the lease.
	leastRenewalTime = 10 * time.Second
)

// lockRecord is the content of the lock object. Terraform reads the LockInfo and ignores the rest.
type lockRecord struct {
	backend.LockInfo
	// LeaseSeconds is zero in another tool's lock, which never lapses.
	LeaseSeconds int64 `json:"CorbelLeaseSeconds"`
	// Renewal gives each write another ETag, so that a takeover fails if a renewal came first.
	Renewal int64 `json:"CorbelRenewal"`
}

// storedLock is a lock object as it was read. If there is none, it has no ETag.
type storedLock struct {
	lockRecord
	object
}

func (c *client) readLock(ctx context.Context, key string) (found storedLock, err error) {
	found.object, err = c.get(ctx, key, maxLockSize, fmt.Errorf("%s is too large to be a lock", key))
	// An object that describes no holder still locks.
	_ = json.Unmarshal(found.data, &found.lockRecord)
	return found, err
}

func (l storedLock) free() bool {
	return l.etag == "" || l.LeaseSeconds > 0 && int64(l.age/time.Second) > l.LeaseSeconds
}

func (l storedLock) held() error {
	var advice string
	if l.LeaseSeconds > 0 {
		advice = fmt.Sprintf("If its holder is dead, the lock lapses within %d seconds.", l.LeaseSeconds+1)
	} else if l.etag != "" {
		advice = fmt.Sprintf("If its holder is dead, run: force-unlock %q", cmp.Or(l.ID, "unknown"))
	}
	return &backend.LockedError{Holder: l.LockInfo, Advice: advice}
}

// lease is a lock that is held, and renewed until it is released.
type lease struct {
	client *client
	key    string
	id     string
	stop   func()

	// turn admits one renewal at a time, and guards record and etag.
	turn   chan struct{}
	record lockRecord
	etag   string
}

func (c *client) acquire(ctx context.Context, key string, info backend.LockInfo, length time.Duration) (*lease, error) {
	found, err := c.readLock(ctx, key)
	if err != nil {
		return nil, err
	}
	if !found.free() {
		return nil, found.held()
	}
	// Giving up on a write that is under way could leave a lock that nobody holds.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerTimeout)
	defer cancel()
	l := &lease{
		client: c, key: key, id: info.ID, turn: make(chan struct{}, 1), etag: found.etag,
		record: lockRecord{LockInfo: info, LeaseSeconds: int64(math.Ceil(length.Seconds()))},
	}
	if err := l.renew(ctx); errors.Is(err, backend.ErrLockLost) {
		if found, err = c.readLock(ctx, key); err != nil {
			return nil, err
		}
		return nil, found.held()
	} else if err != nil {
		return nil, err
	}
	if err := l.probe(ctx); err != nil {
		return nil, errors.Join(err, c.delete(ctx, key))
	}
	l.keep(length / renewalsPerLease)
	return l, nil
}

// probe makes a write that must be refused. Where it is not, the lock excludes nobody.
func (l *lease) probe(ctx context.Context) error {
	content, _ := json.Marshal(l.record)
	switch _, err := l.client.swap(ctx, l.key, "", content); {
	case err == nil:
		return errors.New("this store ignores conditional writes (If-None-Match), so it cannot lock a state; upgrade it, or use another backend")
	case errors.Is(err, errConflict):
		return nil
	default:
		return err
	}
}

func (l *lease) keep(interval time.Duration) {
	stopped := make(chan struct{})
	var renewer sync.WaitGroup
	l.stop = func() { close(stopped); renewer.Wait() }
	renewer.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(interval):
			}
			ctx, cancel := context.WithTimeout(context.Background(), max(interval, leastRenewalTime))
			err := l.renew(ctx)
			cancel()
			if errors.Is(err, backend.ErrLockLost) {
				return
			}
		}
	})
}

// renew starts the lease afresh. It succeeds even after a lapse, as long as nobody took the lock.
func (l *lease) renew(ctx context.Context) error {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		l.record.Renewal++
		content, _ := json.Marshal(l.record)
		etag, err := l.client.swap(ctx, l.key, l.etag, content)
		if err == nil {
			l.etag = etag
		}
		if !errors.Is(err, errConflict) {
			return err
		}
		// The write in the way may be one of this holder's own, whose answer was lost.
		found, err := l.verify(ctx)
		if err != nil {
			return err
		}
		if l.etag = found.etag; found.Renewal == l.record.Renewal {
			return nil
		}
	}
}

// verify reads the lock, and fails unless it is still this holder's.
func (l *lease) verify(ctx context.Context) (storedLock, error) {
	found, err := l.client.readLock(ctx, l.key)
	switch {
	case err != nil:
	case found.etag == "":
		err = fmt.Errorf("%w: it was removed", backend.ErrLockLost)
	case found.ID != l.id:
		err = fmt.Errorf("%w: it was taken over by %s", backend.ErrLockLost, found.LockInfo)
	}
	return found, err
}

// release renews first, so that nobody can take over before the delete, which not every store can make conditional.
func (l *lease) release() error {
	l.stop()
	ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
	defer cancel()
	switch err := l.renew(ctx); {
	case errors.Is(err, backend.ErrLockLost):
		return nil
	case err != nil:
		return err
	}
	return l.client.delete(ctx, l.key)
}

func (b bucket) ForceUnlock(ctx context.Context, place backend.Place, id string) error {
	c, err := b.connect(ctx)
	if err != nil {
		return err
	}
	key := b.keys(place.Workspace).lock()
	switch found, err := c.readLock(ctx, key); {
	case err != nil:
		return err
	case found.etag == "":
		return backend.ErrNotLocked
	case found.ID != id && found.ID != "":
		return backend.WrongID(id, found.LockInfo)
	}
	return c.delete(ctx, key)
}
