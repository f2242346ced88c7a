package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/atomicfile"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
)

// memory is what a working directory knows of a workspace's state as it last saw it. It holds no secrets.
type memory struct {
	Backend  backend.Stored `json:"backend"`
	Location string         `json:"location"`
	Lineage  string         `json:"lineage"`
	Serial   uint64         `json:"serial"`
	Objects  int            `json:"objects"`
	// Earlier has the lineages that the directory used before, between which a setting may choose.
	Earlier []string `json:"earlier,omitempty"`
}

func (s *Store) memoryFile() string {
	dir := s.options.DataDir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.place.Dir, dir)
	}
	return filepath.Join(dir, "corbel", "backend-"+s.place.Workspace+".json")
}

func (s *Store) memoryOf(current *state.State, objects int) memory {
	return memory{Backend: s.backend.Stored(), Location: s.String(), Lineage: current.Lineage, Serial: current.Serial, Objects: objects}
}

// remember does what it can, since a run needs no right to write in its directory.
func (s *Store) remember(current *state.State, objects int) {
	if _, err := os.Stat(s.memoryFile()); s.options.DataDir != "" && (objects > 0 || err == nil) {
		_ = s.writeMemory(s.memoryOf(current, objects))
	}
}

func (s *Store) writeMemory(m memory) error {
	last, _ := s.readMemory() // One that cannot be read is replaced.
	m.Earlier = slices.DeleteFunc(append(last.Earlier, last.Lineage), func(lineage string) bool { return lineage == "" || lineage == m.Lineage })
	content, _ := json.Marshal(m)
	if known, err := os.ReadFile(s.memoryFile()); err == nil && string(known) == string(content) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(s.memoryFile()), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(s.memoryFile(), content, 0o666)
}

func (s *Store) readMemory() (m memory, err error) {
	content, err := os.ReadFile(s.memoryFile())
	if err == nil {
		err = json.Unmarshal(content, &m)
	}
	return m, err
}

// recall falls back on the default file, which is where a directory that remembers nothing would have its state.
func (s *Store) recall(ctx context.Context) (memory, error) {
	m, err := s.readMemory()
	switch {
	case err == nil:
		return m, nil
	case !errors.Is(err, fs.ErrNotExist):
		return m, fmt.Errorf("cannot tell which backend this directory last used: %s: %w\n"+
			"If the program names the right one, run: %s", s.memoryFile(), err, s.initCommand("--reconfigure"))
	}
	fallback, left := s.in(localfile.Backend{}, s.place.Workspace), state.New()
	if fallback.location != s.location {
		fallback.options.Keys = s.options.Keys.OrPlain()
		found, err := fallback.read(ctx)
		if _, refused := errors.AsType[*keyring.Refusal](err); refused || errors.Is(err, keyring.ErrUnavailable) {
			return m, fmt.Errorf("cannot tell whether this directory's objects are tracked in %w\n"+
				"If the program names the right backend, run: %s", fallback.about(err), s.initCommand("--reconfigure"))
		}
		// Terraform's own migration leaves an emptied file there, which is refused.
		if err == nil {
			left = found
		}
	}
	return fallback.memoryOf(left, tracked(left)), nil
}

// checkMemory refuses a state that lacks the objects which this directory last worked on, or has another stack's.
func (s *Store) checkMemory(ctx context.Context, stored *state.State) error {
	if s.options.DataDir == "" {
		return nil
	}
	last, err := s.recall(ctx)
	moved := !last.Backend.Equal(s.backend.Stored())
	switch {
	case err != nil && tracked(stored) == 0:
		return err
	case moved && last.Lineage == stored.Lineage && last.Serial > stored.Serial:
		return fmt.Errorf("the backend has changed, and this is an older copy of the state: it has serial %d, and %s had %d\n%s",
			stored.Serial, last.Location, last.Serial, s.waysOn("go on with the older copy"))
	case moved && tracked(stored) > 0 && last.Lineage != "" && last.Lineage != stored.Lineage && !slices.Contains(last.Earlier, stored.Lineage):
		return fmt.Errorf("the backend has changed, and this one holds another stack's state, whose objects (%d) could be destroyed\n"+
			"It has lineage %s, and %s had %s.\nNothing was changed. Put the backend's settings back, or, if this state is the program's, run: %s",
			tracked(stored), stored.Lineage, last.Location, last.Lineage, s.initCommand("--reconfigure"))
	case last.Objects == 0 || last.Lineage == stored.Lineage || tracked(stored) > 0:
		return nil
	case moved:
		return fmt.Errorf("the backend has changed: this one tracks nothing, but %s tracks objects (%d), which would be created again\n%s",
			last.Location, last.Objects, s.waysOn("start afresh, and leave those objects to the old state"))
	}
	return fmt.Errorf("the state is gone: it tracked objects (%d) when this directory last used it, and they would be created again\n"+
		"Nothing was changed. Check the settings that come from the environment, or put the state back with: state push FILE\n"+
		"To start afresh, run: %s", last.Objects, s.initCommand("--reconfigure"))
}

func (s *Store) waysOn(otherwise string) string {
	return fmt.Sprintf("Nothing was changed. Put the backend's settings back, or run one of these:\n"+
		"  %s  to copy the state here\n  %s    to %s", s.initCommand("--migrate-state"), s.initCommand("--reconfigure"), otherwise)
}

func (s *Store) initCommand(flag string) string {
	if s.place.Workspace == DefaultWorkspace {
		return "init " + flag
	}
	return fmt.Sprintf("init %s --workspace '%s'", flag, s.place.Workspace)
}

// Reconfigure makes the directory take this workspace's state as it finds it, whatever it used before.
func (s *Store) Reconfigure(ctx context.Context) error {
	current, err := s.read(ctx)
	if err != nil {
		return s.about(err)
	}
	return s.writeMemory(s.memoryOf(current, tracked(current)))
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
