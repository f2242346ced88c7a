package store_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// disk is a local backend whose writes can be held up or made to fail.
type disk struct {
	backend.Writer
	beforeAppend         func()
	appends              int
	journalErr, stateErr error
}

func (d *disk) Append(ctx context.Context, record []byte) error {
	if d.appends++; d.beforeAppend != nil {
		d.beforeAppend()
	}
	if d.journalErr != nil {
		_ = d.Writer.Append(ctx, record[:len(record)/2])
		return d.journalErr
	}
	return d.Writer.Append(ctx, record)
}

func (d *disk) WriteState(ctx context.Context, write func(io.Writer) error) error {
	return d.Writer.WriteState(ctx, func(to io.Writer) error { return errors.Join(write(to), d.stateErr) })
}

func open(t testing.TB, dir string) (*store.Store, *disk) {
	t.Helper()
	d := &disk{}
	wrap := func(w backend.Writer) backend.Writer { d.Writer = w; return d }
	opened, err := store.Open(statetest.Intercepted{Backend: localfile.Backend{}, Wrap: wrap}, store.Options{Dir: dir})
	require.NoError(t, err)
	return opened, d
}

func lock(t testing.TB, s *store.Store) *store.Session {
	t.Helper()
	session, err := s.Lock(t.Context(), store.LockRequest{})
	require.NoError(t, err)
	return session
}

func read(t testing.TB, s *store.Store) *state.State {
	t.Helper()
	current, err := s.Read(t.Context())
	require.NoError(t, err)
	return current
}

func put(name string) state.Change { return state.Put(statetest.Addr(name), statetest.Object(name)) }

func TestWaitingCallersShareOneWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, d := open(t, t.TempDir())
		session, gate, returned := lock(t, s), make(chan struct{}), make(chan struct{}, 50)
		d.beforeAppend = func() { <-gate }
		var callers sync.WaitGroup
		for i := range cap(returned) {
			callers.Go(func() {
				assert.NoError(t, session.Record(put(fmt.Sprint("r", i))))
				returned <- struct{}{}
			})
		}
		synctest.Wait()
		assert.Empty(t, returned)
		gate <- struct{}{}
		synctest.Wait()
		assert.Len(t, returned, len(read(t, s).Objects), "nobody returns before their change is stored")
		close(gate)
		callers.Wait()
		assert.LessOrEqual(t, d.appends, 2)
		assert.Len(t, read(t, s).Objects, cap(returned))
		require.NoError(t, session.Close())
	})
}

func TestOnlyABusyRunWaitsToShareAWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, d := open(t, t.TempDir())
		session, start := lock(t, s), time.Now()
		var busy atomic.Bool
		busy.Store(true)
		session.Pace(busy.Load)
		require.NoError(t, session.Record(put("first")))
		assert.Zero(t, time.Since(start), "a write after a pause does not wait")

		var callers sync.WaitGroup
		recordMany := func(prefix string) {
			for i := range 5 {
				callers.Go(func() { assert.NoError(t, session.Record(put(fmt.Sprint(prefix, i)))) })
				synctest.Wait()
			}
		}
		recordMany("a")
		assert.Equal(t, 1, d.appends)
		busy.Store(false)
		require.NoError(t, session.Record(put("urgent")))
		callers.Wait()
		assert.Equal(t, 2, d.appends, "a caller that holds up the run writes for all")
		assert.Zero(t, time.Since(start))

		busy.Store(true)
		recordMany("b")
		callers.Wait()
		assert.Equal(t, 3, d.appends, "without such a caller, they still write")
		assert.Equal(t, 4*time.Millisecond, time.Since(start))
		assert.Len(t, read(t, s).Objects, 12)
		require.NoError(t, session.Close())
	})
}

func TestStagedChangesPrecedeTheNextIntent(t *testing.T) {
	s, d := open(t, t.TempDir())
	session := lock(t, s)
	session.Stage(put("staged"))
	assert.Zero(t, d.appends)
	_, err := session.Begin(statetest.Creation("open"))
	require.NoError(t, err)
	assert.Equal(t, []string{"staged"}, statetest.Names(read(t, s)))
	require.NoError(t, session.Close())
	assert.Equal(t, []state.Operation{statetest.Creation("open")}, read(t, s).Interrupted)
	assert.Error(t, session.Record(put("late")))
}

