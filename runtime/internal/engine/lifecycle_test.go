package engine_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

func TestDrift(t *testing.T) {
	s := newStack(t)
	p := chain("1", "x")
	s.apply(p)
	s.editA("value", cty.StringVal("drifted"))
	delete(s.objects, "c-1")

	s.request.Refresh = planner.ReadNone
	s.converged(p)
	assert.Empty(t, s.log("read"))

	s.request.Refresh = planner.ReadAll
	planned := s.plan(p)
	assert.Equal(t, list("update fake_thing.a", "create fake_thing.c"), actions(planned))
	assert.Equal(t, list("update fake_thing.a", "delete fake_thing.c"), actions(&plan.Plan{Changes: planned.Drift}))

	s.request.Mode = plan.RefreshOnly
	s.apply(p)
	assert.Empty(t, s.changes())
	assert.Equal(t, list("fake_thing.a", "fake_thing.b"), s.stored())
	assert.Contains(t, string(s.object("fake_thing.a").Attributes), "drifted")
	s.converged(p)
}

func TestRefreshUpdatesOutputsAndDataSources(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) {
		infra.Export(s, "seen", infra.Read(s, "l", Look{Name: thing(s, "a", Thing{Value: str("x")}).Value}).Output)
	}
	s.apply(p)
	s.editA("value", cty.StringVal("y"))
	s.request.Mode = plan.RefreshOnly
	assert.Equal(t, cty.StringVal("seen-y"), s.apply(p).Outputs["seen"])
	assert.Contains(t, string(s.object("data.fake_look.l").Attributes), "seen-y")
}

func TestNullTurningEmptyIsNoDrift(t *testing.T) {
	s := newStack(t)
	s.apply(chain("1", "x"))
	s.editA("tags", cty.MapValEmpty(cty.String))
	assert.Empty(t, s.plan(chain("1", "x")).Drift)
}

func TestCreateBeforeDestroySpreads(t *testing.T) {
	s := newStack(t)
	s.apply(chain("1", "x", infra.CreateBeforeDestroy()))
	assert.True(t, s.object("fake_thing.a").CreateBeforeDestroy)
	assert.False(t, s.object("fake_thing.c").CreateBeforeDestroy)
	s.apply(chain("2", "x", infra.CreateBeforeDestroy()))
	assert.Equal(t, list("create a", "create b", "update c-1", "delete b-1", "delete a-1"), s.changes())
	assert.Len(t, s.stored(), 3)
}

func TestDeposedObjectsAreDeletedLater(t *testing.T) {
	s := newStack(t)
	s.apply(chain("1", "x", infra.CreateBeforeDestroy()))
	next := chain("2", "x", infra.CreateBeforeDestroy())
	s.failOn("update c-1")
	s.fail(next, "injected")
	assert.Equal(t, list("fake_thing.a", "fake_thing.a deposed", "fake_thing.b", "fake_thing.b deposed", "fake_thing.c"), s.stored())
	s.failOn()
	s.apply(next)
	assert.Equal(t, list("update c-1", "delete b-1", "delete a-1"), s.changes())
	assert.Len(t, s.objects, 3)
}

func TestAReplacementThatFailsLateLeavesBothObjects(t *testing.T) {
	s := newStack(t)
	p := func(key string) declarations {
		return func(s *infra.Scope) { thing(s, "a", Thing{Key: str(key)}, infra.CreateBeforeDestroy()) }
	}
	s.apply(p("1"))
	s.editResult = func(*provider.ApplyResponse) error { return errors.New("timed out") }
	s.fail(p("2"), "timed out")
	assert.Equal(t, list("fake_thing.a", "fake_thing.a deposed"), s.stored())
	assert.True(t, s.object("fake_thing.a").Tainted)
	s.editResult = nil
	s.apply(p("2"))
	assert.Equal(t, "create a", s.changes()[0])
	assert.ElementsMatch(t, list("delete a-1", "delete a-2"), s.changes()[1:])
}

func TestRemovingWhatAnotherStopsUsing(t *testing.T) {
	for name, c := range map[string]struct {
		options []infra.ResourceOption
		want    []string
	}{
		"deleted first":       {nil, list("delete a-1", "update b-1")},
		"CreateBeforeDestroy": {[]infra.ResourceOption{infra.CreateBeforeDestroy()}, list("update b-1", "delete a-1")},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t)
			s.apply(func(s *infra.Scope) { thing(s, "b", Thing{Value: thing(s, "a", Thing{}, c.options...).ID}) })
			s.apply(func(s *infra.Scope) { thing(s, "b", Thing{}) })
			assert.Equal(t, c.want, s.changes())
			assert.Nil(t, s.object("fake_thing.b").Dependencies)
		})
	}
}

