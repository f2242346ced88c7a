package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

// Close writes one plain state if anything changed, keeps a backup, removes the journal and unlocks.
// If the backend cannot be written, the error names a local file with the results. A second call does nothing.
func (s *Session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	err := s.save()
	if unlockErr := s.writer.Close(); unlockErr != nil {
		err = errors.Join(err, fmt.Errorf("cannot unlock the state: %w", unlockErr))
	}
	return s.store.about(errors.Join(err, s.rejected))
}

func (s *Session) save() error {
	unacknowledged := slices.DeleteFunc(slices.Clone(s.current.Interrupted), func(o state.Operation) bool { return s.acknowledged[o] })
	if s.log == nil && len(unacknowledged) == len(s.current.Interrupted) {
		return nil
	}
	// The state may be writable even if the journal is not.
	journalErr := s.flush()
	next := s.outcome(unacknowledged)
	if err := replace(s.writer, next, s.size+s.log.Size(), s.guarded); err != nil {
		if !s.changed && len(s.open) == 0 {
			return fmt.Errorf("cannot save the state: %w\nThis run had no results yet, so nothing is lost. Mend the cause and run it again", err)
		}
		return s.rescue.explain(next, err, journalErr == nil && !errors.Is(err, backend.ErrChanged))
	}
	s.store.remember(next, tracked(next))
	if err := removeJournal(s.writer); err != nil {
		return errors.Join(fmt.Errorf("the state is saved, but the next command will have to remove the journal: %w", err), s.rescue.remove())
	}
	return s.rescue.remove()
}

// outcome is the state that the run leaves if it ends now. It shares its maps with s.current.
func (s *Session) outcome(interrupted []state.Operation) *state.State {
	next := *s.current
	next.Interrupted = slices.Clone(interrupted)
	for _, intent := range slices.Sorted(maps.Keys(s.open)) {
		next.Interrupted = append(next.Interrupted, s.open[intent])
	}
	next.Interrupt()
	next.Lineage, next.Serial, next.Journal = s.lineage, next.Serial+1, s.journal().ID()
	return &next
}
