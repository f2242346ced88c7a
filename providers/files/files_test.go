package files_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime"
)

// Each run creates one object and deletes another at the same path.
func TestFileOutlivesRenamingAndReplacement(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "notes")
	named := func(name string) *runtime.Stack {
		stack, err := runtime.New(func(s *infra.Scope) {
			infra.Add(s, name, files.File{Path: infra.Str("notes"), Content: infra.Str("abc")}, infra.CreateBeforeDestroy())
		}, runtime.Options{Dir: dir})
		require.NoError(t, err)
		return stack
	}
	require.NoError(t, os.WriteFile(path, []byte("abc"), 0o600))
	require.NoError(t, named("old").Import(t.Context(), "files_file.old", "notes"))

	for _, options := range [][]runtime.Option{nil, {runtime.Replace("files_file.new")}} {
		result, err := named("new").Apply(t.Context(), options...)
		require.NoError(t, err)
		require.Equal(t, []int{1, 1}, []int{result.Added, result.Destroyed})
		require.FileExists(t, path)
	}

	_, err := named("new").Destroy(t.Context())
	require.NoError(t, err)
	require.NoFileExists(t, path)
}