func TestAReversedDependencyDeletesInTheStoredOrder(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) { thing(s, "b", Thing{Key: thing(s, "a", Thing{}).ID}) })
	s.apply(func(s *infra.Scope) { thing(s, "a", Thing{Key: thing(s, "b", Thing{}).ID}) })
	assert.Equal(t, list("delete b-1", "delete a-1", "create b", "create a"), s.changes())
}

func TestReplaceTriggersAndRequests(t *testing.T) {
	s := newStack(t)
	p := func(value, tag string) declarations {
		return func(s *infra.Scope) {
			a := thing(s, "a", Thing{Value: str(value), Tags: infra.StrMap(map[string]string{"t": tag})})
			thing(s, "whole", Thing{}, infra.ReplaceTriggeredBy(a))
			thing(s, "part", Thing{}, infra.ReplaceTriggeredBy(a.Value))
		}
	}
	s.apply(p("1", "1"))
	assert.Equal(t, list("update fake_thing.a", "delete-then-create fake_thing.whole"), actions(s.plan(p("1", "2"))))
	assert.Len(t, actions(s.plan(p("2", "1"))), 3)

	s.request.Replace = append(s.request.Replace, s.address("fake_thing.part"), s.address("fake_thing.typo"))
	s.fail(p("1", "1"), "fake_thing.typo cannot be replaced")
	s.request.Replace = s.request.Replace[:1]
	s.apply(p("1", "1"))
	assert.Equal(t, list("delete part-1", "create part"), s.changes())
}

func TestConditions(t *testing.T) {
	s := newStack(t)
	p := func(value string) declarations {
		return func(s *infra.Scope) {
			a := thing(s, "a", Thing{Value: str(value)},
				infra.Postcondition(func(self *Thing) infra.Bool { return infra.Not(self.Output.Is("post")) }, "no post"))
			thing(s, "b", Thing{}, infra.Precondition(infra.Not(a.Output.Is("pre")), "no pre"))
			thing(s, "c", Thing{}, infra.Precondition(infra.Not(a.Value.Is("early")), "no early"))
		}
	}
	s.fail(p("early"), "fake_thing.c: a condition does not hold: no early")
	assert.Empty(t, s.changes())

	s.fail(p("post"), "no post")
	assert.Equal(t, list("fake_thing.a"), s.stored())
	assert.False(t, s.object("fake_thing.a").Tainted)

	s.apply(p("fine"))
	s.fail(p("pre"), "fake_thing.b: a condition does not hold: no pre")
	assert.Equal(t, list("update a-1"), s.changes(), "the condition of an unchanged object is decided at apply")
}

func TestDataSourcesAreReadAtPlanOrAtApply(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) {
		a := thing(s, "a", Thing{Value: infra.Read(s, "now", Look{Name: str("now")}).Output})
		infra.Read(s, "pending", Look{Name: a.Name})
		thing(s, "b", Thing{Value: infra.Read(s, "unknown", Look{Name: a.ID}).Output})
	}
	s.apply(p)
	changes := s.rounds[0].Changes
	assert.Equal(t, []plan.Reason{plan.ReadBecauseDependencyPending, plan.ReadBecauseConfigUnknown}, []plan.Reason{changes[0].Reason, changes[1].Reason})
	assert.Equal(t, list("look now", "create a"), s.log("look", "create")[:2])
	assert.Len(t, s.log("look"), 3)
	assert.Equal(t, "seen-a-1", text(s.objects["b-1"].state, "value"))
	s.converged(p)

	s.destroy(p)
	assert.Empty(t, s.log("look"), "a destroy reads only what a provider needs")
	assert.Empty(t, s.stored())
}

