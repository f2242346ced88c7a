//go:build acceptance

package backend_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
)

func TestAcceptanceLockLostDuringApply(t *testing.T) {
	onEachBackend(t, func(s *stack) {
		apply, output := s.heldApply()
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

func TestAcceptanceBackendGoneDuringApply(t *testing.T) {
	onBackends(t, remoteKinds, func(s *stack) {
		t := s.T
		s.environ = append(s.environ, "AWS_MAX_ATTEMPTS=1")
		address := s.State.fragile()
		direct := *address
		link := newRelay(t, direct)
		*address = link.url
		apply, output := s.heldApply()

		link.cut()
		require.NoError(t, s.World.SetFaults())
		require.Error(t, apply.Wait())
		rescue := filepath.Join(apply.Dir, "errored.tfstate")
		assert.Contains(t, output.String(), "no new work starts")
		assert.Contains(t, output.String(), rescue)
		assert.Contains(t, output.String(), "Done so far: 1 added")
		assert.Contains(t, output.String(), "o0: Creation complete")
		assert.Len(t, s.objects(), 1)

		*address = direct
		s.run("state", "push", "--lock-timeout=1m", rescue)
		s.requireSettled(1)
	})
}

func TestAcceptanceKillWhileTheBackendStalls(t *testing.T) {
	onBackends(t, remoteKinds, func(s *stack) {
		t := s.T
		link := s.State.relayed(t)
		apply, _ := s.heldApply()
		link.stalled.Store(true)
		require.NoError(t, s.World.SetFaults())
		require.Eventually(t, func() bool {
			rescue, err := os.Stat(filepath.Join(apply.Dir, "errored.tfstate"))
			return err == nil && rescue.Size() > 0
		}, time.Minute, 10*time.Millisecond)
		require.NoError(t, apply.Process.Kill())
		require.Error(t, apply.Wait())

		link.stalled.Store(false)
		retry := s.command("apply", "--auto-approve", "--lock-timeout=1m")
		retry.Dir = apply.Dir
		output, err := retry.CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Contains(t, string(output), "Took in the results")
		s.requireSettled(treeSize)
	})
}

// heldApply starts an apply, and returns once its first create is under way. That lasts until the faults are cleared.
func (s *stack) heldApply() (*exec.Cmd, *bytes.Buffer) {
	require.NoError(s, s.World.SetFaults(recorder.Fault{Op: recorder.Create, Name: "o0", Hold: true}))
	var output bytes.Buffer
	apply := s.command("apply", "--auto-approve")
	apply.Stdout, apply.Stderr = &output, &output
	require.NoError(s, apply.Start())
	require.Eventually(s, func() bool {
		calls, _ := s.World.Calls()
		return slices.ContainsFunc(calls, func(c recorder.Call) bool { return c.Op == recorder.Create })
	}, time.Minute, 10*time.Millisecond)
	return apply, &output
}
