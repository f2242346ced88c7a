//go:build acceptance

package backend_test

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/internal/testing/twin"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

func TestAcceptanceRacingApplies(t *testing.T) {
	const racers = 8
	onEachBackend(t, func(s *stack) {
		var running sync.WaitGroup
		for s.Generation = range racers {
			cmd := s.command("apply", "--auto-approve", "--lock-timeout=2m")
			running.Go(func() {
				output, err := cmd.CombinedOutput()
				assert.NoError(s, err, "%s", output)
			})
		}
		running.Wait()
		assert.EqualValues(s, racers, s.state().Serial)
		s.requireSettled(treeSize)
		generations := map[string]bool{}
		for _, object := range s.objects() {
			generations[object.Tags["generation"]] = true
		}
		assert.Len(s, generations, 1)
	})
}

// requireSettled checks that the state has exactly the objects that exist, as they are.
func (s *stack) requireSettled(count int) {
	s.Helper()
	current, objects := s.state(), s.objects()
	records := tracked(s.T, current)
	require.Empty(s, current.Interrupted)
	require.Len(s, objects, count)
	require.ElementsMatch(s, slices.Collect(maps.Keys(objects)), slices.Collect(maps.Keys(records)))
	for id, record := range records {
		require.True(s, record.matches(objects[id]), id)
	}
}

func TestAcceptanceAnotherStacksOutputs(t *testing.T) {
	onEachBackend(t, func(producer *stack) {
		consumer := newStack(producer.T, "local")
		consumer.Upstream = &producer.State
		output, err := consumer.command("plan").CombinedOutput()
		require.Error(producer, err)
		assert.Contains(producer, string(output), "the other stack has no state")

		producer.run("apply", "--auto-approve")
		shown := consumer.run("apply", "--auto-approve") + consumer.run("output") + consumer.run("show")
		password, made := recorder.Password("o0-1"), consumer.objects()["consumer-1"]
		assert.Equal(producer, new("o1-1:5432"), made.Key)
		assert.Equal(producer, new("login "+password), made.Value)
		assert.True(producer, consumer.state().Outputs["password"].Sensitive)
		assert.Contains(producer, shown, "o1-1:5432")
		assert.NotContains(producer, shown, "login")
		assert.NotContains(producer, string(statetest.Encode(producer, consumer.state())), lab.Secret)
	})
}

func TestAcceptanceMovingBetweenBackends(t *testing.T) {
	s, dir := newStack(t, "local"), t.TempDir()
	run := func(args ...string) error {
		cmd := s.command(args...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		t.Logf("%s", output)
		return err
	}
	require.NoError(t, run("apply", "--auto-approve"))
	lineage := s.state().Lineage
	for _, kind := range slices.Backward(kinds) {
		s.State = newPlace(t, kind)
		require.Error(t, run("apply", "--auto-approve"))
		require.NoError(t, run("init", "--migrate-state"))
		require.NoError(t, run("plan", "--detailed-exitcode"))
		assert.Equal(t, lineage, s.state().Lineage)
		remembered, err := os.ReadFile(filepath.Join(dir, ".terraform", "corbel", "backend-default.json"))
		require.NoError(t, err)
		assert.NotContains(t, string(remembered), lab.Secret)
	}
}

func TestAcceptanceExportedBackends(t *testing.T) {
	// OpenTofu cannot be pointed at Azurite.
	onBackends(t, []string{"local", "s3", "gcs", "postgres"}, func(producer *stack) {
		producer.run("apply", "--auto-approve")
		own := newPlace(producer.T, path.Base(producer.Name()))
		pair := twin.New(producer.T, twin.Stack{
			Env: credentials(),
			Program: func(s *infra.Scope) {
				infra.StoreState(s, own.backend())
				upstream := infra.RemoteState(s, "upstream", producer.State.backend())
				infra.Export(s, "id", infra.Nonsensitive(infra.StackOutput[infra.List[infra.String]](upstream, "ids").At(0)))
			},
		})
		pair.LoadedPlanIsTheSame()
		pair.CorbelApply()
		pair.HandOver()
		assert.Equal(producer, "o0-1", pair.Tofu.Run(producer, "output", "-raw", "id"))
	})
}
