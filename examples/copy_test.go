package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The copies share one module, so that the test compiles little and links nothing.
func TestExamplesBuildOutsideTheCheckout(t *testing.T) {
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	module := t.TempDir()
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(checkout, name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(module, name), content, 0o600))
	}
	programs, err := filepath.Glob(filepath.Join("*", "main.go"))
	require.NoError(t, err)
	require.NotEmpty(t, programs)
	for _, program := range programs {
		example := filepath.Dir(program)
		require.NoError(t, os.CopyFS(filepath.Join(module, example), os.DirFS(example)))
	}

	const corbel = "github.com/corbel-iac/corbel"
	for _, args := range [][]string{
		{"mod", "edit", "-module=example.com/copies", "-require=" + corbel + "@v0.0.0", "-replace=" + corbel + "=" + checkout},
		{"build", "./..."},
		{"list", "-test", "-deps", "./..."},
	} {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		var stderr strings.Builder
		cmd.Dir, cmd.Env, cmd.Stderr = module, append(os.Environ(), "GOPROXY=off", "GOWORK=off", "GOFLAGS=-buildvcs=false"), &stderr
		require.NoError(t, cmd.Run(), "%s\n%s", cmd, &stderr)
	}
}
