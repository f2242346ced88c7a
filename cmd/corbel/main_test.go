package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func corbel(t *testing.T, args ...string) (string, error) {
	var out strings.Builder
	err := run(t.Context(), args, console{&out, io.Discard})
	return out.String(), err
}

// generateArgs returns the arguments of corbel in the file's go:generate line, if it has one.
func generateArgs(t *testing.T, file string) []string {
	source, err := os.ReadFile(file)
	require.NoError(t, err)
	for line := range strings.Lines(string(source)) {
		if _, args, found := strings.Cut(line, "/corbel gen "); found && strings.HasPrefix(line, "//go:generate ") {
			return append([]string{"gen"}, strings.Fields(args)...)
		}
	}
	return nil
}

// assertUpToDate runs a go:generate line on a copy of its output, and expects no change.
func assertUpToDate(t *testing.T, file string) {
	args := generateArgs(t, file)
	t.Chdir(filepath.Dir(file))
	out := &args[slices.Index(args, "--out")+1]
	committed, scratch := *out, t.TempDir()
	require.NoError(t, os.CopyFS(scratch, os.DirFS(committed)))
	*out = scratch
	_, err := corbel(t, args...)
	require.NoError(t, err)

	want, got := generated(t, scratch), generated(t, committed)
	require.NotEmpty(t, want)
	assert.Len(t, got, len(want), "run go generate on %s", file)
	for name := range want {
		assert.Equal(t, want[name], got[name], "run go generate on %s", file)
	}
}

func generated(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, "_gen.go") {
			content, err := os.ReadFile(filepath.Join(dir, name))
			require.NoError(t, err)
			files[name] = string(content)
		}
	}
	return files
}

func TestBuiltInBindingsAreUpToDate(t *testing.T) {
	assertUpToDate(t, "../../providers/terraform/generate.go")
}

func TestCommandsSayWhatTheyDid(t *testing.T) {
	t.Chdir(t.TempDir())
	out, err := corbel(t, "new", "Ann's shop", "--module", "example.com/ann")
	require.NoError(t, err)
	assert.Contains(t, out, "Made module example.com/ann, which uses the checkout")
	assert.Contains(t, out, `cd 'Ann'\''s shop'`)

	out, err = corbel(t, "gen", "terraform.io/builtin/terraform", "--out", "tf")
	require.NoError(t, err)
	assert.Equal(t, "Wrote package tf in tf: 1 resource and 1 data source of terraform.io/builtin/terraform.\n", out)
	_, err = corbel(t, "gen", "tf", "--out", "other")
	assert.ErrorContains(t, err, "write ./tf")
	out, err = corbel(t, "gen", "terraform.io/builtin/terraform", "--out", "tf", "--only", "terraform_data")
	require.NoError(t, err)
	assert.Contains(t, out, "0 data sources of terraform.io/builtin/terraform.\nRemoved 1 file of an earlier run.\n")
}

func TestNewBesideAStackPointsToAdoption(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("terraform.tfstate", []byte("{}"), 0o600))
	out, err := corbel(t, "new", ".")
	require.NoError(t, err)
	assert.Contains(t, out, "terraform.tfstate shows that a stack lives here")
	assert.Contains(t, out, "corbel convert . --out ../")
	assert.NotContains(t, out, "apply")
}

func TestMisuseSaysWhatToDo(t *testing.T) {
	t.Chdir(t.TempDir())
	for want, args := range map[string][]string{
		"go run . --help":           {"apply"},
		"--out=DIR":                 {"gen", "hashicorp/aws"},
		"--out is empty":            {"gen", "hashicorp/aws", "--out", ""},
		"must be another directory": {"gen", ".", "--out", "./"},
		"--provider goes only with": {"gen", "hashicorp/aws", "--out", "aws", "--provider", "a/b"},
		"write . for the current":   {"new", ""},
		"is not a checkout":         {"new", "shop", "--checkout", "."},
	} {
		_, err := corbel(t, args...)
		assert.ErrorContains(t, err, want)
	}
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, left)
}