func TestInstances(t *testing.T) {
	s := newStack(t)
	p := func(count int, keys ...string) declarations {
		return func(s *infra.Scope) {
			counted := infra.Count(s, "n", count, func(i infra.Number) Thing { return Thing{Name: infra.Format("n%d", i)} })
			ids := infra.Join(",", infra.Transform(counted, func(t Thing) infra.String { return t.ID }))
			each := infra.ForEach(s, "e", infra.KeySet(infra.Strs(keys...)), func(key, _ infra.String) Thing { return Thing{Name: key, Value: ids} })
			infra.Export(s, "x", each.Get("x").Output)
		}
	}
	assert.Equal(t, cty.StringVal("n0-1,n1-1"), s.apply(p(2, "x", "y")).Outputs["x"])
	assert.Equal(t, cty.StringVal("n0-1"), s.apply(p(1, "x")).Outputs["x"])
	assert.Equal(t, list("delete y-1", "delete n1-1", "update x-1"), s.changes())
	changes := s.rounds[0].Changes
	assert.Equal(t, []plan.Reason{plan.DeleteBecauseEachKey, plan.DeleteBecauseCountIndex}, []plan.Reason{changes[1].Reason, changes[3].Reason})
	assert.Equal(t, cty.StringVal(""), s.apply(p(0, "x")).Outputs["x"])
}

func TestUpgrades(t *testing.T) {
	s := newStack(t)
	p := chain("1", "x")
	s.apply(p)
	current := s.object("fake_thing.a")
	s.editObject("fake_thing.a", func(o *state.Object) {
		o.SchemaVersion, o.Attributes = 0, []byte(strings.Replace(string(o.Attributes), `"value"`, `"val"`, 1))
		o.IdentitySchemaVersion, o.Identity = 0, []byte(`{"key":"a-1"}`)
	})
	s.request.Refresh = planner.ReadNone
	s.apply(p)
	assert.Empty(t, s.changes())
	assert.True(t, current.Equal(s.object("fake_thing.a")))

	s.editObject("fake_thing.a", func(o *state.Object) { o.SchemaVersion = 2 })
	s.fail(p, "stored with version 2 of its schema")
}

func TestWriteOnlyValuesReachOnlyTheProvider(t *testing.T) {
	s := newStack(t)
	p := func(token string) declarations {
		return func(s *infra.Scope) { thing(s, "a", Thing{Token: str(token)}) }
	}
	s.apply(p("first-token"))
	assert.Equal(t, "first-token", s.objects["a-1"].token)
	content, err := os.ReadFile(s.statePath())
	require.NoError(t, err)
	assert.NotContains(t, string(content), "first-token")
	s.converged(p("second-token"))
}

func TestAChangeOfMarksCallsNoProvider(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) { thing(s, "a", Thing{Value: str("x")}) })
	secret := func(s *infra.Scope) {
		infra.Export(s, "v", thing(s, "a", Thing{Value: infra.Sensitive(str("x"))}).Value)
	}
	result := s.apply(secret)
	assert.Equal(t, list("update fake_thing.a"), actions(s.rounds[0]))
	assert.Empty(t, s.changes())
	assert.ElementsMatch(t, []cty.Path{cty.GetAttrPath("secret"), cty.GetAttrPath("value")}, s.object("fake_thing.a").SensitivePaths)
	assert.True(t, result.Outputs["v"].IsMarked())
	s.converged(secret)
}

func TestAnIgnoredSecretStaysSecret(t *testing.T) {
	s := newStack(t)
	ignore := infra.IgnoreChanges(func(self *Thing) infra.Fields { return infra.Fields{self.Tags.Get("k")} })
	s.apply(func(s *infra.Scope) {
		thing(s, "a", Thing{Tags: infra.Sensitive(infra.StrMap(map[string]string{"k": "hush"}))}, ignore)
	})
	after := s.plan(func(s *infra.Scope) {
		thing(s, "a", Thing{Tags: infra.StrMap(map[string]string{"k": "plain"})}, ignore)
	}).Changes[0].After
	assert.True(t, after.GetAttr("tags").Index(cty.StringVal("k")).IsMarked())
}

func TestPreventDestroy(t *testing.T) {
	s := newStack(t)
	s.apply(chain("1", "x", infra.PreventDestroy()))
	s.fail(chain("2", "x", infra.PreventDestroy()), "would replace this object because key changes, but it has PreventDestroy")
	s.fail(nothing, "had PreventDestroy when it was last applied")
	s.fail(func(s *infra.Scope) { infra.Moved(s, "fake_thing.b", "fake_thing.elsewhere") }, "fake_thing.elsewhere: the program no longer")

	s.request.Mode = plan.RefreshOnly
	s.apply(chain("1", "x"))
	s.request.Mode = plan.Destroy
	s.fail(nothing, "PreventDestroy")
	s.fail(chain("1", "x", infra.PreventDestroy()), "PreventDestroy")
	assert.Len(t, s.objects, 3)

	s.request.Mode = plan.Normal
	s.apply(chain("1", "x"))
	s.apply(nothing)
	assert.Empty(t, s.objects)
}

