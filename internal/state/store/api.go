// Package store reads, locks and changes the state of a workspace in any backend.
package store

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/corbel-iac/corbel/internal/config"
	"github.com/corbel-iac/corbel/internal/state"
)

var errPending = errors.New("store: not written yet")

// DefaultWorkspace is the workspace that always exists.
const DefaultWorkspace = "default"

// Options says which state of a backend to use.
type Options struct {
	// Dir is the working directory: relative paths start there, and a rescue file goes there. Empty is the current one.
	Dir string
	// Workspace is empty for the default one. A workspace comes to exist when it is first written.
	Workspace string
}

// Store is one workspace of a backend. It holds no connection between calls, so there is nothing to close.
type Store struct{}

// Open checks its arguments and touches nothing yet. A nil backend is the default local file.
func Open(backend config.Backend, options Options) (*Store, error) { return nil, errPending }

// Read returns the state without locking or writing, with any journal applied in memory.
// Where there is none yet, the result is empty and has no Lineage.
func (s *Store) Read(ctx context.Context) (*state.State, error) { return nil, errPending }

// Pull writes what Read returns as a version 4 file, or nothing if there is no state yet.
func (s *Store) Pull(ctx context.Context, w io.Writer) error { return errPending }

// Push replaces the state with the version 4 file in r. Unless forced, it refuses
// another lineage, a lower serial, and the same serial with other content.
func (s *Store) Push(ctx context.Context, r io.Reader, force bool, request LockRequest) error {
	return errPending
}

// ForceUnlock removes the lock that has the ID.
func (s *Store) ForceUnlock(ctx context.Context, id string) error { return errPending }

// Workspaces lists the backend's workspaces, the default one first.
func (s *Store) Workspaces(ctx context.Context) ([]string, error) { return nil, errPending }

// DeleteWorkspace removes this workspace. Unless forced, it refuses one that still tracks objects.
func (s *Store) DeleteWorkspace(ctx context.Context, force bool, request LockRequest) error {
	return errPending
}

// LockRequest says why the lock is wanted and how long to wait for it.
type LockRequest struct {
	// Operation is shown to others who want the lock, such as "apply".
	Operation string
	Timeout   time.Duration
	// Waiting, if set, is called once when the lock turns out to be held and there is time to wait.
	Waiting func(holder LockInfo)
}

// LockInfo describes the holder of a lock, in the JSON form that Terraform reads.
type LockInfo struct {
	ID, Operation, Info, Who, Version string
	Created                           time.Time
	Path                              string
}

func (i LockInfo) String() string { return i.Who }

// Lock takes the lock, reads the state, and folds into it the journal of a run that crashed.
// ctx limits this call only: the session goes on recording after ctx is cancelled.
func (s *Store) Lock(ctx context.Context, request LockRequest) (*Session, error) {
	return nil, errPending
}

// Session is a locked state. Its methods are safe for concurrent use, and
// concurrent callers share one write. Once a write has failed, Begin refuses, while
// the other methods still take changes, which Close saves or rescues.
type Session struct{}

// Intent is an operation that has begun.
type Intent uint64

// State returns a copy of the state with every change so far. It costs one map copy.
// Its Lineage and Serial are those that were stored when the lock was taken.
func (s *Session) State() *state.State { return nil }

// Begin makes the intent durable. If it fails, do not call the provider.
func (s *Session) Begin(operation state.Operation) (Intent, error) { return 0, errPending }

// Commit ends an intent and makes its changes durable, all or none. With no changes, it
// tells that the call failed cleanly. An intent that is never committed is reported as interrupted.
func (s *Session) Commit(intent Intent, changes ...state.Change) error { return errPending }

// Record makes changes durable, all or none, that need no provider call.
func (s *Session) Record(changes ...state.Change) error { return errPending }

// Stage is Record without the wait: the changes become durable no later than the next
// Begin, Commit, Record or Close. Changes that alter nothing cost nothing.
func (s *Session) Stage(changes ...state.Change) {}

// Acknowledge tells that the user has been shown these operations of State.Interrupted
// by a command that changes things. Close drops them; a crash before that keeps them.
func (s *Session) Acknowledge(operations ...state.Operation) {}

// Close writes one plain state if anything changed, keeps a backup, removes the journal and unlocks.
// If the backend cannot be written, the error names a local file with the results. A second call does nothing.
func (s *Session) Close() error { return errPending }
