package engine

import (
	"bytes"
	"cmp"
	"context"

	"github.com/corbel-iac/corbel/internal/encryption"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

func (s *Session) openStore(workspace string) (*store.Store, error) {
	configured := s.options.Backend
	if configured == nil {
		configured = s.config.Backend
	}
	keys, err := s.keys.State()
	if err != nil {
		return nil, err
	}
	place, err := store.Open(configured, store.Options{
		Dir: s.options.Dir, Workspace: workspace, DataDir: cmp.Or(s.options.DataDir, ".terraform"), Keys: keys, Notice: s.options.Notice,
	})
	if err == nil && s.options.CheckStore != nil {
		err = s.options.CheckStore(place)
	}
	return place, err
}

// withStore runs work on a workspace of the program's backend.
func (s *Session) withStore(workspace string, work func(*store.Store) error) error {
	place, err := s.openStore(workspace)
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
		return place.Push(ctx, content, force, s.lockRequest("state push"))
	})
}

// MigrateState copies every workspace from the backend that the directory last used.
// Each may have keys of its own, so encryptionIn runs the program for it.
func (s *Session) MigrateState(ctx context.Context, encryptionIn func(workspace string) encryption.Config) error {
	keysIn := func(workspace string) (keyring.Ring, error) {
		if !s.config.Environment.UsesWorkspace {
			return s.keys.State()
		}
		return keyring.NewSet(encryptionIn(workspace), s.options.Dir).State()
	}
	return s.withStore(s.options.Workspace, func(place *store.Store) error { return place.Migrate(ctx, s.lockRequest("init"), keysIn) })
}

// Reconfigure makes the directory take the workspace's state as it finds it, whatever it used before.
func (s *Session) Reconfigure(ctx context.Context) error {
	return s.withStore(s.options.Workspace, func(place *store.Store) error { return place.Reconfigure(ctx) })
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
