package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// Close writes one plain state if anything changed, keeps a backup, removes the journal and unlocks.
// If the backend cannot be written, the error names a local file with the results. A second call does nothing.
func (s *Session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	err := s.save()
	if unlockErr := s.writer.Close(); unlockErr != nil {
		err = errors.Join(err, fmt.Errorf("cannot unlock the state: %w", unlockErr))
	}
	return s.store.about(errors.Join(err, s.rejected))
}

func (s *Session) save() error {
	next := *s.current
	next.Interrupted = slices.DeleteFunc(slices.Clone(next.Interrupted), func(o state.Operation) bool { return s.acknowledged[o] })
	if s.log == nil && len(next.Interrupted) == len(s.current.Interrupted) {
		return nil
	}
	// The state may be writable even if the journal is not.
	journalErr := s.flush()
	for _, intent := range slices.Sorted(maps.Keys(s.open)) {
		next.Interrupted = append(next.Interrupted, s.open[intent])
	}
	next.Interrupt()
	next.Lineage, next.Serial, next.Journal = s.lineage, next.Serial+1, s.journal().ID()
	if err := write(s.writer, &next, s.size+s.log.Size()); err != nil {
		if !s.changed && len(s.open) == 0 {
			return fmt.Errorf("cannot save the state: %w\nThis run had no results yet, so nothing is lost. Mend the cause and run it again", err)
		}
		return s.store.rescue(&next, err, journalErr == nil && !errors.Is(err, backend.ErrChanged))
	}
	if err := removeJournal(s.writer); err != nil {
		return fmt.Errorf("the state is saved, but the next command will have to remove the journal: %w", err)
	}
	return nil
}

// rescue keeps a state that the backend did not take, and returns the error that says where.
func (s *Store) rescue(unsaved *state.State, cause error, journaled bool) error {
	// Recovery from the journal takes the next serial, and the rescued state must be able to follow it.
	unsaved.Serial++
	advice := "Before you apply again, mend the cause and run: state push "
	if journaled {
		advice = "The journal has them too, so the next command recovers by itself. If the journal is lost, run: state push "
	}
	home, _ := os.UserHomeDir()
	var failure error
	// With one full disk, only memory is left.
	for _, dir := range []string{s.place.Dir, os.TempDir(), home, "/dev/shm"} {
		path, err := writeRescue(dir, unsaved)
		if err == nil {
			return fmt.Errorf("cannot save the state: %w\nThe results are kept in %s\n%s%q", cause, path, advice, path)
		}
		failure = cmp.Or(failure, err)
	}
	return fmt.Errorf("cannot save the state: %w\nNo local copy can be written either: %w\n"+
		"The next command recovers what reached the journal, and names the operations that did not", cause, failure)
}

// writeRescue never replaces an earlier rescue.
func writeRescue(dir string, unsaved *state.State) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	file, err := os.OpenFile(filepath.Join(dir, "errored.tfstate"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		file, err = os.CreateTemp(dir, "errored-*.tfstate")
	}
	if err != nil {
		return "", err
	}
	if err := cmp.Or(statefile.Write(file, unsaved), file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}
