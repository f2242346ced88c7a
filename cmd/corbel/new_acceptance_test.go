//go:build acceptance

package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

const corbelModule = "github.com/corbel-iac/corbel"

// assertNewModuleRuns follows the steps that corbel new prints, with no provider to be had.
func assertNewModuleRuns(sh shell, corbel string) shell {
	t := sh.t
	sh = sh.with("CORBEL_PLUGIN_DIR=" + t.TempDir())
	sh.run(corbel, "new", "my shop")
	sh = sh.in("my shop")
	assert.Contains(t, sh.run("go", "test", "-v"), "--- PASS")
	sh.run("go", "run", ".", "apply", "--auto-approve")
	sum := sha256.Sum256([]byte("Hello from Corbel.\n"))
	assert.Equal(t, fmt.Sprintf("%x  hello.txt\n", sum), sh.read("out/SHA256SUMS"))
	return sh
}

func TestAcceptanceNewFromACheckout(t *testing.T) {
	t.Parallel()
	sh := assertNewModuleRuns(offline(t), lab.Build(t, "./cmd/corbel"))
	assert.Equal(t, lab.Repository(t), sh.run("go", "list", "-m", "-f", "{{.Dir}}", corbelModule))
	sh.run("go", "tool", "corbel", "gen", "terraform.io/builtin/terraform", "--out", "gen/terraform")
	sh.run("go", "vet", "./...")
}

func TestAcceptanceNewFromAGitURL(t *testing.T) {
	t.Parallel()
	sh := offline(t)
	version, fetched := fetchFromGit(sh)
	modules := sh.run("go", "env", "GOMODCACHE")
	t.Cleanup(func() { forgetVersion(t, modules, version) })

	// The usual module cache keeps the libraries from being compiled again.
	proxies := fmt.Sprintf("GOPROXY=file://%s/cache/download,file://%s/cache/download", fetched, modules)
	sh.with(proxies, "GOSUMDB=off", "GOBIN="+sh.path("bin")).run("go", "install", "-modcacherw", corbelModule+"/cmd/corbel@"+version)

	// Those settings are gone now, so the module works only if its go.sum is complete.
	sh = assertNewModuleRuns(sh, sh.path("bin/corbel"))
	assert.Equal(t, corbelModule+" "+version, sh.run("go", "list", "-m", corbelModule))
}

// fetchFromGit commits the checkout's files to a new repository, and has the go command
// fetch them from there as it would from a private host, into a module cache of their own.
func fetchFromGit(sh shell) (version, moduleCache string) {
	repository, moduleCache := sh.path("corbel.git"), sh.path("modules")
	sh.run("git", "init", "--quiet", "--bare", repository)
	git := sh.with("GIT_DIR="+repository, "GIT_WORK_TREE="+lab.Repository(sh.t))
	git.run("git", "add", "--all")
	git.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message=Snapshot")
	version = "v0.0.0-test.g" + git.run("git", "rev-parse", "--short=12", "HEAD")
	git.run("git", "tag", version)

	sh.run("git", "config", "--global", "url.file://"+repository+".insteadOf", "https://"+corbelModule)
	sh.with("GIT_ALLOW_PROTOCOL=file", "GOPRIVATE="+corbelModule, "GOMODCACHE="+moduleCache, "GOFLAGS=-modcacherw").
		run("go", "mod", "download", corbelModule+"@"+version)
	return version, moduleCache
}

// forgetVersion takes the test's own release out of the module cache.
func forgetVersion(t *testing.T, moduleCache, version string) {
	downloads, err := filepath.Glob(filepath.Join(moduleCache, "cache/download", corbelModule, "@v", version+".*"))
	require.NoError(t, err)
	for _, path := range append(downloads, filepath.Join(moduleCache, corbelModule+"@"+version)) {
		assert.NoError(t, os.RemoveAll(path))
	}
	list := filepath.Join(moduleCache, "cache/download", corbelModule, "@v", "list")
	if versions, err := os.ReadFile(list); err == nil {
		assert.NoError(t, os.WriteFile(list, bytes.ReplaceAll(versions, []byte(version+"\n"), nil), 0o644))
	}
}
