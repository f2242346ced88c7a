package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/atomicfile"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// rescueDirs lists where results may be kept, the working directory first. With one full disk, only memory is left.
func (s *Store) rescueDirs() (dirs []string) {
	home, _ := os.UserHomeDir()
	for _, dir := range []string{s.place.Dir, os.TempDir(), home, "/dev/shm"} {
		if dir, err := filepath.Abs(dir); err == nil && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// rescueFile is a run's local copy of results that the backend has not taken.
type rescueFile struct {
	store *Store
	// path is empty while there is no such file.
	path string
}

func (r *rescueFile) write(unsaved state.State) error {
	// Recovery from the journal takes the next serial, and the rescued state must be able to follow it.
	unsaved.Serial++
	var plain bytes.Buffer
	if err := statefile.Write(&plain, &unsaved); err != nil {
		return err
	}
	content, err := r.store.options.Keys.SealState(context.Background(), plain.Bytes())
	if err != nil {
		return err
	}
	if r.path != "" && atomicfile.Write(r.path, content, 0o600) == nil {
		return nil
	}
	var failure error
	for _, dir := range r.store.rescueDirs() {
		path, err := createRescue(dir, content)
		if err == nil {
			_ = r.remove() // If the older copy stays, the next command stops and names both.
			r.path = path
			return nil
		}
		failure = cmp.Or(failure, err)
	}
	return failure
}

// createRescue never replaces an earlier rescue.
func createRescue(dir string, content []byte) (string, error) {
	file, err := os.OpenFile(filepath.Join(dir, "errored.tfstate"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		file, err = os.CreateTemp(dir, "errored-*.tfstate")
	}
	if err != nil {
		return "", err
	}
	if err := cmp.Or(file.Close(), atomicfile.Write(file.Name(), content, 0o600)); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

func (r *rescueFile) remove() error {
	if r.path == "" {
		return nil
	}
	if err := os.Remove(r.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the backend has taken the results, but their local copy cannot be deleted: %w", err)
	}
	// A power cut must not bring the file back once the journal is ahead of it. Not every system can sync a directory.
	if dir, err := os.Open(filepath.Dir(r.path)); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
	r.path = ""
	return nil
}

// explain keeps a state that the backend did not take, and returns the error that says where.
func (r *rescueFile) explain(unsaved *state.State, cause error, journaled bool) error {
	if err := r.write(*unsaved); err != nil {
		return fmt.Errorf("cannot save the state: %w\nNo local copy can be written either: %w\n"+
			"The next command recovers what reached the journal, and names the operations that did not", cause, err)
	}
	advice := "Before you apply again, mend the cause and run: state push "
	if journaled {
		advice = "The journal has them too, so the next command recovers by itself. If the journal is lost, run: state push "
	}
	return fmt.Errorf("cannot save the state: %w\nThe results are kept in %s\n%s%q", cause, r.path, advice, r.path)
}

// rescued is a file that an earlier run left.
type rescued struct {
	rescueFile
	*state.State
	// here tells that it is in the working directory. Others can write to some of the other places.
	here bool
}

// findRescued returns the rescue files that may belong to the stored state.
func (s *Store) findRescued(ctx context.Context, stored *state.State) (found []rescued, err error) {
	for i, dir := range s.rescueDirs() {
		names, _ := fs.Glob(os.DirFS(dir), "errored*.tfstate")
		for _, name := range names {
			r := rescued{rescueFile: rescueFile{s, filepath.Join(dir, name)}, here: i == 0}
			file, err := readRescue(r.path)
			// Only the working directory's file is taken in unseen, and so must be as well protected as the state.
			keys, shown := s.options.Keys, keyring.Lineage(file)
			if !r.here {
				keys = keys.OrPlain()
			}
			if shown != "" && !r.belongs(shown, stored) {
				continue
			}
			if err == nil {
				r.State, err = decode(ctx, file, keys)
			}
			switch _, refused := errors.AsType[*keyring.Refusal](err); {
			case err != nil && (shown != "" || refused && r.here):
				return nil, fmt.Errorf("%s may hold results that an earlier run could not save, but %w\n"+
					"Nothing was changed. Give that run's key, or infra.Unencrypted if it had none, as a fallback. "+
					"If the file is damaged, move it away and import what that run made", r.path, err)
			case err != nil && r.here && !errors.Is(err, fs.ErrNotExist):
				return nil, fmt.Errorf("%s may hold results that an earlier run could not save, but it cannot be read: %w\n"+
					"Nothing was changed. Import the objects that it mentions, and move it away", r.path, err)
			case err != nil || neverWritten(r.State):
			case r.belongs(r.Lineage, stored):
				found = append(found, r)
			}
		}
	}
	return found, nil
}

func (r rescued) belongs(lineage string, stored *state.State) bool {
	return lineage == stored.Lineage || r.here && neverWritten(stored)
}

func readRescue(path string) ([]byte, error) {
	// Opening a named pipe would wait for ever.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return backend.ReadAll(file, info.Size(), statefile.MaxSize, statefile.ErrTooLarge)
}

// follows reports whether the file holds all that stored does: nothing has been written since its run but that run's journal.
func (r rescued) follows(stored *state.State) bool {
	if r.Lineage != stored.Lineage || r.Journal == "" {
		return false
	}
	if r.Journal != stored.Journal {
		return r.Serial == stored.Serial+2
	}
	endedSince := func(o state.Operation) bool { return !slices.Contains(stored.Interrupted, o) }
	return r.Serial == stored.Serial+1 && !slices.ContainsFunc(r.Interrupted, endedSince)
}

// settleRescued takes in the results that an earlier run could not save, or refuses to go on without them.
func (s *Store) settleRescued(ctx context.Context, w backend.Writer, found *loaded) error {
	files, err := s.findRescued(ctx, found.state)
	if err != nil {
		return err
	}
	for _, r := range files {
		switch {
		case len(files) == 1 && r.here && r.follows(found.state):
			if err := write(w, r.State, found.size); err != nil {
				return fmt.Errorf("cannot save the results of an earlier run, which stay in %s: %w", r.path, err)
			}
			found.state, found.guarded = r.State, false
			s.notice("Took in the results that an earlier run had kept in %s.", r.path)
		case r.differs(found.state):
			return r.unsettled(found.state)
		}
		if err := r.remove(); err != nil && r.here {
			return err
		}
	}
	return nil
}

func (r rescued) differs(stored *state.State) bool {
	return !maps.EqualFunc(r.Objects, stored.Objects, (*state.Object).Equal)
}

func (r rescued) unsettled(stored *state.State) error {
	if r.follows(stored) || neverWritten(stored) {
		return fmt.Errorf("%s holds results that an earlier run could not save\n"+
			"Nothing was changed. Take them in with: state push %q\nIf they belong to another stack or workspace, push them there", r.path, r.path)
	}
	var names []string
	for addr, object := range r.Objects {
		if kept := stored.Objects[addr]; kept == nil || !bytes.Equal(kept.Attributes, object.Attributes) {
			names = append(names, addr.String())
		}
	}
	if len(names) == 0 {
		names = []string{"(none)"}
	}
	return fmt.Errorf("%s holds results that an earlier run could not save, and they may not build on the stored state\n"+
		"Nothing was changed. Either put the file in place of the state, with: state push --force %q\n"+
		"or move the file away, and import those of its objects that are still missing. The state lacks these, or has other values:\n  %s",
		r.path, r.path, strings.Join(shortList(names), "\n  "))
}
