package endtoend

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime"
)

// TestMain lets the test binary play an engine whose apply never ends.
func TestMain(m *testing.M) {
	dir := os.Getenv("APPLY_IN")
	if dir == "" {
		os.Exit(m.Run())
	}
	stack, err := runtime.New(amongBystanders("hang"), runtime.Options{Dir: dir})
	if err == nil {
		_, err = stack.Apply(context.Background())
	}
	log.Fatal(err)
}

func running(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestNoProviderOutlivesAKilledEngine(t *testing.T) {
	dir := t.TempDir()
	engine := exec.CommandContext(t.Context(), os.Args[0])
	engine.Env, engine.Stderr = append(os.Environ(), "APPLY_IN="+dir), os.Stderr
	require.NoError(t, engine.Start())
	require.True(t, running(awaitHanging(t, dir)))
	var providers []int
	require.Eventually(t, func() bool {
		providers = marked(dir, "started")
		return len(providers) == 4 && len(slices.DeleteFunc(slices.Clone(providers), running)) == 2
	}, patience, glance, "the two that planned have ended; of those that apply, one is busy and one is not")

	require.NoError(t, engine.Process.Kill())
	assert.Error(t, engine.Wait())
	assert.Eventually(t, func() bool { return !slices.ContainsFunc(providers, running) }, patience, glance)
}
