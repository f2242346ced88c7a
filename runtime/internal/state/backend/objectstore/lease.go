package objectstore

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

const (
	// RenewalsPerLease leaves room for a few to fail.
	RenewalsPerLease = 4
	// leastRenewalTime is how long a renewal may take, however short the lease.
	leastRenewalTime = 10 * time.Second
)

// lease is a lock that is held, and renewed until it is released.
type lease struct {
	length time.Duration
	stop   func()

	// turn admits one call at a time, and guards the rest.
	turn chan struct{}
	lock Lock
	// renewed is when the last renewal was sent.
	renewed time.Time
}

func acquire(ctx context.Context, lock Lock, info backend.LockInfo, length time.Duration) (*lease, error) {
	l := &lease{length: length, turn: make(chan struct{}, 1), lock: lock, renewed: time.Now()}
	if err := lock.Acquire(ctx, info, length); err != nil {
		return nil, err
	}
	stopped := make(chan struct{})
	var renewer sync.WaitGroup
	l.stop = func() { close(stopped); renewer.Wait() }
	renewer.Go(func() { l.keep(stopped) })
	return l, nil
}

func (l *lease) keep(stopped <-chan struct{}) {
	interval := l.length / RenewalsPerLease
	for {
		select {
		case <-stopped:
			return
		case <-time.After(interval):
		}
		ctx, cancel := context.WithTimeout(context.Background(), max(interval, leastRenewalTime))
		err := l.renewAfter(ctx, 0)
		cancel()
		if errors.Is(err, backend.ErrLockLost) {
			return
		}
	}
}

// hold fails unless the lock is still this holder's, and leaves half of the lease at least.
// It seldom writes, since a store may limit the writes to one object.
func (l *lease) hold(ctx context.Context) error { return l.renewAfter(ctx, l.length/2) }

// renewAfter renews a lease that has run for that long, and verifies a younger one.
func (l *lease) renewAfter(ctx context.Context, age time.Duration) error {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// The monotonic clock stands still while the machine sleeps, and the other may be set back.
	now := time.Now()
	if max(now.Sub(l.renewed), now.Round(0).Sub(l.renewed)) < age {
		return l.lock.Verify(ctx)
	}
	err := l.lock.Renew(ctx)
	if err == nil {
		l.renewed = now
	}
	return err
}

func (l *lease) release() error {
	l.stop()
	ctx, cancel := context.WithTimeout(context.Background(), AnswerTimeout)
	defer cancel()
	err := l.hold(ctx)
	if err == nil {
		err = l.lock.Release(ctx)
	}
	if errors.Is(err, backend.ErrLockLost) {
		return nil
	}
	return err
}
