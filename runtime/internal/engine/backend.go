package engine

import (
	"bytes"
	"context"

	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// withStore runs work on a workspace of the program's backend.
func (s *Session) withStore(workspace string, work func(*store.Store) error) error {
	place, err := store.Open(s.config.Backend, store.Options{Dir: s.options.Dir, Workspace: workspace})
	if err != nil {
		return err
	}
	return work(place)
}

// Pull returns the state as a file's content, or nothing if there is none.
func (s *Session) Pull(ctx context.Context) ([]byte, error) {
	var content bytes.Buffer
	err := s.withStore(s.options.Workspace, func(place *store.Store) error { return place.Pull(ctx, &content) })
	return content.Bytes(), err
}

// Push replaces the state. Without force, another lineage or an older serial is refused.
func (s *Session) Push(ctx context.Context, content []byte, force bool) error {
	return s.withStore(s.options.Workspace, func(place *store.Store) error {
		return place.Push(ctx, bytes.NewReader(content), force, s.lockRequest("state push"))
	})
}

// ForceUnlock removes the lock that has this ID.
func (s *Session) ForceUnlock(ctx context.Context, id string) error {
	return s.withStore(s.options.Workspace, func(place *store.Store) error { return place.ForceUnlock(ctx, id) })
}

// Workspaces lists the workspaces, "default" first.
func (s *Session) Workspaces(ctx context.Context) (names []string, err error) {
	err = s.withStore("", func(place *store.Store) error {
		names, err = place.Workspaces(ctx)
		return err
	})
	return names, err
}

// CreateWorkspace makes an empty workspace.
func (s *Session) CreateWorkspace(ctx context.Context, name string) error {
	return s.withStore(name, func(place *store.Store) error { return place.CreateWorkspace(ctx, s.lockRequest("workspace new")) })
}

// DeleteWorkspace removes a workspace. Without force, one that tracks objects is refused.
func (s *Session) DeleteWorkspace(ctx context.Context, name string, force bool) error {
	return s.withStore(name, func(place *store.Store) error {
		return place.DeleteWorkspace(ctx, force, s.lockRequest("workspace delete"))
	})
}