func TestSkipDestroyFromAnotherToolIsHonoured(t *testing.T) {
	s := newStack(t)
	s.apply(chain("1", "x"))
	s.editObject("fake_thing.a", func(o *state.Object) { o.SkipDestroy = true })
	s.editObject("fake_thing.c", func(o *state.Object) { o.SkipDestroy = true })
	result := s.apply(func(s *infra.Scope) { thing(s, "a", Thing{Key: str("2")}) })
	assert.Equal(t, list("create-then-forget fake_thing.a", "delete fake_thing.b", "forget fake_thing.c"), actions(s.rounds[0]))
	assert.Equal(t, plan.Counts{Add: 1, Destroy: 1, Forget: 2}, result.Counts)
	assert.Len(t, s.objects, 3)
	assert.Equal(t, list("fake_thing.a"), s.stored())
}

func TestTargets(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) {
		chain("1", "x")(s)
		infra.Count(s.Module("m"), "n", 2, func(infra.Number) Thing { return Thing{Name: str("n")} })
	}
	s.target("fake_thing.b", "module.m.fake_thing.n[1]", "module.typo", "module.m.fake_thing.n[2]")
	assert.Empty(t, s.apply(p).Outputs)
	assert.Equal(t, list("fake_thing.a", "fake_thing.b", "module.m.fake_thing.n[1]"), s.stored())
	require.Len(t, s.warnings, 2)
	assert.Contains(t, s.warnings[1].Summary, "module.typo matches nothing")
	assert.Contains(t, s.warnings[0].Summary, "n[2] matches nothing")

	s.target()
	s.apply(p)
	s.target("fake_thing.b")
	s.destroy(p)
	assert.Equal(t, list("delete c-1", "delete b-1"), s.changes())
	assert.Empty(t, s.state().Outputs)

	s.target("module.m")
	s.apply(nothing)
	assert.Equal(t, list("fake_thing.a"), s.stored())
}

func TestVariables(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) {
		size := infra.Variable(s, "size", infra.Var[infra.Number]{})
		infra.Validate(s, size, infra.Less(size, 3), "too large")
		infra.Count(s, "n", size, func(infra.Number) Thing { return Thing{Name: str("n")} })
	}
	s.fail(p, "var.size: the variable has no value")
	s.options.Vars = map[string]cty.Value{"size": cty.NumberIntVal(3)}
	s.fail(p, "too large")
	assert.Empty(t, s.log())
	s.options.Vars["size"] = cty.StringVal("2")
	assert.Equal(t, 2, s.apply(p).Counts.Add)
}

func TestDroppedInstancesGoBeforeNewOnesAndDoNotHoldThemUp(t *testing.T) {
	s := newStack(t)
	p := func(key string) declarations {
		return func(s *infra.Scope) {
			infra.ForEach(s, "each", infra.KeySet(infra.Strs(key)), func(key, _ infra.String) Thing { return Thing{Name: key} })
		}
	}
	s.apply(p("old"))
	s.options.Parallelism = 1
	s.failOn("delete old-1")
	s.fail(p("new"), "injected")
	assert.Equal(t, list("delete old-1", "create new"), s.changes())
}

func TestAnIDThatHoldsASecretIsInNoEvent(t *testing.T) {
	s := newStack(t)
	ids := map[string]bool{}
	s.options.Event = func(event plan.Event) { ids[event.Step.ObjectID] = true }
	p := func(s *infra.Scope) {
		infra.Add(s, "a", Thing{Name: infra.Sensitive(str("hush"))})
		thing(s, "b", Thing{Secret: str("hush")})
	}
	s.apply(p)
	s.destroy(p)
	assert.Equal(t, map[string]bool{"": true, "b-1": true}, ids)
}

func TestATargetedDestroySparesWhatOnlyTheProgramLinksToIt(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) {
		thing(s, "user", Thing{Value: thing(s, "a", Thing{}).ID})
		thing(s, "unrelated", Thing{})
	})
	s.target("fake_thing.a")
	s.destroy(func(s *infra.Scope) {
		thing(s, "unrelated", Thing{Value: thing(s, "a", Thing{}).ID})
		thing(s, "user", Thing{})
	})
	assert.Equal(t, list("delete user-1", "delete a-1"), s.changes())
}
