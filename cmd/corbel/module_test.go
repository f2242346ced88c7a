//go:build acceptance

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// shell runs commands in one directory and environment.
type shell struct {
	t   testing.TB
	dir string
	env []string
}

// offline is a shell in which Go has its caches and no network, and Corbel has the lab's providers.
func offline(t testing.TB) shell {
	sh := shell{t, t.TempDir(), os.Environ()}
	env := append(lab.Environ(t), "GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false")
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "CGO_ENABLED"} {
		env = append(env, name+"="+sh.run("go", "env", name))
	}
	sh.env = env
	return sh
}

func (sh shell) with(env ...string) shell {
	return shell{sh.t, sh.dir, append(sh.env[:len(sh.env):len(sh.env)], env...)}
}

func (sh shell) in(dir string) shell { return shell{sh.t, sh.path(dir), sh.env} }

func (sh shell) path(name string) string { return filepath.Join(sh.dir, name) }

// run returns the standard output of a command that must succeed.
func (sh shell) run(program string, args ...string) string {
	sh.t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(sh.t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = sh.dir, sh.env, &stderr
	output, err := cmd.Output()
	require.NoError(sh.t, err, "%s\n%s%s", cmd, output, &stderr)
	return strings.TrimSpace(string(output))
}

func (sh shell) read(name string) string {
	sh.t.Helper()
	content, err := os.ReadFile(sh.path(name))
	require.NoError(sh.t, err)
	return string(content)
}

// userModule is a module outside the checkout that holds a program from testdata, with the bindings
// that each list of arguments to corbel gen makes. It returns the program's executable too.
func userModule(t *testing.T, program string, bindings ...[]string) (shell, string) {
	corbel, sh := lab.Build(t, "./cmd/corbel"), offline(t)
	sh.run(corbel, "new", "shop")
	sh = sh.in("shop")
	require.NoError(t, os.Remove(sh.path("main.go")))
	require.NoError(t, os.CopyFS(sh.dir, os.DirFS(filepath.Join("testdata", program))))
	for _, args := range bindings {
		sh.run(corbel, append([]string{"gen"}, args...)...)
	}
	sh.run("go", "build", "-ldflags=-s -w", ".")
	return sh, sh.path("shop")
}
