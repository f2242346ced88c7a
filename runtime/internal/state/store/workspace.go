package store

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/google/uuid"

	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

// workspaceName is what Terraform allows, less what cannot name a directory of its own.
var workspaceName = regexp.MustCompile(`^[\w$&+=:@~-][\w$&+=:@~.-]*$`)

func checkWorkspaceName(name string) error {
	if len(name) > 128 || !workspaceName.MatchString(name) {
		return fmt.Errorf("%.140q cannot name a workspace; use up to 128 letters, digits, dashes, underscores and inner dots", name)
	}
	return nil
}

// Workspaces lists the backend's workspaces, the default one first.
func (s *Store) Workspaces(ctx context.Context) ([]string, error) {
	names, err := s.backend.Workspaces(ctx, s.place)
	if err != nil {
		return nil, s.about(err)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == DefaultWorkspace })
	slices.Sort(names)
	return slices.Insert(slices.Compact(names), 0, DefaultWorkspace), nil
}

// CreateWorkspace gives this workspace an empty state. It refuses one that exists.
func (s *Store) CreateWorkspace(ctx context.Context, request LockRequest) error {
	names, err := s.Workspaces(ctx)
	if err != nil {
		return err
	}
	if slices.Contains(names, s.place.Workspace) {
		return fmt.Errorf("the workspace %q exists already", s.place.Workspace)
	}
	return s.locked(ctx, request, func(w backend.Writer) error {
		found, err := s.recover(ctx, w)
		if err != nil || !neverWritten(found.state) {
			return err
		}
		found.state.Lineage = uuid.NewString()
		return write(w, found.state, 0)
	})
}

// DeleteWorkspace removes this workspace. Unless forced, it refuses one that still tracks objects.
func (s *Store) DeleteWorkspace(ctx context.Context, force bool, request LockRequest) error {
	if s.place.Workspace == DefaultWorkspace {
		return errors.New("the default workspace cannot be deleted")
	}
	names, err := s.Workspaces(ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(names, s.place.Workspace) {
		return fmt.Errorf("there is no workspace %q", s.place.Workspace)
	}
	return s.locked(ctx, request, func(w backend.Writer) error {
		if err := s.checkDeletable(ctx, w, force); err != nil {
			return err
		}
		if err := w.Delete(ctx); err != nil {
			return err
		}
		s.remember(state.New(), 0)
		return nil
	})
}

func (s *Store) checkDeletable(ctx context.Context, w backend.Writer, force bool) error {
	if force {
		if _, err := s.recover(ctx, w); !errors.Is(err, ErrGone) {
			return err
		}
		return removeJournal(w)
	}
	found, err := s.settle(ctx, w)
	if err == nil && tracked(found.state) > 0 {
		return fmt.Errorf("the workspace %q still tracks objects (%d); destroy them first, or use --force to forget them",
			s.place.Workspace, tracked(found.state))
	}
	return err
}
