package atomicfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWriteKeepsALink(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, Write("real", []byte("old"), 0o600))
	require.NoError(t, os.Symlink("real", "link"))
	require.NoError(t, Write("link", []byte("new"), 0o600))
	content, err := os.ReadFile("real")
	require.NoError(t, err)
	require.Equal(t, "new", string(content))
}

func TestAFailedBatchLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, Write("kept", []byte("old"), 0o600))
	var batch Batch
	require.NoError(t, batch.Add("kept", []byte("new"), 0o600))
	require.NoError(t, batch.MakeDir(filepath.Join("a", "b")))
	require.NoError(t, batch.Add(filepath.Join("a", "b", "c"), nil, 0o600))
	require.Error(t, batch.Add(filepath.Join("missing", "d"), nil, 0o600))
	batch.Discard()

	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	require.Len(t, entries, 1)
	content, err := os.ReadFile("kept")
	require.NoError(t, err)
	require.Equal(t, "old", string(content))
}
