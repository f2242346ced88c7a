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

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

const (
	defaultName         = "terraform.tfstate"
	defaultWorkspaceDir = "terraform.tfstate.d"
	maxLinks            = 40
)

// Backend is the local backend. Its zero value is the default one.
type Backend struct {
	Path         string
	WorkspaceDir string
}

func init() { backend.Register[Backend]() }

// Stored describes the backend.
func (b Backend) Stored() backend.Stored { return backend.Store("local", b) }

// Block gives the matching backend block.
func (b Backend) Block() (string, []program.BackendArgument) {
	var arguments backend.Arguments
	arguments.Text("path", filepath.ToSlash(b.Path))
	arguments.Text("workspace_dir", filepath.ToSlash(b.WorkspaceDir))
	return "local", arguments
}

// files is the path of a state file, beside which the others lie.
type files string

func (f files) state() string   { return string(f) }
func (f files) dir() string     { return filepath.Dir(string(f)) }
func (f files) backup() string  { return backend.BackupName(string(f), "") }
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
	return files(behindLinks(path))
}

// behindLinks returns the file that a rename must replace, which need not exist yet.
func behindLinks(path string) string {
	for range maxLinks {
		target, err := os.Readlink(path)
		dir, dirErr := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil || dirErr != nil {
			break
		}
		path = within(dir, target)
	}
	return path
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

// Check refuses a path that can only be a directory.
func (b Backend) Check() error {
	if _, name := filepath.Split(b.Path); b.Path != "" && (name == "" || name == "." || name == "..") {
		return fmt.Errorf("the local backend's Path, %q, must name a file", b.Path)
	}
	return nil
}

// Locate names the files.
func (b Backend) Locate(place backend.Place) backend.Location {
	f := b.files(place)
	return backend.Location{State: f.state(), Backup: f.backup(), Journal: f.journal()}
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
