package runtime_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/runtime/backend/local"
)

func storedAt(path string) func(*infra.Scope) {
	return func(s *infra.Scope) {
		infra.StoreState(s, local.New(local.Config{Path: path}))
		inMemory(s)
	}
}

func TestATestKeepsOffRealState(t *testing.T) {
	t.Parallel()
	dir, production := t.TempDir(), filepath.Join(t.TempDir(), "production.tfstate")
	_, err := newStack(t, storedAt(production), runtime.Options{Dir: t.TempDir(), AllowRealState: true}).Apply(t.Context())
	require.NoError(t, err)
	before, err := os.ReadFile(production)
	require.NoError(t, err)

	relative, err := filepath.Rel(dir, production)
	require.NoError(t, err)
	require.NoError(t, os.Symlink(filepath.Dir(production), filepath.Join(dir, "link")))
	for _, path := range []string{production, relative, "link/production.tfstate"} {
		stack := newStack(t, storedAt(path), runtime.Options{Dir: dir})
		require.NoError(t, stack.Validate(t.Context()))
		_, err = stack.Destroy(t.Context())
		assert.ErrorContains(t, err, "outside Options.Dir", path)
	}
	_, err = newStack(t, inMemory, runtime.Options{}).Plan(t.Context())
	assert.ErrorContains(t, err, "its own package's directory")

	_, err = newStack(t, storedAt(production), runtime.Options{Dir: dir, Backend: local.New(local.Config{})}).Apply(t.Context())
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(dir, "terraform.tfstate"))
	after, err := os.ReadFile(production)
	require.NoError(t, err)
	assert.Equal(t, string(before), string(after))
}

func TestChangingTheBackend(t *testing.T) {
	t.Parallel()
	options := runtime.Options{Dir: t.TempDir()}
	_, err := newStack(t, storedAt("first"), options).Apply(t.Context())
	require.NoError(t, err)
	second, third := newStack(t, storedAt("second"), options), newStack(t, storedAt("third"), options)
	_, err = second.Apply(t.Context())
	require.ErrorContains(t, err, "the backend has changed")
	require.NoError(t, second.MigrateState(t.Context()))
	resources, err := second.Resources(t.Context())
	require.NoError(t, err)
	assert.Len(t, resources, 1)

	require.NoError(t, third.Reconfigure(t.Context()))
	resources, err = third.Resources(t.Context())
	require.NoError(t, err)
	assert.Empty(t, resources)
}
