//go:build unix

package tf_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime"
)

func provisioned(t *testing.T, arguments string) (*runtime.Stack, string) {
	dir := t.TempDir()
	write(t, dir, "main.tf", "resource \"terraform_data\" \"a\" {\n  provisioner \"local-exec\" {\n"+arguments+"\n}\n}\n"+
		`resource "terraform_data" "b" { input = terraform_data.a.id }`)
	stack, err := runtime.New(includeHere, runtime.Options{Dir: dir})
	require.NoError(t, err)
	return stack, dir
}

func assertTainted(t *testing.T, stack *runtime.Stack) {
	t.Helper()
	p, err := stack.Plan(t.Context())
	require.NoError(t, err)
	actions := map[string]runtime.Action{}
	for _, change := range p.Changes() {
		actions[change.Address] = change.Action
	}
	assert.Equal(t, map[string]runtime.Action{"terraform_data.a": runtime.DeleteThenCreate, "terraform_data.b": runtime.Create}, actions)
}

func TestAFailedCommandTaintsItsObject(t *testing.T) {
	stack, dir := provisioned(t, `command = "echo no luck; test -e ready"`)
	_, err := stack.Apply(t.Context())
	require.ErrorContains(t, err, "main.tf:2: terraform_data.a: local-exec failed: exit status 1")
	require.ErrorContains(t, err, "no luck")
	assertTainted(t, stack)

	write(t, dir, "ready", "")
	_, err = stack.Apply(t.Context())
	require.NoError(t, err)
	p, err := stack.Plan(t.Context())
	require.NoError(t, err)
	assert.True(t, p.Empty())
}

func TestAFailedCommandAtDestroyKeepsItsObject(t *testing.T) {
	stack, _ := provisioned(t, "when = destroy\ncommand = \"false\"")
	_, err := stack.Apply(t.Context())
	require.NoError(t, err)
	_, err = stack.Destroy(t.Context())
	require.ErrorContains(t, err, "The object was not deleted")
	left, err := stack.Resources(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"terraform_data.a"}, left)
}

func TestACommandWithASecretShowsNothing(t *testing.T) {
	stack, _ := provisioned(t, "command = \"echo $KEY | tr a-z A-Z; false\"\nenvironment = { KEY = sensitive(\"hunter2\") }")
	_, err := stack.Apply(t.Context())
	require.ErrorContains(t, err, "local-exec failed")
	assert.NotContains(t, err.Error(), "HUNTER2")
}

func TestAnInterruptEndsAllThatACommandStarted(t *testing.T) {
	stack, dir := provisioned(t, `command = "sleep 600 > pipe & wait"`)
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := stack.Apply(ctx)
		ended <- err
	}()
	// The pipe opens when the child has started, and ends when that is gone.
	pipe, err := os.Open(filepath.Join(dir, "pipe"))
	require.NoError(t, err)
	defer pipe.Close()
	interrupt()
	_, err = io.ReadAll(pipe)
	require.NoError(t, err)
	require.Error(t, <-ended)
	assertTainted(t, stack)
}
