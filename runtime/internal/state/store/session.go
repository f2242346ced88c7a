package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/journal"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// stagedLimit is how many bytes of staged changes may wait in memory.
const stagedLimit = 1 << 20

// ErrJournal is wrapped by the error of a change that the journal did not take. Close still saves or rescues it.
var ErrJournal = errors.New("cannot write the journal, so no new work starts")

var errClosed = errors.New("the state is no longer locked")

// Session is a locked state. Its methods are safe for concurrent use, and
// concurrent callers share one write. Once a write has failed, Begin refuses, while
// the other methods still take changes, which Close saves or rescues.
type Session struct {
	store  *Store
	writer backend.Writer
	// size is about that of the stored state.
	size    int64
	lineage string
	// journalKey is nil unless the state is encrypted.
	journalKey *keyring.Subkey

	mu      sync.Mutex
	current *state.State
	// base is the stored state, from the first change until it is guarded.
	base    *state.State
	guarded bool
	// changed tells that current is no longer the stored state.
	changed bool
	// log is nil until there is something to record.
	log          *journal.Writer
	open         map[Intent]state.Operation
	acknowledged map[state.Operation]bool
	// taken and written count records. They differ while one is on its way, or if it never got there.
	taken, written int
	wrote          sync.Cond
	// failed is the first failure to write, and rejected that of Stage to encode.
	failed, rejected error
	closed           bool
	pacing
	shelter
}

// Intent is an operation that has begun.
type Intent uint64

func newSession(ctx context.Context, store *Store, w backend.Writer, found loaded, journalKey *keyring.Subkey) *Session {
	s := &Session{
		store: store, writer: w, size: found.size, current: found.state, journalKey: journalKey,
		lineage: cmp.Or(found.state.Lineage, uuid.NewString()),
		open:    map[Intent]state.Operation{}, acknowledged: map[state.Operation]bool{},
		shelter: shelter{stopping: ctx, rescue: rescueFile{store: store}},
	}
	s.wrote.L = &s.mu
	return s
}

// State returns a copy of the state with every change so far. It costs one map copy.
// Its Lineage and Serial are those that were stored when the lock was taken.
func (s *Session) State() *state.State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current.Clone()
}

// Begin makes the intent durable. If it fails, do not call the provider.
func (s *Session) Begin(operation state.Operation) (Intent, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return 0, errClosed
	case s.failed != nil:
		return 0, s.failed
	case operation.Action == state.Create && len(s.current.Objects)+len(s.open) >= statefile.MaxObjects:
		return 0, statefile.ErrTooManyObjects
	case s.journal().Size() > journal.MaxSize/2:
		return 0, errors.New("the journal of this run has reached its limit; apply again to do the rest")
	}
	if err := s.guard(); err != nil {
		return 0, err
	}
	intent := Intent(s.log.Begin(operation))
	// No call starts while there is a rescue file, so that file knows of every call that did.
	for waiting := true; waiting; waiting = s.rescue.path != "" {
		if err := cmp.Or(s.flush(), s.failed); err != nil {
			return 0, err
		}
	}
	s.open[intent] = operation
	return intent, nil
}

// Commit ends an intent and makes its changes durable, all or none. With no changes, it
// tells that the call failed cleanly. An intent that is never committed is reported as interrupted.
func (s *Session) Commit(intent Intent, changes ...state.Change) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.add(intent, changes); err != nil {
		return err
	}
	s.noteResult()
	return s.flush()
}

// Record makes changes durable, all or none, that need no provider call.
func (s *Session) Record(changes ...state.Change) error { return s.Commit(0, changes...) }

// Stage is Record without the wait: the changes become durable no later than the next
// Begin, Commit, Record or Close. Changes that alter nothing cost nothing.
func (s *Session) Stage(changes ...state.Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rejected = cmp.Or(s.rejected, s.add(0, changes))
	if s.log != nil && s.log.Pending() > stagedLimit {
		_ = s.flush() // The next call that waits reports a failure.
	}
}

// Acknowledge tells that the user has been shown these operations of State.Interrupted
// by a command that changes things. Close drops them; a crash before that keeps them.
func (s *Session) Acknowledge(operations ...state.Operation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, operation := range operations {
		s.acknowledged[operation] = true
	}
}

// journal starts the log when it is first needed, which is before anything has changed.
func (s *Session) journal() *journal.Writer {
	if s.log == nil {
		s.log, s.base = journal.NewWriter(s.current, s.lineage, s.journalKey), s.current.Clone()
	}
	return s.log
}

func (s *Session) add(intent Intent, changes []state.Change) error {
	if s.closed {
		return errClosed
	}
	if _, open := s.open[intent]; !open && intent != 0 {
		return fmt.Errorf("operation %d is not in flight", intent)
	}
	// Only leading changes can be judged alone: a later one may undo an earlier one.
	first := slices.IndexFunc(changes, func(c state.Change) bool { return !s.current.Reflects(c) })
	if first < 0 {
		if intent == 0 {
			return nil
		}
		first = len(changes)
	}
	if err := s.journal().Commit(uint64(intent), changes[first:]); err != nil {
		return err
	}
	s.current.Apply(changes[first:]...)
	s.changed = s.changed || first < len(changes)
	if operation := s.open[intent]; operation.Action == state.Create && len(changes) > 0 {
		s.current.Settle(operation)
	}
	delete(s.open, intent)
	return nil
}
