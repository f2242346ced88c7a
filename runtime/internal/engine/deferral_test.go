package engine_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// platform is a cluster, and apps in a provider whose host is the cluster's ID.
type platform struct {
	key     string
	apps    []string
	cluster []infra.ResourceOption
	app     []infra.ResourceOption
}

func (p platform) declare(s *infra.Scope) {
	infra.Configure(s, Fake{})
	cluster := thing(s, "cluster", Thing{Key: str(p.key)}, p.cluster...)
	inside := infra.Alias(s, "inside", Fake{Host: cluster.ID})
	for _, name := range p.apps {
		infra.Export(s, name, thing(s, name, Thing{}, append(p.app, infra.Using(inside))...).ID)
	}
}

// hosts lists each way in which a provider was configured.
func (s *stack) hosts() []string {
	return slices.Compact(slices.Sorted(slices.Values(s.log("configure"))))
}

func deferrals(p *plan.Plan) []string {
	var lines []string
	for _, d := range p.Deferred {
		lines = append(lines, fmt.Sprint(d.Addr, " ", d.Reason, " ", d.WaitsFor))
	}
	return lines
}

func TestAProviderFromAnUnknownValue(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) {
		infra.Configure(s, Fake{})
		first := infra.Alias(s, "first", Fake{Host: thing(s, "cluster", Thing{}).ID})
		app := thing(s, "app", Thing{}, infra.Using(first))
		second := infra.Alias(s, "second", Fake{Host: app.ID})
		infra.Export(s, "id", thing(s, "inner", Thing{}, infra.Using(second)).ID)
		thing(s, "dns", Thing{Value: app.Name})
	}
	result := s.apply(p)
	assert.Equal(t, list(
		"fake_thing.app provider_config_unknown [fake_thing.cluster]",
		"fake_thing.dns deferred_prereq [fake_thing.app]",
		"fake_thing.inner provider_config_unknown [fake_thing.app]",
	), deferrals(s.rounds[0]))
	assert.Equal(t, list("create cluster", "create app@cluster-1", "create dns", "create inner@app-1"), s.changes())
	assert.Equal(t, list("configure provider", "configure provider@app-1", "configure provider@cluster-1"), s.hosts())
	assert.Len(t, s.log("start"), len(s.log("configure")))
	assert.Equal(t, 3, result.Rounds)
	assert.Equal(t, cty.StringVal("inner-1"), result.Outputs["id"])
	s.converged(p)

	s.destroy(p)
	assert.Len(t, s.rounds, 1)
	assert.Equal(t, list("delete app-1@cluster-1", "delete cluster-1"), s.changes()[2:])
	assert.Empty(t, s.objects)
}

func TestReplacingWhatAProviderIsConfiguredFrom(t *testing.T) {
	s := newStack(t)
	s.apply(platform{key: "1", apps: list("kept", "dropped")}.declare)
	s.request.Refresh = planner.ReadNone
	next := platform{key: "2", apps: list("kept")}.declare
	s.apply(next)
	assert.Equal(t, list("delete-then-create fake_thing.cluster", "delete fake_thing.dropped"), actions(s.rounds[0]))
	assert.Equal(t, list("delete dropped-1@cluster-1", "delete cluster-1", "create cluster", "create kept@cluster-2"), s.changes())
	assert.Equal(t, list("configure provider", "configure provider@cluster-1", "configure provider@cluster-2"), s.hosts())
	s.converged(next)
}

func TestTheOldClusterOutlivesTheDeferredWork(t *testing.T) {
	s := newStack(t)
	p := platform{key: "1", apps: list("app"), cluster: []infra.ResourceOption{infra.CreateBeforeDestroy()}}
	s.apply(p.declare)
	p.key = "2"
	result := s.apply(p.declare)
	assert.True(t, s.rounds[0].Changes[0].DeleteWaits)
	assert.Equal(t, list("create cluster", "create app@cluster-2", "delete cluster-1"), s.changes())
	assert.Equal(t, plan.Counts{Add: 2, Destroy: 1}, result.Counts)
	s.converged(p.declare)
}

func TestPreventDestroyGuardsAProvidersGround(t *testing.T) {
	s := newStack(t)
	p := platform{key: "1", apps: list("app"), app: []infra.ResourceOption{infra.PreventDestroy()}}
	s.apply(p.declare)
	p.key = "2"
	s.fail(p.declare, "fake_thing.app: it has PreventDestroy, and the plan would destroy fake_thing.cluster")
	assert.Empty(t, s.changes())
}

func TestWhenTheUpstreamIsGone(t *testing.T) {
	s := newStack(t)
	p := platform{key: "1", apps: list("app")}
	s.apply(p.declare)
	clear(s.objects)

	s.fail(platform{key: "1"}.declare, "state rm")
	s.request.Mode = plan.Destroy
	s.fail(p.declare, "It is needed to reach fake_thing.app.")
	assert.Equal(t, list("configure provider"), s.log("configure"))

	s.request.Mode = plan.Normal
	s.apply(p.declare)
	assert.Equal(t, list("create cluster", "create app@cluster-2"), s.changes())
}

func TestDeletesSeeDataSourcesAsTheyWere(t *testing.T) {
	s := newStack(t)
	p := func(key string, app bool) declarations {
		return func(s *infra.Scope) {
			infra.Configure(s, Fake{})
			auth := infra.Read(s, "auth", Look{Name: thing(s, "cluster", Thing{Key: str(key)}).ID})
			if inside := infra.Alias(s, "inside", Fake{Host: auth.Output}); app {
				thing(s, "app", Thing{}, infra.Using(inside))
			}
		}
	}
	s.apply(p("1", true))
	s.apply(p("2", false))
	assert.Equal(t, list("look cluster-1", "delete app-1@seen-cluster-1", "delete cluster-1", "create cluster", "look cluster-2"),
		s.log("look", "create", "delete"))
}

