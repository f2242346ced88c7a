package engine_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

func (s *stack) exclude(addresses ...string) {
	s.target(addresses...)
	s.request.Excludes, s.request.Targets = s.request.Targets, nil
}

func layered(s *infra.Scope) {
	base := thing(s, "base", Thing{})
	middle := infra.Count(s.Module("m"), "middle", 2, func(i infra.Number) Thing {
		return Thing{Name: infra.Format("middle%d", i), Value: base.ID}
	})
	infra.Export(s, "top", thing(s, "top", Thing{Value: middle.At(0).ID}).ID)
	infra.Export(s, "apart", thing(s, "apart", Thing{}).ID)
}

func TestExcludeLeavesOutDependents(t *testing.T) {
	s := newStack(t)
	s.exclude("module.m.fake_thing.middle[0]")
	result := s.apply(layered)
	assert.ElementsMatch(t, list("create base", "create middle1", "create apart"), s.changes())
	assert.Equal(t, list("apart"), slices.Collect(maps.Keys(result.Outputs)))

	s.exclude("fake_thing.apart")
	s.apply(nothing)
	assert.Equal(t, list("fake_thing.apart"), s.stored())

	s.target("fake_thing.base")
	s.fail(layered, "cannot both target and exclude")
}

func TestAMisspeltExclusionStopsTheRun(t *testing.T) {
	s := newStack(t)
	s.apply(layered)
	stored := s.stored()
	for _, mode := range []plan.Mode{plan.Normal, plan.Destroy} {
		for _, address := range list("fake_thing.bass", "module.n", "module.m.fake_thing.middle[2]", `module.m["a"]`) {
			s.exclude(address)
			s.request.Mode = mode
			s.fail(layered, "the excluded address "+address+" matches nothing")
		}
	}
	assert.Equal(t, stored, s.stored())
}

func TestExcludeSparesDependenciesFromADestroy(t *testing.T) {
	s := newStack(t)
	s.apply(layered)
	s.exclude("module.m.fake_thing.middle[0]")
	s.destroy(layered)
	assert.Equal(t, list("fake_thing.base", "module.m.fake_thing.middle[0]"), s.stored())
	assert.Empty(t, s.state().Outputs)

	// The state alone tells what an object that is no longer declared depends on.
	s.exclude("module.m")
	s.request.Mode = plan.Destroy
	assert.Empty(t, actions(s.plan(nothing)))
}

func TestExcludeLeavesOutWhatAnExcludedResourceConfigures(t *testing.T) {
	s := newStack(t)
	cluster := func(workloads ...string) declarations {
		return func(s *infra.Scope) {
			infra.Configure(s, Fake{})
			inside := infra.Alias(s, "inside", Fake{Host: thing(s, "cluster", Thing{}).ID})
			for _, name := range workloads {
				thing(s, name, Thing{}, infra.Using(inside))
			}
		}
	}
	s.apply(cluster("old"))
	s.exclude("fake_thing.cluster")
	s.converged(cluster("new"))
}
