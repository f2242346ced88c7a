package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/journal"
)

// Push replaces the state with a version 4 file, which may be plain. Unless forced, it refuses
// another lineage, a lower serial, the same serial with other content, and a
// stored state or journal that cannot be used.
func (s *Store) Push(ctx context.Context, file []byte, force bool, request LockRequest) error {
	pushed, err := Decode(ctx, file, s.options.Keys)
	if err != nil {
		return fmt.Errorf("cannot push that file: %w", err)
	}
	if neverWritten(pushed) {
		return errors.New("cannot push that file: it holds no state")
	}
	pushed.Lineage, pushed.Journal, pushed.Guarded = cmp.Or(pushed.Lineage, uuid.NewString()), "", false
	return s.locked(ctx, request, func(w backend.Writer) error { return s.push(ctx, w, pushed, force) })
}

func (s *Store) push(ctx context.Context, w backend.Writer, pushed *state.State, force bool) error {
	size := int64(len(pushed.Objects)) << 12
	found, err := s.recover(ctx, w)
	switch {
	case force && unusable(err):
		err = s.restore(ctx, w, pushed, size)
	case err == nil:
		err = s.supersede(w, found, pushed, size, force)
	}
	if err != nil {
		return err
	}
	s.remember(pushed, tracked(pushed))
	if !force || !s.options.Keys.Encrypts() {
		return nil
	}
	// What was replaced, and is a backup now, may have been plain.
	return s.rekeyBackups(ctx, w)
}

func (s *Store) supersede(w backend.Writer, found loaded, pushed *state.State, size int64, force bool) error {
	stored := found.state
	same := stored.Lineage == pushed.Lineage && stored.Serial == pushed.Serial && stored.SameContent(pushed)
	if same && !found.guarded {
		return nil
	}
	if err := checkPush(stored, pushed); err != nil && !force && !same {
		return pushRefusal{err}
	}
	if err := s.keepBeforeEdit(w, found.size); err != nil {
		return err
	}
	succeed(stored, pushed)
	return replace(w, pushed, size, found.guarded)
}

type pushRefusal struct{ cause error }

func (r pushRefusal) Error() string {
	return r.cause.Error() + "\nNothing was changed. Use --force to replace it anyway"
}

// restore puts a state in place of one that cannot be used, which must not become the usual backup.
// If a pending journal builds on the new one, its results are kept.
func (s *Store) restore(ctx context.Context, w backend.Writer, pushed *state.State, size int64) error {
	log, err := w.ReadJournal(ctx)
	if err != nil {
		return err
	}
	pending, err := journal.Decode(ctx, log, s.options.Keys)
	if errors.Is(err, keyring.ErrUnavailable) {
		return err
	}
	if pending != nil && pending.BuildsOn(pushed) {
		pending.Fold(pushed)
	}
	if err := s.keepBeforeEdit(w, size); err != nil {
		return err
	}
	if err := write(w, pushed, size); err != nil {
		return err
	}
	return removeJournal(w)
}

func unusable(err error) bool {
	_, refused := errors.AsType[*refusal](err)
	_, replaced := errors.AsType[*replacedError](err)
	return refused || replaced
}

func checkPush(stored, pushed *state.State) error {
	switch {
	case stored.Lineage != pushed.Lineage && holdsNothing(stored):
		return nil
	case stored.Lineage != pushed.Lineage:
		return fmt.Errorf("the stored state has lineage %s and the pushed one %s: they belong to different stacks",
			stored.Lineage, pushed.Lineage)
	case stored.Serial > pushed.Serial:
		return fmt.Errorf("the stored state is newer: it has serial %d and the pushed one %d", stored.Serial, pushed.Serial)
	case stored.Serial == pushed.Serial:
		return fmt.Errorf("the stored state has the same serial, %d, but other content; "+
			"if you edited the file, raise its serial", stored.Serial)
	}
	return nil
}

// succeed makes pushed a successor of stored: saved plans go stale, and no object that may exist goes unreported.
func succeed(stored, pushed *state.State) {
	if stored.Lineage == pushed.Lineage {
		pushed.Serial = max(pushed.Serial, stored.Serial+1)
	}
	var unresolved []state.Operation
	for _, operation := range stored.Interrupted {
		if operation.Action == state.Create && pushed.Objects[operation.Addr] == nil {
			unresolved = append(unresolved, operation)
		}
	}
	pushed.Interrupt(unresolved...)
}
