package store

import "fmt"

// guard makes the stored state one that other tools refuse, since they do not read the journal. It also
// proves, before any object changes, that the journal, the backup and the state can all be written.
func (s *Session) guard() error {
	// The journal comes first, so that a guard without one means that it was lost.
	s.journal()
	for !s.guarded && (s.taken == 0 || s.written < s.taken) {
		if err := s.flush(); err != nil {
			return err
		}
	}
	if s.guarded || s.failed != nil {
		return s.failed
	}
	s.base.Lineage, s.base.Guarded = s.lineage, true
	if err := replace(s.writer, s.base, s.size, false); err != nil {
		s.failed = s.store.about(fmt.Errorf("cannot write the state, so no work starts: %w", err))
		return s.failed
	}
	// A run that is killed does not get to say what it made.
	s.store.remember(s.base, max(1, tracked(s.base)))
	s.guarded, s.base = true, nil
	return nil
}

// lostJournal is the error of a state that has the guard and no journal.
func (s *Store) lostJournal() error {
	return fmt.Errorf("a run was interrupted, and the journal with its results is missing\n"+
		"Nothing was changed. Put back %s, and the next command recovers.\n"+
		"If it is lost, run \"state pull > kept.tfstate\" and \"state push kept.tfstate\", and import what that run made", s.location.Journal)
}
