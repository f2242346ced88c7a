package store

import (
	"path/filepath"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
)

// InsideDir reports whether the state is a file in the working directory or below it, whatever links lead there.
func (s *Store) InsideDir() bool {
	if _, local := s.backend.(localfile.Backend); !local {
		return false
	}
	relative, err := filepath.Rel(resolve(s.place.Dir), resolve(s.location.State))
	return err == nil && filepath.IsLocal(relative)
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}
