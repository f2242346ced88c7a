package infra_test

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

// exportedArchive returns the one archive that the export of a program holds.
func exportedArchive(t *testing.T, dir string, declare func(*infra.Scope) infra.String) string {
	t.Helper()
	graph, err := synth.Synth(func(s *infra.Scope) { infra.Export(s, "path", declare(s)) }, synth.Dir(dir))
	require.NoError(t, err)
	export, err := hcl.Render(graph)
	require.NoError(t, err)
	out := t.TempDir()
	require.NoError(t, export.WriteDir(out))
	paths, err := filepath.Glob(filepath.Join(out, ".terraform", "archives", "*"))
	require.NoError(t, err)
	require.Len(t, paths, 1)
	require.Contains(t, export.Files()["outputs.tf"], filepath.Base(paths[0]))
	return paths[0]
}

func TestAnArchiveDependsOnNamesAndContentsAlone(t *testing.T) {
	code := fstest.MapFS{"main.py": {Data: []byte("print(1)\n")}, "lib/util.py": {Data: []byte("x = 1\n")}}
	checkout := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(checkout, "code"), fstest.MapFS{
		"main.py": {Data: code["main.py"].Data, Mode: 0o700, ModTime: time.Now()},
		"lib":     {Data: []byte("../shared"), Mode: fs.ModeSymlink},
		"empty":   {Mode: fs.ModeDir}, ".DS_Store": {}, "__pycache__/main.pyc": {}, "terraform.tfstate.backup": {}, "prod.tfvars": {},
	}))
	require.NoError(t, os.CopyFS(filepath.Join(checkout, "shared"), fstest.MapFS{"util.py": code["lib/util.py"]}))

	embedded := exportedArchive(t, "", func(s *infra.Scope) infra.String { return infra.ArchiveFS(s, code) })
	onDisk := exportedArchive(t, checkout, func(s *infra.Scope) infra.String { return infra.Archive(s, "code") })
	for _, path := range []string{embedded, onDisk} {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		// A change here would update every function that users have deployed.
		assert.Equal(t, "46b2d3f85eb78f45a44e3df61d58176f.zip 9961258c796846335e88f8d1b9d60072c55af1fa71904ad0efe2cc61a7dab4b5", fmt.Sprintf("%s %x", filepath.Base(path), sha256.Sum256(content)))
	}
	reader, err := zip.OpenReader(onDisk)
	require.NoError(t, err)
	util, err := fs.ReadFile(reader, "lib/util.py")
	require.NoError(t, err)
	assert.Equal(t, "x = 1\n", string(util))
	assert.Len(t, reader.File, 2)
	require.NoError(t, reader.Close())

	code["main.py"].Data = []byte("print(2)\n")
	edited := exportedArchive(t, "", func(s *infra.Scope) infra.String { return infra.ArchiveFS(s, code) })
	assert.NotEqual(t, filepath.Base(embedded), filepath.Base(edited))
}

func TestWhatCannotBeArchived(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"empty/.DS_Store": {}, "huge/blob": {}, "circle/self": {Data: []byte("."), Mode: fs.ModeSymlink},
	}))
	require.NoError(t, os.Truncate(filepath.Join(dir, "huge", "blob"), 257<<20))
	for name, want := range map[string]string{
		"absent": "no such file", "empty": "holds no files", "huge": "limit of 256 MiB", "circle": "symbolic links", "": "without a name",
	} {
		_, err := synth.Synth(func(s *infra.Scope) { infra.Archive(s, name) }, synth.Dir(dir))
		require.ErrorContains(t, err, want)
		assert.Regexp(t, `^archive_test.go:\d+: cannot archive `+name, err.Error())
	}
}
