package store

import (
	"cmp"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Amend stages an edit to a copy of each of these objects that the state still has.
func (s *Session) Amend(objects []addrs.Object, edit func(*state.Object)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var changes []state.Change
	for _, addr := range objects {
		if object := s.current.Objects[addr]; object != nil {
			amended := *object
			edit(&amended)
			changes = append(changes, state.Put(addr, &amended))
		}
	}
	s.rejected = cmp.Or(s.rejected, s.add(0, changes))
}
