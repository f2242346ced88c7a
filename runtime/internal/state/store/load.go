package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/journal"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// writeTimeout ends the wait for a backend that has gone silent. It allows a megabyte a second on top.
const writeTimeout = time.Minute

// loaded is a state with its journal applied.
type loaded struct {
	state *state.State
	// size is about that of the state's file.
	size int64
	// hasJournal tells that one is stored, and unsaved that the stored state lacks its changes.
	hasJournal, unsaved bool
	// guarded tells that the stored state has the guard, and so that the backup is the same state without it.
	guarded bool
	// inFlight lists the operations that the journal has no result for.
	inFlight []state.Operation
	// stale is the content of the stored state, if a fallback has opened it.
	stale []byte
}

// ErrGone means that a state which once was written has lost its content or its file.
var ErrGone = errors.New("the state is missing or empty, although it has a backup")

// load reads the journal first: it is removed only after the state that includes it is written.
func (s *Store) load(ctx context.Context, reader backend.Reader) (loaded, error) {
	log, journalErr := reader.ReadJournal(ctx)
	data, err := reader.ReadState(ctx)
	if err = cmp.Or(err, journalErr); err != nil {
		return loaded{}, err
	}
	if len(data) == 0 {
		if gone, err := reader.HasBackup(ctx); err != nil {
			return loaded{}, err
		} else if gone {
			return loaded{}, &refusal{ErrGone, "Nothing was changed. Put the state back with: state push --force FILE\n" +
				"The backup, " + s.location.Backup + ", lacks the last run's changes. To start afresh instead, delete it."}
		}
	}
	found := loaded{size: int64(len(data) + len(log)), hasJournal: log != nil}
	opened, err := s.options.Keys.OpenState(ctx, data)
	if err != nil {
		return loaded{}, s.keyAdvice(keyring.About("the state", err))
	}
	if opened.Stale {
		found.stale = opened.Content
	}
	if found.state, err = statefile.Decode(opened.Content); err != nil {
		return loaded{}, &refusal{err, "Nothing was changed. Put a good state in its place with: state push --force FILE\n" +
			"If an earlier run replaced a state, that one is kept as " + s.location.Backup + "."}
	}
	found.guarded, found.state.Guarded = found.state.Guarded, false
	pending, err := journal.Decode(ctx, log, s.options.Keys)
	switch advised := s.keyAdvice(err); {
	case advised != nil:
		return loaded{}, advised
	case err != nil:
		return loaded{}, &refusal{err, "Nothing was changed. The journal, " + s.location.Journal + ", holds the results of an " +
			"interrupted run. Keep a copy, delete it, and import the objects that it mentions."}
	case pending == nil || pending.ID == found.state.Journal:
	case pending.BuildsOn(found.state):
		pending.Fold(found.state)
		found.unsaved, found.inFlight = true, pending.InFlight
	default:
		return loaded{}, &replacedError{pending, found.state, s.location.Journal}
	}
	return found, nil
}

// recover reads the state, and leaves it stored without a journal.
func (s *Store) recover(ctx context.Context, w backend.Writer) (loaded, error) {
	found, err := s.load(ctx, w)
	if err == nil {
		err = s.rekey(ctx, w, found)
	}
	if err != nil {
		return loaded{}, err
	}
	if found.unsaved {
		err = replace(w, found.state, found.size, found.guarded)
		found.guarded = false
	}
	if err == nil && found.hasJournal {
		err = removeJournal(w)
	}
	if err != nil {
		return loaded{}, fmt.Errorf("cannot save the results of an interrupted run, which stay in %s: %w", s.location.Journal, err)
	}
	return found, nil
}

// settle is recover for a run that builds on the state, which must lack nothing that an earlier run did.
func (s *Store) settle(ctx context.Context, w backend.Writer) (loaded, error) {
	found, err := s.recover(ctx, w)
	if err == nil {
		err = s.settleRescued(ctx, w, &found)
	}
	if err == nil && found.guarded {
		err = s.lostJournal()
	}
	return found, err
}

// writeContext is not derived from the caller's, since results are saved even after Ctrl-C.
func writeContext(size int64) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), writeTimeout+time.Duration(size>>20)*time.Second)
}

// replace is write after a backup, which a state that is guarded has had.
func replace(w backend.Writer, s *state.State, size int64, guarded bool) error {
	if !guarded {
		ctx, cancel := writeContext(size)
		defer cancel()
		if _, err := w.Backup(ctx, ""); err != nil {
			return err
		}
	}
	return write(w, s, size)
}

// write stores a state, unless it could not be read again.
func write(w backend.Writer, s *state.State, size int64) error {
	err := state.CheckDependencies(func(yield func(*state.Dependencies) bool) {
		for _, object := range s.Objects {
			if !yield(object.Dependencies) {
				return
			}
			size += 64 * int64(len(object.Dependencies.Closure()))
		}
	})
	if err != nil {
		return err
	}
	if len(s.Objects) > statefile.MaxObjects {
		return statefile.ErrTooManyObjects
	}
	ctx, cancel := writeContext(size)
	defer cancel()
	return w.WriteState(ctx, func(to io.Writer) error { return statefile.Write(&limitedWriter{to, statefile.MaxSize}, s) })
}

func removeJournal(w backend.Writer) error {
	ctx, cancel := writeContext(0)
	defer cancel()
	return w.RemoveJournal(ctx)
}

type limitedWriter struct {
	io.Writer
	left int64
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	if w.left -= int64(len(p)); w.left < 0 {
		return 0, statefile.ErrTooLarge
	}
	return w.Writer.Write(p)
}

// refusal is a stored state or journal that cannot be used.
type refusal struct {
	cause  error
	advice string
}

func (r *refusal) Error() string { return r.cause.Error() + "\n" + r.advice }
func (r *refusal) Unwrap() error { return r.cause }

// replacedError is a journal that does not build on the stored state.
type replacedError struct {
	journal  *journal.Journal
	stored   *state.State
	location string
}

func (e *replacedError) Error() string {
	stored := fmt.Sprintf("has serial %d of lineage %s", e.stored.Serial, e.stored.Lineage)
	switch {
	case neverWritten(e.stored):
		stored = "is gone"
	case e.stored.Serial == e.journal.Serial && e.stored.Lineage == e.journal.Lineage:
		stored = "has that serial but other objects"
	}
	earlier := fmt.Sprintf("put back the state with serial %d", e.journal.Serial)
	if e.journal.Serial == 0 {
		earlier = "move this state away"
	}
	return fmt.Sprintf("the state was replaced by another tool while the journal of an interrupted run was pending\n"+
		"The journal builds on serial %d of lineage %s, and the state now %s. Nothing was changed.\n"+
		"Either %s, and the next command recovers; or delete %s, and see to what that run touched:\n  %s",
		e.journal.Serial, e.journal.Lineage, stored, earlier, e.location, strings.Join(e.touched(), "\n  "))
}

func (e *replacedError) touched() []string {
	var names []string
	for _, change := range e.journal.Changes {
		names = append(names, change.String())
	}
	for _, operation := range e.journal.InFlight {
		names = append(names, operation.Addr.String())
	}
	return shortList(names)
}

// shortList sorts names, and ends a long list with a count of the rest.
func shortList(names []string) []string {
	const shown = 50
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > shown {
		return append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	return names
}
