package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/uuid"

	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/journal"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// Push replaces the state with the version 4 file in r. Unless forced, it refuses
// another lineage, a lower serial, the same serial with other content, and a
// stored state or journal that cannot be used.
func (s *Store) Push(ctx context.Context, r io.Reader, force bool, request LockRequest) error {
	pushed, err := statefile.Read(r)
	if err != nil {
		return fmt.Errorf("cannot push that file: %w", err)
	}
	if neverWritten(pushed) {
		return errors.New("cannot push that file: it holds no state")
	}
	pushed.Lineage, pushed.Journal = cmp.Or(pushed.Lineage, uuid.NewString()), ""
	size := int64(len(pushed.Objects)) << 12
	return s.locked(ctx, request, func(w backend.Writer) error {
		found, err := s.recover(ctx, w)
		if force && unusable(err) {
			return restore(ctx, w, pushed, size)
		}
		if err != nil {
			return err
		}
		stored := found.state
		if stored.Lineage == pushed.Lineage && stored.Serial == pushed.Serial && stored.SameContent(pushed) {
			return nil
		}
		if err := checkPush(stored, pushed); err != nil && !force {
			return fmt.Errorf("%w\nNothing was changed. Use --force to replace it anyway", err)
		}
		succeed(stored, pushed)
		return write(w, pushed, size)
	})
}

// restore puts a state in place of one that cannot be used. If a pending journal builds on it, its results are kept.
func restore(ctx context.Context, w backend.Writer, pushed *state.State, size int64) error {
	log, err := w.ReadJournal(ctx)
	if err != nil {
		return err
	}
	if pending, err := journal.Decode(log); err == nil && pending != nil && pending.BuildsOn(pushed) {
		pending.Fold(pushed)
	}
	if err := write(w, pushed, size); err != nil {
		return err
	}
	return removeJournal(w)
}

func unusable(err error) bool {
	_, refused := errors.AsType[*refusal](err)
	_, replaced := errors.AsType[*replacedError](err)
	return refused || replaced || errors.Is(err, backend.ErrEmptied)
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
