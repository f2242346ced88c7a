package localfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

func TestContract(t *testing.T) { statetest.Contract(t, fresh) }

func fresh(t *testing.T) statetest.Subject {
	dir := t.TempDir()
	path := filepath.Join(dir, "terraform.tfstate")
	return statetest.Subject{
		Backend: localfile.Backend{}, Dir: dir,
		Overwrite: func(content []byte) { require.NoError(t, os.WriteFile(path, content, 0o600)) },
		Remove:    func() { require.NoError(t, os.Remove(path)) },
		Backup:    func(tag string) []byte { return read(t, backend.BackupName(path, tag)) },
		// As when an editor saves the file.
		Revoke: func() {
			require.NoError(t, os.WriteFile(path+"~", read(t, path), 0o600))
			require.NoError(t, os.Rename(path+"~", path))
		},
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}
