package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Glimpse is a state that was read without its lock.
type Glimpse struct {
	State *state.State
	// Holder is nil if the lock was free, or if HolderErr tells why that is not known.
	Holder    *LockInfo
	HolderErr error
}

// Peek is Lock for a run that only reads: it gives the state that Lock would, and refuses what Lock
// would. The calls that the holder of the lock has in flight do not count as interrupted.
func (s *Store) Peek(ctx context.Context) (Glimpse, error) {
	glimpse, found, err := s.glance(ctx)
	if err == nil && glimpse.Holder == nil && (found.unsaved || found.guarded) {
		// The run may have ended between the reading of the state and that of the lock.
		glimpse, found, err = s.glance(ctx)
	}
	switch {
	case err != nil:
	case glimpse.Holder != nil:
		found.state.Interrupted = slices.DeleteFunc(found.state.Interrupted, func(o state.Operation) bool { return slices.Contains(found.inFlight, o) })
	default:
		found.state.MayBeRunning = found.state.MayBeRunning && glimpse.HolderErr != nil
		if err = s.peekRescued(ctx, &found); err == nil && found.guarded && !found.unsaved {
			err = s.lostJournal()
		}
	}
	if err == nil {
		glimpse.State, err = found.state, s.checkMemory(ctx, found.state)
	}
	return glimpse, s.about(err)
}

func (s *Store) glance(ctx context.Context) (glimpse Glimpse, found loaded, err error) {
	if found, err = s.reread(ctx); err == nil {
		glimpse.Holder, glimpse.HolderErr = s.backend.Holder(ctx, s.place)
	}
	return glimpse, found, err
}

// peekRescued refuses a state that lacks results which an earlier run kept on the local disk.
func (s *Store) peekRescued(ctx context.Context, found *loaded) error {
	files, err := s.findRescued(ctx, found.state)
	for _, r := range files {
		if r.differs(found.state) {
			return fmt.Errorf("%s holds results that an earlier run could not save, and a plan without the lock cannot take them in\n"+
				"Nothing was changed. Plan once with the lock", r.path)
		}
	}
	return err
}
