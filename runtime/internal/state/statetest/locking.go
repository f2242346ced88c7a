package statetest

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

func lockNamesHolder(b bench) {
	assert.ErrorIs(b, b.ForceUnlock(b.Context(), "1"), backend.ErrNotLocked)
	session := b.lock()
	Create(b, session, "a")
	holder := b.holder()
	assert.Equal(b, "apply", holder.Operation)
	assert.Contains(b, holder.Who, "@")
	assert.NotEmpty(b, holder.ID)
	assert.WithinDuration(b, time.Now(), holder.Created, time.Hour)
	assert.ErrorContains(b, b.ForceUnlock(b.Context(), "1"), holder.ID)
	assert.Equal(b, []string{"a"}, Names(b.read()), "reading needs no lock")
	assert.Equal(b, holder.ID, b.holder().ID)
	require.NoError(b, session.Close())
	b.apply("b")
}

func lockIsWaitedFor(b bench) {
	session := b.lock()
	Create(b, session, "a")

	_, err := b.Lock(b.Context(), store.LockRequest{Timeout: 30 * time.Millisecond})
	assert.ErrorContains(b, err, "the state is locked by")

	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	_, err = b.Lock(ctx, store.LockRequest{Timeout: time.Hour, Waiting: func(store.LockInfo) { cancel() }})
	assert.ErrorIs(b, err, context.Canceled)

	next, err := b.Lock(b.Context(), store.LockRequest{Timeout: time.Minute, Waiting: func(store.LockInfo) {
		assert.NoError(b, session.Close())
	}})
	require.NoError(b, err)
	assert.Equal(b, []string{"a"}, Names(next.State()))
	require.NoError(b, next.Close())
}

// racingRuns names each object after the number that it found, so two runs that overlapped would make only one.
func racingRuns(b bench) {
	const runs = 8
	var racers errgroup.Group
	for range runs {
		racers.Go(func() error {
			if _, err := b.Read(b.Context()); err != nil {
				return err
			}
			session, err := b.Lock(b.Context(), store.LockRequest{Timeout: 2 * time.Minute})
			if err != nil {
				return err
			}
			name := "n" + strconv.Itoa(len(session.State().Objects))
			assert.NoError(b, session.Record(state.Put(Addr(name), Object(name))))
			return session.Close()
		})
	}
	require.NoError(b, racers.Wait())
	assert.Len(b, b.read().Objects, runs)
	assert.EqualValues(b, runs, b.read().Serial)
}

func lostLockCannotWrite(b bench) {
	b.apply("a")
	old := b.lock()
	Create(b, old, "b")
	intent, err := old.Begin(Creation("late"))
	require.NoError(b, err)
	if b.Revoke != nil {
		b.Revoke()
	} else {
		require.NoError(b, b.ForceUnlock(b.Context(), b.holder().ID))
	}

	successor := b.lock()
	Create(b, successor, "c")
	content, log := b.stored()
	assert.ErrorIs(b, old.Commit(intent, state.Put(Addr("late"), Object("late"))), backend.ErrLockLost)
	_, err = old.Begin(Creation("never"))
	assert.ErrorIs(b, err, backend.ErrLockLost)
	err = old.Close()
	assert.ErrorIs(b, err, backend.ErrLockLost)
	contentAfter, logAfter := b.stored()
	assert.Equal(b, string(content), string(contentAfter))
	assert.Equal(b, string(log), string(logAfter))
	assert.NotEmpty(b, b.holder().ID, "the successor keeps the lock")
	require.NoError(b, successor.Close())

	assert.Equal(b, []string{"a", "b", "c"}, Names(b.read()))
	assert.Equal(b, []state.Operation{Creation("late")}, b.read().Interrupted)
	rescued := b.rescued(err)
	assert.Contains(b, string(rescued), `"id": "late"`)
	assert.ErrorContains(b, b.push(rescued, false), "same serial", "the rescue must not silently undo the successor's work")
}

func changePastLockIsKept(b bench) {
	b.apply("a")
	theirs := b.read()
	theirs.Serial++
	theirs.Apply(state.Put(Addr("theirs"), Object("theirs")))

	session := b.lock()
	Create(b, session, "ours")
	b.Overwrite(Encode(b, theirs))
	err := session.Close()
	assert.ErrorIs(b, err, backend.ErrChanged)
	assert.NotContains(b, err.Error(), "recovers by itself")
	assert.Contains(b, string(b.rescued(err)), `"id": "ours"`)
	content, _ := b.stored()
	assert.Equal(b, string(Encode(b, theirs)), string(content))
}

// rescued returns the content of the file that err names.
func (b bench) rescued(err error) []byte {
	b.Helper()
	path := filepath.Join(b.Dir, "errored.tfstate")
	assert.ErrorContains(b, err, path)
	content, err := os.ReadFile(path)
	require.NoError(b, err)
	return content
}
