package store

import (
	"fmt"

	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

// Edit is Record for changes that the user makes by hand, as the first and only ones of a session.
func (s *Session) Edit(changes ...state.Change) error {
	if err := s.store.keepBeforeEdit(s.writer, s.size); err != nil {
		return s.store.about(err)
	}
	return s.Record(changes...)
}

// keepBeforeEdit gives the stored state a backup that nothing replaces, since no plan shows a slip until it is too late.
func (s *Store) keepBeforeEdit(w backend.Writer, size int64) error {
	ctx, cancel := writeContext(size)
	defer cancel()
	name, err := w.Backup(ctx, backend.NewTag())
	if err != nil {
		return fmt.Errorf("cannot keep a backup, so nothing was changed: %w", err)
	}
	if name != "" {
		s.notice("The state before this change is kept as %s.", name)
	}
	return nil
}
