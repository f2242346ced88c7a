package objectstore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

const maxLockSize = 1 << 20

// LockObject is a Lock that is an object of its own, which the holder renews by writing it again.
type LockObject struct {
	Bucket interface {
		Bucket
		// DeleteIf gives ErrConflict unless the object has the version, and also where the store cannot tell.
		DeleteIf(ctx context.Context, key, version string) error
	}
	Key string
	// Path goes into the record, as other tools spell it.
	Path string
	// VersionIsID tells that other tools know their locks by the object's version.
	VersionIsID bool

	record  lockRecord
	version string
}

// lockRecord is the content of the lock object. Terraform reads the LockInfo and ignores the rest.
type lockRecord struct {
	backend.LockInfo
	// LeaseSeconds is zero in another tool's lock, which never lapses.
	LeaseSeconds int64 `json:"CorbelLeaseSeconds"`
	// Renewal gives each write another ETag, so that a takeover fails if a renewal came first.
	Renewal int64 `json:"CorbelRenewal"`
}

// storedLock is a lock object as it was read. If there is none, it has no Version.
type storedLock struct {
	lockRecord
	Object
}

func (l *LockObject) read(ctx context.Context) (found storedLock, err error) {
	found.Object, err = l.Bucket.Get(ctx, l.Key, maxLockSize, fmt.Errorf("%s is too large to be a lock", l.Key))
	// An object that describes no holder still locks.
	_ = json.Unmarshal(found.Data, &found.lockRecord)
	if l.VersionIsID && found.LeaseSeconds == 0 {
		found.ID = found.Version
	}
	return found, err
}

func (l storedLock) exists() bool { return l.Version != "" }

func (l storedLock) held() error {
	if !l.exists() {
		return &backend.LockedError{}
	}
	return Held(l.LockInfo, time.Duration(l.LeaseSeconds)*time.Second)
}

// Held is the error of a lock with that holder, whose lease has that length, or none if it never lapses.
func Held(holder backend.LockInfo, length time.Duration) error {
	advice := fmt.Sprintf("If its holder is dead, run: force-unlock %q", cmp.Or(holder.ID, "unknown"))
	if length > 0 {
		advice = fmt.Sprintf("If its holder is dead, the lock lapses within %d seconds.", length/time.Second+1)
	}
	return &backend.LockedError{Holder: holder, Advice: advice}
}

// Vacant lets the store's clock decide whether a lease has lapsed.
func (l *LockObject) Vacant(ctx context.Context) error {
	found, err := l.read(ctx)
	if lapsed := found.LeaseSeconds > 0 && int64(found.Age/time.Second) > found.LeaseSeconds; err == nil && found.exists() && !lapsed {
		return found.held()
	}
	l.version = found.Version
	return err
}

// Acquire writes the object over what Vacant found.
func (l *LockObject) Acquire(ctx context.Context, info backend.LockInfo, length time.Duration) error {
	info.Path = l.Path
	l.record = lockRecord{LockInfo: info, LeaseSeconds: int64(math.Ceil(length.Seconds()))}
	if err := l.Renew(ctx); !errors.Is(err, backend.ErrLockLost) {
		return err
	}
	found, err := l.read(ctx)
	return cmp.Or(err, found.held())
}

// Renew writes the object again.
func (l *LockObject) Renew(ctx context.Context) error {
	for range Attempts {
		l.record.Renewal++
		content, _ := json.Marshal(l.record)
		version, err := l.Bucket.Swap(ctx, l.Key, l.version, content)
		if err == nil {
			l.version = version
		}
		if !errors.Is(err, ErrConflict) {
			return err
		}
		// The write in the way may be one of this holder's own, whose answer was lost.
		if found, err := l.verify(ctx); err != nil || found.Renewal == l.record.Renewal {
			return err
		}
	}
	return fmt.Errorf("the store keeps refusing to write %s, although it has not changed", l.Key)
}

// Verify reads the object.
func (l *LockObject) Verify(ctx context.Context) error {
	_, err := l.verify(ctx)
	return err
}

func (l *LockObject) verify(ctx context.Context) (storedLock, error) {
	found, err := l.read(ctx)
	switch {
	case err != nil:
	case !found.exists():
		err = fmt.Errorf("%w: it was removed", backend.ErrLockLost)
	case found.ID != l.record.ID:
		err = fmt.Errorf("%w: it was taken over by %s", backend.ErrLockLost, found.LockInfo)
	default:
		l.version = found.Version
	}
	return found, err
}

// Release deletes on a condition if the store can, so that a request which is sent twice spares the next holder's lock.
func (l *LockObject) Release(ctx context.Context) error {
	if err := l.Bucket.DeleteIf(ctx, l.Key, l.version); !errors.Is(err, ErrConflict) {
		return err
	}
	if err := l.Verify(ctx); err != nil {
		return err
	}
	return l.Bucket.Delete(ctx, l.Key)
}

// Break deletes the object.
func (l *LockObject) Break(ctx context.Context, id string) error {
	switch found, err := l.read(ctx); {
	case err != nil:
		return err
	case !found.exists():
		return backend.ErrNotLocked
	case found.ID != id && found.ID != "" && (!l.VersionIsID || found.Version != id):
		return backend.WrongID(id, found.LockInfo)
	}
	return l.Bucket.Delete(ctx, l.Key)
}
