//go:build unix

package localfile_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
	"github.com/corbel-iac/corbel/runtime/internal/state/journal"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

func open(t *testing.T, b localfile.Backend, dir string) *store.Store {
	t.Helper()
	opened, err := store.Open(b, store.Options{Dir: dir})
	require.NoError(t, err)
	return opened
}

func begin(t *testing.T, s *store.Store, name string) *store.Session {
	t.Helper()
	session, err := s.Lock(t.Context(), store.LockRequest{})
	require.NoError(t, err)
	statetest.Create(t, session, name)
	return session
}

func modes(t *testing.T, dir string) map[string]fs.FileMode {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	found := map[string]fs.FileMode{}
	for _, entry := range entries {
		info, err := entry.Info()
		require.NoError(t, err)
		found[entry.Name()] = info.Mode()
	}
	return found
}

func TestFilesArePrivate(t *testing.T) {
	dir := t.TempDir()
	s := open(t, localfile.Backend{Path: "new/prod.json"}, dir)
	session := begin(t, s, "a")
	dir = filepath.Join(dir, "new")
	assert.Equal(t, map[string]fs.FileMode{"prod.json": 0o600, "prod.json.journal": 0o600, ".prod.json.lock.info": 0o600}, modes(t, dir))
	require.NoError(t, session.Close())
	require.NoError(t, os.Chmod(filepath.Join(dir, "prod.json"), 0o644))
	require.NoError(t, begin(t, s, "b").Close())
	assert.Equal(t, map[string]fs.FileMode{"prod.json": 0o600, "prod.json.backup": 0o600}, modes(t, dir))
}

func TestLinkStaysALink(t *testing.T) {
	dir, shared := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(filepath.Join("..", filepath.Base(shared), "terraform.tfstate"), filepath.Join(dir, "terraform.tfstate")))
	linked, direct := open(t, localfile.Backend{}, dir), open(t, localfile.Backend{}, shared)
	require.NoError(t, begin(t, linked, "a").Close())
	session := begin(t, linked, "b")
	_, err := direct.Lock(t.Context(), store.LockRequest{})
	assert.ErrorContains(t, err, "locked by")
	require.NoError(t, session.Close())
	current, err := direct.Read(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "b"}, statetest.Names(current))
	assert.Equal(t, fs.ModeSymlink, modes(t, dir)["terraform.tfstate"].Type())
}

func TestUnusableFilesAreRefused(t *testing.T) {
	sparse := func(suffix string, size int64) func(string) error {
		return func(path string) error {
			return errors.Join(os.WriteFile(path+suffix, nil, 0o600), os.Truncate(path+suffix, size))
		}
	}
	for cause, prepare := range map[string]func(path string) error{
		"not a regular file":          func(path string) error { return syscall.Mkfifo(path, 0o600) },
		statefile.ErrTooLarge.Error(): sparse("", statefile.MaxSize+1),
		journal.ErrTooLarge.Error():   sparse(".journal", journal.MaxSize+1),
	} {
		dir := t.TempDir()
		require.NoError(t, prepare(filepath.Join(dir, "terraform.tfstate")))
		before, s := modes(t, dir), open(t, localfile.Backend{}, dir)
		_, err := s.Read(t.Context())
		assert.ErrorContains(t, err, cause)
		_, err = s.Lock(t.Context(), store.LockRequest{})
		assert.ErrorContains(t, err, cause)
		assert.Equal(t, before, modes(t, dir), cause)
	}
}

func TestForceUnlockClearsWhatADeadHolderLeft(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".terraform.tfstate.lock.info"), []byte(`{"ID": "dead"}`), 0o600))
	require.NoError(t, open(t, localfile.Backend{}, dir).ForceUnlock(t.Context(), "dead"))
	assert.Empty(t, modes(t, dir))
}
