package scaffold

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"
)

const libraryMod = "module " + corbelModule + "\r\n\r\ngo 1.26.0\r\n\r\nrequire example.com/dep v1.2.3\r\n"

func library(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "a checkout")
	put(t, dir, "go.mod", libraryMod)
	put(t, dir, "go.sum", "example.com/dep v1.2.3 h1:dep=\n")
	return dir
}

func put(t *testing.T, dir, name, content string) {
	require.NoError(t, os.MkdirAll(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
}

func read(t *testing.T, dir, name string) string {
	content, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(content)
}

func TestModuleUsesTheCopyThatBuiltTheCommand(t *testing.T) {
	source := library(t)
	for _, c := range []struct {
		built    debug.Module
		mod, sum string
	}{
		{debug.Module{Path: corbelModule, Version: "(devel)"}, `corbel => "`, "example.com/dep"},
		{debug.Module{Path: corbelModule, Version: "v1.0.0+dirty"}, `corbel => "`, "example.com/dep"},
		{debug.Module{Path: corbelModule, Replace: &debug.Module{Path: "../corbel"}}, `corbel => "`, "example.com/dep"},
		{
			debug.Module{Path: corbelModule, Version: "v1.4.0", Sum: "h1:zip="},
			"corbel v1.4.0\n\nrequire", corbelModule + " v1.4.0 h1:zip=\n" + corbelModule + " v1.4.0/go.mod h1:",
		},
		{
			debug.Module{Path: corbelModule, Replace: &debug.Module{Path: "example.com/fork", Version: "v1.5.0", Sum: "h1:zip="}},
			"corbel => example.com/fork v1.5.0\n", "example.com/fork v1.5.0 h1:zip=\n",
		},
	} {
		corbel, err := locate(t.Context(), source, c.built)
		require.NoError(t, err)
		dir := t.TempDir()
		_, err = Write(dir, "", corbel)
		require.NoError(t, err)
		assert.Contains(t, read(t, dir, "go.mod"), c.mod)
		assert.Contains(t, read(t, dir, "go.mod"), "example.com/dep v1.2.3 // indirect")
		assert.Contains(t, read(t, dir, "go.sum"), c.sum)
	}
}

func TestLostSourceAsksForACheckout(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	t.Setenv("GONOPROXY", "none")
	for _, built := range []debug.Module{{}, {Path: "example.com/absent", Version: "v1.0.0", Sum: "h1:zip="}} {
		_, err := locate(t.Context(), t.TempDir(), built)
		assert.ErrorContains(t, err, "--checkout DIR")
	}
	_, err := Checkout(t.TempDir())
	assert.ErrorContains(t, err, "is not a checkout")
}

func TestModulePath(t *testing.T) {
	corbel := Corbel{Dir: library(t)}
	for name, want := range map[string]string{
		"shop": "shop", "My Shop!": "my-shop", "time": "time", "v1": "stack", "店": "stack", "nul.d": "nul-d",
	} {
		made, err := Write(filepath.Join(t.TempDir(), "deep", name), "", corbel)
		require.NoError(t, err)
		assert.Equal(t, "example.com/"+want, made.Path)
		assert.NoError(t, module.CheckPath(made.Path))
	}
	for _, bad := range []string{"my shop", "/shop", corbelModule} {
		dir := filepath.Join(t.TempDir(), "shop")
		_, err := Write(dir, bad, corbel)
		assert.ErrorContains(t, err, "such as example.com/shop")
		assert.NoDirExists(t, dir)
	}
}

func TestExistingFilesAreKept(t *testing.T) {
	corbel := Corbel{Dir: library(t)}
	for _, name := range []string{"go.mod", "go.sum", "main.go", "MAIN.GO", "other.go"} {
		dir := t.TempDir()
		put(t, dir, name, "precious")
		_, err := Write(dir, "", corbel)
		assert.ErrorContains(t, err, "already holds "+name)
		_, err = Write(filepath.Join(dir, name), "", corbel)
		assert.ErrorContains(t, err, "cannot hold a module")
		assert.Equal(t, "precious", read(t, dir, name))
	}

	dir := t.TempDir()
	put(t, dir, ".gitignore", "*.log")
	_, err := Write(dir, "", corbel)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)^\*\.log\n# State.*\n\*\.tfstate\n`, read(t, dir, ".gitignore"))
}

func TestNoProgramIsWrittenBesideAStack(t *testing.T) {
	corbel := Corbel{Dir: library(t)}
	for name, isStack := range map[string]bool{
		"main.tf": true, "MAIN.TF": true, "cdk.tf.json": true, "main.tofu": true, "terraform.tfstate": true, "prod.tfstate.backup": true,
		"terraform.tfstate.d": true, ".terraform": true, "terragrunt.hcl": true, "README.md": false, "font.ttf": false, ".terraform.lock.hcl": false,
	} {
		dir := t.TempDir()
		put(t, dir, name, "precious")
		made, err := Write(dir, "", corbel)
		require.NoError(t, err)
		assert.FileExists(t, filepath.Join(dir, "go.mod"))
		programs, err := filepath.Glob(filepath.Join(dir, "*.go"))
		require.NoError(t, err)
		assert.Equal(t, isStack, len(programs) == 0, name)
		assert.Equal(t, isStack, made.Stack == name, name)
	}
}

func TestFailureLeavesNoFiles(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, ".gitignore"), 0o755))
	_, err := Write(dir, "", Corbel{Dir: library(t)})
	require.ErrorContains(t, err, ".gitignore")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)
}
