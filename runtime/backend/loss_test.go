//go:build acceptance

package backend_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testprovider"
)

func TestAcceptanceLockLostDuringApply(t *testing.T) {
	onEachBackend(t, func(s *stack) {
		require.NoError(s, s.World.SetFaults(testprovider.Fault{Op: testprovider.Create, Name: "o0", Hold: true}))
		var output bytes.Buffer
		apply := s.command("apply", "--auto-approve")
		apply.Stdout, apply.Stderr = &output, &output
		require.NoError(s, apply.Start())
		require.Eventually(s, func() bool {
			calls, _ := s.World.Calls()
			return slices.ContainsFunc(calls, func(c testprovider.Call) bool { return c.Op == testprovider.Create })
		}, time.Minute, 10*time.Millisecond)

		refusal, err := s.command("plan").CombinedOutput()
		require.Error(s, err)
		id := regexp.MustCompile(`locked by \S+@.*apply.*lock ID ([\w-]+)`).FindSubmatch(refusal)
		require.NotNil(s, id, "%s", refusal)
		if s.State.Local != nil {
			require.NoError(s, os.Remove(s.State.Local.Path))
		} else {
			s.run("force-unlock", "--force", string(id[1]))
		}

		require.NoError(s, s.World.SetFaults())
		require.Error(s, apply.Wait())
		rescue := filepath.Join(apply.Dir, "errored.tfstate")
		assert.Contains(s, output.String(), "the lock was lost")
		assert.Contains(s, output.String(), rescue)
		assert.Len(s, s.objects(), 1, "nothing starts after the failed write")

		s.run("state", "push", rescue)
		s.requireSettled(1)
	})
}
