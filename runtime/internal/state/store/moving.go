package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

// Migrate copies every workspace of the backend that the directory last used into this one, and leaves the originals.
// It replaces no other stack's state and no newer one. After a failure it can be run again. keysIn gives the keys of the other workspaces.
func (s *Store) Migrate(ctx context.Context, request LockRequest, keysIn func(workspace string) (keyring.Ring, error)) error {
	last, err := s.recall(ctx)
	if err != nil {
		return err
	}
	earlier, err := last.Backend.Restore()
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", last.Location, err)
	}
	names, err := s.in(earlier, DefaultWorkspace).Workspaces(ctx)
	if err != nil {
		return fmt.Errorf("%w\nThat is the backend which this directory last used. Its credentials must come from the environment", err)
	}
	// The selected workspace goes last, since its memory tells where the others come from.
	for _, name := range names {
		if name == s.place.Workspace {
			continue
		}
		other := s.in(s.backend, name)
		if other.options.Keys, err = keysIn(name); err != nil {
			return err
		}
		if err := other.copyFrom(ctx, other.in(earlier, name), request); err != nil {
			return err
		}
	}
	return s.copyFrom(ctx, s.in(earlier, s.place.Workspace), request)
}

func (s *Store) copyFrom(ctx context.Context, source *Store, request LockRequest) error {
	// Both may be one place under two names, which cannot be locked twice.
	theirs, err := source.read(ctx)
	if errors.Is(err, ErrGone) || err == nil && neverWritten(theirs) {
		return nil
	}
	if err != nil {
		return source.about(err)
	}
	ours, err := s.read(ctx)
	switch {
	case err != nil:
		return s.about(err)
	case includes(ours, theirs):
		s.remember(ours, tracked(ours))
		return nil
	}
	return source.locked(ctx, request, func(w backend.Writer) error {
		found, err := source.settle(ctx, w)
		if err != nil {
			return err
		}
		found.state.Journal = ""
		err = s.locked(ctx, request, func(w backend.Writer) error { return s.push(ctx, w, found.state, false) })
		if refused, ok := errors.AsType[pushRefusal](err); ok {
			return fmt.Errorf("cannot copy it to %s: %w\nChoose another place for it, or keep what is there with: %s",
				s, refused.cause, s.initCommand("--reconfigure"))
		}
		if err == nil {
			s.notice("Copied %s to %s, with %d objects.", source, s, tracked(found.state))
		}
		return err
	})
}

// includes reports whether one state is the other or a later version, or else is in use while the other tracks nothing.
func includes(one, other *state.State) bool {
	if one.Lineage != other.Lineage {
		return !neverWritten(one) && holdsNothing(other) && tracked(other) == 0
	}
	return one.Serial > other.Serial || one.Serial == other.Serial && one.SameContent(other)
}
