package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/user"
	"time"

	"github.com/google/uuid"

	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

// The pauses between attempts at a held lock.
const (
	firstPause   = 20 * time.Millisecond
	longestPause = time.Second
)

// LockInfo describes the holder of a lock.
type LockInfo = backend.LockInfo

// LockedError means that someone else holds the lock.
type LockedError = backend.LockedError

// LockRequest says why the lock is wanted and how long to wait for it.
type LockRequest struct {
	// Operation is shown to others who want the lock, such as "apply".
	Operation string
	Timeout   time.Duration
	// Waiting, if set, is called once when the lock turns out to be held and there is time to wait.
	Waiting func(holder LockInfo)
}

// Lock takes the lock, reads the state, and folds into it the journal of a run that crashed.
// The session goes on recording after ctx is cancelled, but keeps each result on the local disk until the backend has it.
func (s *Store) Lock(ctx context.Context, request LockRequest) (*Session, error) {
	w, err := s.acquire(ctx, request)
	if err != nil {
		return nil, s.about(err)
	}
	found, err := s.settle(ctx, w)
	if err == nil {
		err = s.checkMemory(ctx, found.state)
	}
	// The key is had before anything changes, so that no result waits for a key service.
	var journalKey *keyring.Subkey
	if err == nil {
		journalKey, err = s.options.Keys.NewSubkey(ctx)
	}
	if err != nil {
		return nil, s.about(errors.Join(err, w.Close()))
	}
	s.remember(found.state, tracked(found.state))
	return newSession(ctx, s, w, found, journalKey), nil
}

// locked runs work while it holds the lock.
func (s *Store) locked(ctx context.Context, request LockRequest, work func(backend.Writer) error) error {
	w, err := s.acquire(ctx, request)
	if err != nil {
		return s.about(err)
	}
	return s.about(errors.Join(work(w), w.Close()))
}

func (s *Store) acquire(ctx context.Context, request LockRequest) (backend.Writer, error) {
	deadline := time.Now().Add(request.Timeout)
	info := LockInfo{
		ID: uuid.NewString(), Operation: request.Operation, Who: who(), Version: "corbel",
		Info: fmt.Sprintf("Corbel, process %d", os.Getpid()),
	}
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		info.Created = time.Now().UTC()
		w, err := s.backend.Lock(ctx, s.place, info)
		if err == nil && s.options.Keys.Encrypts() {
			return sealing{w, s.options.Keys}, nil
		}
		locked, held := errors.AsType[*LockedError](err)
		if !held || time.Until(deadline) <= 0 {
			return w, err
		}
		if pause == firstPause && request.Waiting != nil {
			request.Waiting(locked.Holder)
		}
		select {
		case <-time.After(min(pause/2+rand.N(pause/2), time.Until(deadline))):
		case <-ctx.Done():
			return nil, fmt.Errorf("stopped waiting for the lock of %s: %w", locked.Holder, ctx.Err())
		}
	}
}

// ForceUnlock removes the lock that has the ID.
func (s *Store) ForceUnlock(ctx context.Context, id string) error {
	return s.about(s.backend.ForceUnlock(ctx, s.place, id))
}

func who() string {
	name := os.Getenv("USER")
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	host, _ := os.Hostname()
	return cmp.Or(name, "unknown") + "@" + host
}
