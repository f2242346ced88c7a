package store_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

func openUnder(t *testing.T, dir string, names ...string) (*store.Store, *disk) {
	t.Helper()
	d := &disk{}
	wrap := func(w backend.Writer) backend.Writer { d.Writer = w; return d }
	opened, err := store.Open(statetest.Intercepted{Backend: localfile.Backend{}, Wrap: wrap},
		store.Options{Dir: dir, DataDir: ".terraform", Keys: statetest.Keys(t, names...)})
	require.NoError(t, err)
	return opened, d
}

func assertNothingPlain(t *testing.T, dir string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*tfstate*"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.NotContains(t, string(content), "terraform_data", file)
	}
}

func TestARescueFileIsEncryptedAndNeverPassedOver(t *testing.T) {
	dir, temporary := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	s, d := openUnder(t, dir, "old")
	session := lock(t, s)
	intent, err := session.Begin(statetest.Creation("a"))
	require.NoError(t, err)
	d.journalErr, d.stateErr = syscall.ENOSPC, syscall.ENOSPC
	require.Error(t, session.Commit(intent, put("a")))
	require.ErrorContains(t, session.Close(), "errored.tfstate")
	assertNothingPlain(t, dir)

	// The state gets a new key while the file is out of sight.
	rescue, hidden, elsewhere := filepath.Join(dir, "errored.tfstate"), filepath.Join(temporary, "hidden"), filepath.Join(temporary, "errored.tfstate")
	require.NoError(t, os.Rename(rescue, hidden))
	rotating, _ := openUnder(t, dir, "new", "old")
	require.NoError(t, lock(t, rotating).Close())
	require.NoError(t, os.Rename(hidden, elsewhere))
	rotated, _ := openUnder(t, dir, "new")
	_, err = rotated.Lock(t.Context(), store.LockRequest{})
	require.ErrorContains(t, err, elsewhere+" may hold results")

	require.NoError(t, os.Rename(elsewhere, rescue))
	require.NoError(t, lock(t, rotating).Close())
	assert.Equal(t, []string{"a"}, statetest.Names(read(t, rotated)))

	require.NoError(t, os.WriteFile(rescue, statetest.Encode(t, read(t, rotated)), 0o600))
	_, err = rotated.Lock(t.Context(), store.LockRequest{})
	assert.ErrorContains(t, err, "is not encrypted")
}

func TestAForcedPushLeavesNoPlainBackup(t *testing.T) {
	dir := t.TempDir()
	plain, _ := open(t, dir)
	session := lock(t, plain)
	statetest.Create(t, session, "a")
	require.NoError(t, session.Close())
	file := statetest.Encode(t, read(t, plain))

	s, _ := openUnder(t, dir, "main")
	require.ErrorContains(t, s.Push(t.Context(), file, false, store.LockRequest{}), "is not encrypted")
	require.NoError(t, s.Push(t.Context(), file, true, store.LockRequest{}))
	assert.Equal(t, []string{"a"}, statetest.Names(read(t, s)))
	assertNothingPlain(t, dir)
}

func TestALocalStateIsMissedWhateverItsKey(t *testing.T) {
	for name, want := range map[string]string{statetest.Plain: "tracks objects (1)", "main": "tracks objects (1)", "other": "cannot tell whether"} {
		dir := t.TempDir()
		s, _ := openUnder(t, dir, name)
		session := lock(t, s)
		statetest.Create(t, session, "a")
		require.NoError(t, session.Close())

		moved, err := store.Open(localfile.Backend{Path: "moved"}, store.Options{Dir: dir, DataDir: "fresh", Keys: statetest.Keys(t, "main")})
		require.NoError(t, err)
		_, err = moved.Read(t.Context())
		assert.ErrorContains(t, err, want)
	}
}
