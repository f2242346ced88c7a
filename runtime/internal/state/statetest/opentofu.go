//go:build acceptance

package statetest

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// theirs holds OpenTofu in the middle of an apply for as long as the file "hold" exists.
const theirs = `
output "port" { value = 7 }
resource "terraform_data" "ours" {}
resource "terraform_data" "theirs" {
  provisioner "local-exec" { command = "touch started; while test -e hold; do sleep 0.05; done" }
}
`

// WithOpenTofu tests that a backend shares its state and its lock with OpenTofu,
// which gets the backend's own block and the environment entries in env.
func WithOpenTofu(t *testing.T, subject Subject, env ...string) {
	b, tofu := newBench(t, subject), lab.Tofu{Dir: subject.Dir, Env: env}
	file := hclwrite.NewFile()
	kind, arguments := subject.Backend.Block()
	block := file.Body().AppendNewBlock("terraform", nil).Body().AppendNewBlock("backend", []string{kind}).Body()
	for _, argument := range arguments {
		block.SetAttributeValue(argument.Name, argument.Value)
	}
	require.NoError(t, os.WriteFile(filepath.Join(b.Dir, "main.tf"), append(file.Bytes(), theirs...), 0o600))

	b.in("from-corbel").apply("ours")
	tofu.Run(t, "init")
	corbelExcludesOpenTofu(b, tofu)
	openTofuExcludesCorbel(b, tofu)
	waitingOpenTofuLosesNothing(b, tofu)
	crashStopsOpenTofu(b, tofu)

	assert.Contains(t, tofu.Run(t, "workspace", "list"), "  from-corbel\n")
	tofu.Run(t, "workspace", "new", "from-tofu")
	assert.Equal(t, []string{"default", "from-corbel", "from-tofu"}, b.workspaces())
	b.in("from-tofu").apply("there")
	assert.Equal(t, "terraform_data.there\n", tofu.Run(t, "state", "list"))
}

func corbelExcludesOpenTofu(b bench, tofu lab.Tofu) {
	for _, name := range []string{"", "ours"} {
		session := b.lock()
		if name != "" {
			Create(b, session, name)
		}
		refused := tofu.Try(b, "apply", "-auto-approve")
		assert.Contains(b, refused.Stderr, "Error acquiring the state lock")
		assert.NotZero(b, refused.Code)
		require.NoError(b, session.Close())
	}
}

func openTofuExcludesCorbel(b bench, tofu lab.Tofu) {
	lineage, hold := b.read().Lineage, filepath.Join(b.Dir, "hold")
	require.NoError(b, os.WriteFile(hold, nil, 0o600))
	applied := background(b, tofu, "apply", "-auto-approve")
	b.Cleanup(func() { _ = os.Remove(hold) })
	require.Eventually(b, func() bool {
		_, err := os.Stat(filepath.Join(b.Dir, "started"))
		return err == nil
	}, time.Minute, 20*time.Millisecond)

	assert.Contains(b, b.holder().Who, "@")
	session, err := b.Lock(b.Context(), store.LockRequest{Timeout: time.Minute, Waiting: func(store.LockInfo) {
		assert.NoError(b, os.Remove(hold))
	}})
	require.NoError(b, err)
	assert.Contains(b, (<-applied).Stdout, "1 added, 0 changed, 0 destroyed")
	assert.Equal(b, []string{"ours", "theirs"}, Names(session.State()))
	assert.Equal(b, lineage, session.State().Lineage)
	require.NoError(b, session.Close())
}

// waitingOpenTofuLosesNothing lets OpenTofu either build on the new state or fail, which
// it must where it has opened a file that is then replaced.
func waitingOpenTofuLosesNothing(b bench, tofu lab.Tofu) {
	session := b.lock()
	Create(b, session, "newer")
	removed := background(b, tofu, "state", "rm", "-lock-timeout=1m", "terraform_data.theirs")
	time.Sleep(time.Second) // Most likely it is waiting by now. The outcome must be right either way.
	require.NoError(b, session.Close())
	want := []string{"newer", "ours"}
	if result := <-removed; result.Code != 0 {
		b.Log(result.Stderr)
		want = append(want, "theirs")
	}
	assert.Equal(b, want, Names(b.read()))
}

// crashStopsOpenTofu checks that OpenTofu does not build on a state whose journal it cannot read.
func crashStopsOpenTofu(b bench, tofu lab.Tofu) {
	tofu.Run(b, "plan", "-out=earlier.tfplan")
	b.crash("done", "unfinished")
	assert.Contains(b, tofu.Try(b, "apply", "earlier.tfplan").Stderr, "Saved plan is stale")
	for _, command := range [][]string{{"apply"}, {"destroy"}, {"apply", "-target=terraform_data.theirs"}, {"apply", "-refresh-only"}} {
		refused := tofu.Try(b, append(command, "-auto-approve")...)
		assert.Contains(b, refused.Stderr, "run_plan_with_corbel_to_recover_its_results", command)
		assert.NotZero(b, refused.Code, command)
	}
	assert.Equal(b, "7\n", tofu.Run(b, "output", "port"))
	b.apply()
	assert.Contains(b, tofu.Run(b, "plan"), "terraform_data.done will be destroyed")
}

func background(b bench, tofu lab.Tofu, args ...string) <-chan lab.Result {
	result := make(chan lab.Result, 1)
	go func() {
		defer close(result)
		result <- tofu.Try(b, args...)
	}()
	return result
}