func unknownKeys(keys string) declarations {
	return func(s *infra.Scope) {
		source := thing(s, "source", Thing{Value: str(keys)})
		each := infra.ForEach(s, "each", infra.KeySet(infra.Split(",", source.Output)), func(key, _ infra.String) Thing { return Thing{Name: key} })
		thing(s, "after", Thing{Value: infra.Join(",", infra.Keys(each))}, infra.ReplaceTriggeredBy(source))
	}
}

func TestUnknownKeysAreNeverMistakenForDeletes(t *testing.T) {
	s := newStack(t)
	s.apply(unknownKeys("x,y"))
	assert.Equal(t, "fake_thing.each instance_count_unknown [fake_thing.source]", deferrals(s.rounds[0])[1])
	s.apply(unknownKeys("y,z"))
	assert.Equal(t, list("update fake_thing.source"), actions(s.rounds[0]))
	assert.Equal(t, list("delete-then-create fake_thing.after", `delete fake_thing.each["x"]`, `create fake_thing.each["z"]`), actions(s.rounds[1]),
		"a trigger of the first round fires in the second")
	s.converged(unknownKeys("y,z"))
}

func TestAChangeThatNeverSettlesStillEnds(t *testing.T) {
	s := newStack(t)
	s.apply(unknownKeys("x"))
	s.request.Replace = append(s.request.Replace, s.address("fake_thing.source"))
	s.editPlan = func(r *provider.PlanResponse) {
		r.Planned.State, r.LegacyTypeSystem = with(r.Planned.State, "output", cty.UnknownVal(cty.String)), true
	}
	assert.Equal(t, 2, s.apply(unknownKeys("x")).Rounds)
}

func TestAFailedRoundIsTheLast(t *testing.T) {
	s := newStack(t)
	s.failOn("create cluster")
	s.fail(platform{key: "1", apps: list("app")}.declare, "injected")
	assert.Len(t, s.rounds, 1)
}

func TestADeleteWaitsForDeferredDependents(t *testing.T) {
	s := newStack(t)
	p := func(keys string, old bool) declarations {
		return func(s *infra.Scope) {
			var key infra.String
			if old {
				key = thing(s, "old", Thing{}).ID
			}
			source := thing(s, "source", Thing{Value: str(keys)})
			infra.ForEach(s, "each", infra.KeySet(infra.Split(",", source.Output)), func(name, _ infra.String) Thing { return Thing{Name: name, Key: key} })
		}
	}
	s.apply(p("x", true))
	s.apply(p("y", false))
	assert.Equal(t, list("update source-1", "delete x-1", "delete old-1"), s.log("update", "delete"))
}

func TestAProviderIsRestartedAfterItsUpstreamChanges(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) {
		infra.Configure(s, Fake{})
		thing(s, "app", Thing{}, infra.Using(infra.Alias(s, "inside", Fake{Host: thing(s, "config", Thing{}).Name})))
	})
	require.Len(t, s.rounds, 1)
	assert.Equal(t, list("create config", "configure provider@config", "create app@config"), s.log("configure", "create")[3:])
}

func TestAnImportWaitsForItsID(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) { thing(s, "a", Thing{}) })
	result := s.apply(func(s *infra.Scope) {
		infra.Forget(s, "fake_thing.a")
		infra.Import(s, infra.Add(s, "adopted", Thing{Name: str("a")}), thing(s, "source", Thing{Value: str("a-1")}).Output)
	})
	assert.Equal(t, list("fake_thing.adopted resource_config_unknown [fake_thing.source]"), deferrals(s.rounds[0]))
	assert.Equal(t, plan.Counts{Add: 1, Import: 1, Forget: 1}, result.Counts)
}

// No program is known to get here, so the test empties a round after it is planned.
func TestARoundWithoutProgressIsAnError(t *testing.T) {
	s := newStack(t)
	result, err := s.session(platform{key: "1", apps: list("app")}.declare).Apply(s.ctx, s.request, func(round *plan.Plan) error {
		require.Equal(t, 1, round.Round)
		round.Changes[0].Action = plan.NoOp
		return nil
	})
	require.ErrorContains(t, err, "fake_thing.app: it waits for values that are not known, and nothing is left to do")
	assert.Equal(t, 1, result.Rounds)
	assert.Equal(t, list("configure provider"), s.log("configure"))
}

// The old instance and the new one may be the same remote object, such as a file.
func TestADeleteNeverWaitsUntilAfterItsSuccessorIsMade(t *testing.T) {
	s := newStack(t)
	p := func(key string) declarations {
		return func(s *infra.Scope) {
			source := thing(s, "source", Thing{Key: str(key)})
			files := infra.ForEach(s, "file", infra.KeySet(infra.ListOf(source.ID)), func(_, _ infra.String) Thing { return named("file") })
			infra.Count(s, "user", infra.Min(1, infra.Length(infra.Values(files).At(0).ID)), func(infra.Number) Thing { return named("user") })
		}
	}
	s.apply(p("1"))
	s.options.Parallelism = 1
	assert.Equal(t, 3, s.apply(p("2")).Rounds)
	assert.Equal(t, list("delete source-1", "create source", "delete file-1", "create file"), s.changes())
	s.converged(p("2"))
}