func TestFullDiskStopsWorkAndKeepsResults(t *testing.T) {
	dir := t.TempDir()
	earlier := filepath.Join(dir, "errored.tfstate")
	s, d := open(t, dir)
	session := lock(t, s)
	require.NoError(t, os.WriteFile(earlier, []byte("earlier"), 0o600))
	statetest.Create(t, session, "a")
	running, err := session.Begin(statetest.Creation("b"))
	require.NoError(t, err)

	d.journalErr, d.stateErr = syscall.ENOSPC, syscall.ENOSPC
	assert.ErrorIs(t, session.Commit(running, put("b")), syscall.ENOSPC)
	_, err = session.Begin(statetest.Creation("c"))
	assert.ErrorContains(t, err, "no new work starts")
	failure := session.Close()
	rescues, err := filepath.Glob(filepath.Join(dir, "errored-*.tfstate"))
	require.NoError(t, err)
	require.Len(t, rescues, 1)
	assert.ErrorContains(t, failure, fmt.Sprintf("state push %q", rescues[0]))
	kept, err := os.ReadFile(earlier)
	require.NoError(t, err)
	assert.Equal(t, "earlier", string(kept))

	_, err = s.Lock(t.Context(), store.LockRequest{})
	assert.ErrorContains(t, err, "cannot save the results of an interrupted run")
	assert.Equal(t, []state.Operation{statetest.Creation("b")}, read(t, s).Interrupted)

	d.journalErr, d.stateErr = nil, nil
	_, err = s.Lock(t.Context(), store.LockRequest{})
	assert.ErrorContains(t, err, earlier+" may hold results")
	require.NoError(t, os.Remove(earlier))
	require.NoError(t, lock(t, s).Close())
	assert.NoFileExists(t, rescues[0])
	assert.Equal(t, []string{"a", "b"}, statetest.Names(read(t, s)))
	assert.Empty(t, read(t, s).Interrupted)
}

func TestRunThatNeverStartedLeavesNoRescue(t *testing.T) {
	dir := t.TempDir()
	s, d := open(t, dir)
	session := lock(t, s)
	d.journalErr, d.stateErr = syscall.ENOSPC, syscall.ENOSPC
	_, err := session.Begin(statetest.Creation("a"))
	require.ErrorIs(t, err, syscall.ENOSPC)
	assert.ErrorContains(t, session.Close(), "nothing is lost")
	assert.NoFileExists(t, filepath.Join(dir, "errored.tfstate"))

	d.journalErr, d.stateErr = nil, nil
	session = lock(t, s)
	assert.Empty(t, session.State().Interrupted)
	require.NoError(t, session.Close())
}

func TestStateIsSavedWhenOnlyTheJournalFails(t *testing.T) {
	dir := t.TempDir()
	s, d := open(t, dir)
	session := lock(t, s)
	running, err := session.Begin(statetest.Creation("a"))
	require.NoError(t, err)
	d.journalErr = syscall.EIO
	assert.ErrorIs(t, session.Commit(running, put("a")), syscall.EIO)
	require.NoError(t, session.Close())
	assert.Equal(t, []string{"a"}, statetest.Names(read(t, s)))
	assert.NoFileExists(t, filepath.Join(dir, "terraform.tfstate.journal"))
}

func TestRescueGoesElsewhereIfTheDirectoryIsGone(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", elsewhere)
	t.Setenv("TMP", elsewhere)
	s, _ := open(t, dir)
	session := lock(t, s)
	statetest.Create(t, session, "a")
	require.NoError(t, os.RemoveAll(dir))
	assert.ErrorContains(t, session.Close(), filepath.Join(elsewhere, "errored.tfstate"))
	assert.FileExists(t, filepath.Join(elsewhere, "errored.tfstate"))
}

func TestReadersSeeEveryFinishedRun(t *testing.T) {
	dir := t.TempDir()
	writing, _ := open(t, dir)
	reading, _ := open(t, dir)
	var finished atomic.Int64
	var readers sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer readers.Wait()
	defer stop()
	readers.Go(func() {
		for ctx.Err() == nil {
			atLeast := int(finished.Load())
			if current, err := reading.Read(context.Background()); assert.NoError(t, err) {
				assert.GreaterOrEqual(t, len(current.Objects), atLeast)
			}
		}
	})
	for i := range 30 {
		session := lock(t, writing)
		require.NoError(t, session.Record(put(fmt.Sprint("r", i))))
		finished.Add(1)
		require.NoError(t, session.Close())
	}
}

func TestWorkspaceNames(t *testing.T) {
	for _, name := range []string{"..", "../x", "a/b", `a\b`, ".hidden", "two words", "a'b", "line\n", strings.Repeat("a", 129)} {
		_, err := store.Open(nil, store.Options{Workspace: name})
		assert.ErrorContains(t, err, "cannot name a workspace", name)
	}
}
