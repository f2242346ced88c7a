package store

import (
	"context"
	"fmt"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
)

// checkLeftBehind refuses to start afresh in a backend while the default one tracks objects,
// as it does when StoreState is added to a program that has been applied.
func (s *Store) checkLeftBehind(ctx context.Context, stored *state.State) error {
	fallback := localfile.Backend{}
	earlier := &Store{fallback, s.place, fallback.Locate(s.place)}
	if stored.Serial > 0 || !holdsNothing(stored) || earlier.location == s.location {
		return nil
	}
	left, err := earlier.Read(ctx)
	if err != nil || tracked(left) == 0 {
		return nil //nolint:nilerr // Terraform's own migration leaves an emptied file there
	}
	advice := fmt.Sprintf("To move that state here, run: state push %q", earlier)
	if left.MayBeRunning {
		advice = "It has a journal. Take StoreState out of the program and run plan, then put it back.\n" + advice
	}
	return fmt.Errorf("there is no state here yet, but %s tracks objects (%d), which would be created again\n"+
		"Nothing was changed. %s\nTo start afresh instead, move that file away", earlier, tracked(left), advice)
}

// tracked counts the objects that exist, or may.
func tracked(s *state.State) int {
	count := len(s.Interrupted)
	for addr := range s.Objects {
		if addr.Instance.Resource.Mode == addrs.Managed {
			count++
		}
	}
	return count
}
