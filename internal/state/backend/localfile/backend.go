// Package localfile keeps state in files, laid out and locked as Terraform does it.
package localfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/config"
	"github.com/corbel-iac/corbel/internal/state/backend"
)

const (
	defaultName         = "terraform.tfstate"
	defaultWorkspaceDir = "terraform.tfstate.d"
)

// Backend is the local backend. Its zero value is the default one.
type Backend struct {
	Path         string
	WorkspaceDir string
}

// Block gives the matching backend block.
func (b Backend) Block() (string, []config.BackendArgument) {
	var arguments []config.BackendArgument
	for _, setting := range [][2]string{{"path", b.Path}, {"workspace_dir", b.WorkspaceDir}} {
		if setting[1] != "" {
			arguments = append(arguments, config.BackendArgument{Name: setting[0], Value: cty.StringVal(filepath.ToSlash(setting[1]))})
		}
	}
	return "local", arguments
}

// files is the path of a state file, beside which the others lie.
type files string

func (f files) state() string   { return string(f) }
func (f files) dir() string     { return filepath.Dir(string(f)) }
func (f files) backup() string  { return string(f) + ".backup" }
func (f files) journal() string { return string(f) + ".journal" }
func (f files) info() string    { return f.hidden(".lock.info") }
func (f files) scratch() string { return f.hidden(".new") }

func (f files) hidden(suffix string) string {
	return filepath.Join(f.dir(), "."+filepath.Base(string(f))+suffix)
}

func (b Backend) files(place backend.Place) files {
	path := within(place.Dir, cmp.Or(b.Path, defaultName))
	if place.Workspace != backend.DefaultWorkspace {
		path = filepath.Join(b.workspaceDir(place), place.Workspace, defaultName)
	}
	// A rename must replace the file behind a link, and not the link.
	if _, err := os.Readlink(path); err == nil {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
	}
	return files(path)
}

func (b Backend) workspaceDir(place backend.Place) string {
	return within(place.Dir, cmp.Or(b.WorkspaceDir, defaultWorkspaceDir))
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Locate names the files.
func (b Backend) Locate(place backend.Place) (backend.Location, error) {
	f := b.files(place)
	return backend.Location{State: f.state(), Backup: f.backup(), Journal: f.journal()}, nil
}

// Workspaces lists the directories of named workspaces.
func (b Backend) Workspaces(_ context.Context, place backend.Place) ([]string, error) {
	entries, err := os.ReadDir(b.workspaceDir(place))
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, unlessMissing(err)
}

// Open gives access without the lock.
func (b Backend) Open(_ context.Context, place backend.Place) (backend.Reader, error) {
	return reader{b.files(place)}, nil
}

// ForceUnlock can only clear away what a dead holder left: the system frees the lock itself.
func (b Backend) ForceUnlock(ctx context.Context, place backend.Place, id string) error {
	left := b.files(place).holder()
	w, err := b.Lock(ctx, place, left)
	if locked, ok := errors.AsType[*backend.LockedError](err); ok {
		return fmt.Errorf("the lock is held by %s, which is still running\nStop that process, and the lock frees itself", locked.Holder)
	}
	if err != nil {
		return err
	}
	if err := w.Close(); err != nil || left.ID == id {
		return err
	}
	return backend.ErrNotLocked
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
