//go:build unix

package localfile

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

func TestAChildThatIsStartingDoesNotKeepTheLock(t *testing.T) {
	place := backend.Place{Dir: t.TempDir(), Workspace: backend.DefaultWorkspace}
	require.NoError(t, os.WriteFile(filepath.Join(place.Dir, "terraform.tfstate"), []byte("{}"), 0o600))
	first, err := Backend{}.Lock(t.Context(), place, backend.LockInfo{})
	require.NoError(t, err)
	// A child has such a copy from its fork until its exec.
	inherited, err := syscall.Dup(int(first.(*writer).file.Fd()))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, syscall.Close(inherited)) })
	require.NoError(t, first.Close())

	second, err := Backend{}.Lock(t.Context(), place, backend.LockInfo{})
	require.NoError(t, err)
	require.NoError(t, second.Close())
}
