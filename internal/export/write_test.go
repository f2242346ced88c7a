package export

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2/hclparse"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
)

func exportOf(body string, files ...string) *Result {
	r := &Result{Files: map[string]string{}}
	for _, file := range files {
		r.Files[file] = assemble(header(file), []string{body})
	}
	return r
}

func put(t *testing.T, dir, file, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600))
}

// contents returns the text of each file below dir, and "" for each directory.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(filepath.Join(dir, path)); path != "." {
			found[path] = string(text)
		}
		return err
	}))
	return found
}

func TestWriteDirRemovesOnlyItsOwnStaleFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "out")
	first := exportOf("# one", "main.tf", "outputs.tf", "modules/a/main.tf", "modules/a/modules/b/main.tf", "modules/c/main.tf")
	require.NoError(t, first.WriteDir(dir))
	theirs := map[string]string{
		"providers.tf":         "# written by hand",
		"modules/c/notes.txt":  "mine",
		"modules/copy/main.tf": first.Files["modules/a/main.tf"],
	}
	for file, text := range theirs {
		put(t, dir, file, text)
	}

	second := exportOf("# two", "main.tf")
	require.NoError(t, second.WriteDir(dir))

	theirs["main.tf"], theirs["modules"], theirs["modules/c"], theirs["modules/copy"] = second.Files["main.tf"], "", "", ""
	assert.Equal(t, theirs, contents(t, dir))
}

func TestWriteDirKnowsItsFilesAfterAnEditorSavedThem(t *testing.T) {
	dir := t.TempDir()
	for file, text := range exportOf("# one", "main.tf", "outputs.tf").Files {
		put(t, dir, file, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
	}
	second := exportOf("# two", "main.tf")
	require.NoError(t, second.WriteDir(dir))
	assert.Equal(t, second.Files, contents(t, dir))
}

func TestWriteDirChangesNothingWhenSomethingIsInTheWay(t *testing.T) {
	for obstacle, message := range map[string]string{
		"versions.tf":        "versions.tf was not written by Corbel",
		"versions.tf/inside": "versions.tf was not written by Corbel",
		"modules":            "cannot export to",
	} {
		dir := t.TempDir()
		require.NoError(t, exportOf("# one", "main.tf", "outputs.tf").WriteDir(dir))
		put(t, dir, obstacle, "mine")
		before := contents(t, dir)

		err := exportOf("# two", "main.tf", "modules/a/main.tf", "versions.tf").WriteDir(dir)

		require.ErrorContains(t, err, message)
		assert.Equal(t, before, contents(t, dir), obstacle)
	}
}

func TestWriteDirLeavesUnchangedFilesAlone(t *testing.T) {
	dir, r, past := t.TempDir(), exportOf("# one", "main.tf"), time.Unix(1e9, 0)
	require.NoError(t, r.WriteDir(dir))
	require.NoError(t, os.Chtimes(filepath.Join(dir, "main.tf"), past, past))
	require.NoError(t, r.WriteDir(dir))
	info, err := os.Stat(filepath.Join(dir, "main.tf"))
	require.NoError(t, err)
	assert.True(t, past.Equal(info.ModTime()))
}

func TestSecretsReadBackFromAPrivateFile(t *testing.T) {
	r := &Result{Secrets: map[string]cty.Value{
		"text": cty.StringVal("${a} %{b} \"\\\n<é>\n"), "number": cty.MustParseNumberVal("12345678901234567890.5"), "flag": cty.True,
	}}
	for _, name := range []string{"secrets.tfvars", "secrets.tfvars.json"} {
		dir, parser := t.TempDir(), hclparse.NewParser()
		path, parse := filepath.Join(dir, name), parser.ParseHCLFile
		if strings.HasSuffix(name, ".json") {
			parse = parser.ParseJSONFile
		}
		put(t, dir, name, "")
		require.NoError(t, os.Chmod(path, 0o644))
		require.NoError(t, (&Result{}).WriteSecrets(path))
		require.NoError(t, r.WriteSecrets(path))

		info, err := os.Stat(path)
		require.NoError(t, err)
		if runtime.GOOS != "windows" {
			assert.Equal(t, fs.FileMode(0o600), info.Mode())
		}
		file, problems := parse(path)
		require.Empty(t, problems)
		attributes, problems := file.Body.JustAttributes()
		require.Empty(t, problems)
		require.Len(t, attributes, len(r.Secrets))
		for name, want := range r.Secrets {
			got, _ := attributes[name].Expr.Value(nil)
			assert.True(t, want.RawEquals(got), "%s is %#v", name, got)
		}
	}
}

func TestSecretsNeverReplaceAnotherFile(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "terraform.tfvars", `region = "eu-central-1"`)
	before := contents(t, dir)
	require.ErrorContains(t, (&Result{}).WriteSecrets(filepath.Join(dir, "terraform.tfvars")), "not written by Corbel")
	assert.Equal(t, before, contents(t, dir))
}
