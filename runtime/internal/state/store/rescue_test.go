package store_test

import (
	"context"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// afterKill returns what the next command finds if the run in dir is killed now.
func afterKill(t *testing.T, dir string) *state.State {
	t.Helper()
	copied := t.TempDir()
	require.NoError(t, os.CopyFS(copied, os.DirFS(dir)))
	s, _ := open(t, copied)
	require.NoError(t, lock(t, s).Close())
	assert.NoFileExists(t, filepath.Join(copied, "errored.tfstate"))
	return read(t, s)
}

func TestResultsOutliveAStalledJournal(t *testing.T) {
	for name, alarm := range map[string]func(signal func()){
		"after a while":            func(func()) { time.Sleep(2 * time.Second) },
		"once it is asked to stop": func(signal func()) { signal() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir := t.TempDir()
				s, d := open(t, dir)
				ctx, signal := context.WithCancel(t.Context())
				defer signal()
				// An earlier create of a was interrupted, which the new object settles.
				earlier := lock(t, s)
				_, err := earlier.Begin(statetest.Creation("a"))
				require.NoError(t, err)
				require.NoError(t, earlier.Close())
				session, err := s.Lock(ctx, store.LockRequest{})
				require.NoError(t, err)
				intents := map[string]store.Intent{}
				for _, name := range []string{"a", "b", "running"} {
					intents[name], err = session.Begin(statetest.Creation(name))
					require.NoError(t, err)
				}
				answers := make(chan struct{})
				d.beforeAppend = func() { <-answers }
				finish := func(name string) {
					go func() { assert.NoError(t, session.Commit(intents[name], put(name))) }()
					synctest.Wait()
				}

				finish("a")
				assert.NoFileExists(t, filepath.Join(dir, "errored.tfstate"))
				alarm(signal)
				synctest.Wait()
				assert.Equal(t, []string{"a"}, statetest.Names(afterKill(t, dir)))
				finish("b")
				for range 2 {
					found := afterKill(t, dir)
					assert.Equal(t, []string{"a", "b"}, statetest.Names(found))
					assert.Equal(t, []state.Operation{statetest.Creation("running")}, found.Interrupted)
					answers <- struct{}{}
					synctest.Wait()
				}
				assert.NoFileExists(t, filepath.Join(dir, "errored.tfstate"), "the journal has caught up")
				require.NoError(t, session.Close())
			})
		})
	}
}

// failedRun leaves a state with "a", and the result "b" in a rescue file alone.
func failedRun(t *testing.T) (s *store.Store, rescue string) {
	dir := t.TempDir()
	s, d := open(t, dir)
	session := lock(t, s)
	statetest.Create(t, session, "a")
	running, err := session.Begin(statetest.Creation("b"))
	require.NoError(t, err)
	d.journalErr, d.stateErr = syscall.ENOSPC, syscall.ENOSPC
	require.ErrorIs(t, session.Commit(running, put("b")), store.ErrJournal)
	rescue = filepath.Join(dir, "errored.tfstate")
	require.FileExists(t, rescue, "other calls may run for long yet")
	require.Error(t, session.Close())
	d.journalErr, d.stateErr = nil, nil
	return s, rescue
}

func TestRescueIsNotTakenOverLaterWork(t *testing.T) {
	s, rescue := failedRun(t)
	require.NoError(t, os.Rename(rescue, rescue+".away"))
	session := lock(t, s)
	statetest.Create(t, session, "later")
	require.NoError(t, session.Close())
	require.NoError(t, os.Rename(rescue+".away", rescue))

	_, err := s.Lock(t.Context(), store.LockRequest{})
	assert.ErrorContains(t, err, "has other values:\n  terraform_data.b")
	assert.Equal(t, []string{"a", "later"}, statetest.Names(read(t, s)))
	assert.FileExists(t, rescue)
}

func TestRescueElsewhereStopsOnlyItsOwnStack(t *testing.T) {
	s, rescue := failedRun(t)
	other, _ := open(t, t.TempDir())
	elsewhere := filepath.Join(t.TempDir(), "errored.tfstate")
	t.Setenv("TMPDIR", filepath.Dir(elsewhere))
	t.Setenv("TMP", filepath.Dir(elsewhere))
	require.NoError(t, os.Rename(rescue, elsewhere))
	require.NoError(t, lock(t, other).Close())
	_, err := s.Lock(t.Context(), store.LockRequest{})
	require.ErrorContains(t, err, "Take them in with: state push")

	file, err := os.ReadFile(elsewhere)
	require.NoError(t, err)
	require.NoError(t, s.Push(t.Context(), file, false, store.LockRequest{}))
	require.NoError(t, lock(t, s).Close())
	assert.Equal(t, []string{"a", "b"}, statetest.Names(read(t, s)))
	assert.NoFileExists(t, elsewhere)
}

func TestNoWorkStartsUnlessTheStateCanBeWritten(t *testing.T) {
	s, d := open(t, t.TempDir())
	session := lock(t, s)
	d.stateErr = syscall.EACCES
	_, err := session.Begin(statetest.Creation("a"))
	require.ErrorIs(t, err, syscall.EACCES)
	assert.ErrorContains(t, session.Close(), "nothing is lost")
	assert.Empty(t, read(t, s).Interrupted)
}
