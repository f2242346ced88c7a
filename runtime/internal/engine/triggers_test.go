package engine_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
)

// watched replaces b, which is made before it is destroyed, when x changes.
func watched(x Thing) declarations {
	return func(s *infra.Scope) {
		thing(s, "b", Thing{}, infra.ReplaceTriggeredBy(thing(s, "x", x)), infra.CreateBeforeDestroy())
	}
}

func TestATriggerFiresWhenItsObjectIsMadeAgain(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) {
		x := thing(s, "x", Thing{})
		thing(s, "whole", Thing{}, infra.ReplaceTriggeredBy(x))
		thing(s, "id", Thing{}, infra.ReplaceTriggeredBy(x.ID))
		thing(s, "name", Thing{}, infra.ReplaceTriggeredBy(x.Name))
	}
	s.apply(p)
	want := list("delete-then-create fake_thing.id", "delete-then-create fake_thing.whole", "create fake_thing.x")
	delete(s.objects, "x-1")
	assert.Equal(t, want, actions(s.plan(p)))

	s.request.Mode = plan.RefreshOnly
	s.apply(p)
	s.request.Mode = plan.Normal
	s.apply(p)
	assert.Equal(t, want, actions(s.rounds[0]), "a refresh that drops the object does not lose the trigger")
	s.converged(p)
}

func TestATriggerIsTheReasonForATaintedObjectToo(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) { thing(s, "x", Thing{Value: str("v")}) })
	s.editResult = func(*provider.ApplyResponse) error { return errors.New("timed out") }
	s.fail(watched(Thing{Value: str("v")}), "timed out")
	assert.Equal(t, plan.ReplaceBecauseTainted, s.plan(watched(Thing{Value: str("v")})).Changes[0].Reason)
	assert.Equal(t, plan.ReplaceByTriggers, s.plan(watched(Thing{Value: str("w")})).Changes[0].Reason)
}

func TestATriggerFiresOnlyOnARealChange(t *testing.T) {
	s := newStack(t)
	p := func(key, value string) declarations {
		return func(s *infra.Scope) {
			watched(Thing{Value: thing(s, "source", Thing{Key: str(key), Value: str(value)}).Output})(s)
		}
	}
	s.apply(func(s *infra.Scope) { thing(s, "b", Thing{}) })
	s.apply(p("1", "v"))
	assert.Equal(t, 1, s.made["b"], "a new trigger has not changed")
	s.apply(p("2", "v"))
	assert.Equal(t, list("fake_thing.b trigger_unknown [fake_thing.x]"), deferrals(s.rounds[0]))
	assert.Equal(t, 1, s.made["b"], "what was unknown has turned out the same")
	s.apply(p("3", "w"))
	assert.Equal(t, 2, s.made["b"])
	s.converged(p("3", "w"))
}

func TestAValueThatOnlyTurnsSecretFiresNoTrigger(t *testing.T) {
	s := newStack(t)
	s.apply(watched(Thing{Value: str("v")}))
	assert.Equal(t, list("update fake_thing.x"), actions(s.plan(watched(Thing{Value: infra.Sensitive(str("v"))}))))
}

func TestATriggeredReplacementOutlivesItsRun(t *testing.T) {
	next := watched(Thing{Value: str("2")})
	for name, fallShort := range map[string]func(*stack){
		"it fails": func(s *stack) {
			s.failOn("create b")
			s.fail(next, "injected")
			s.failOn()
		},
		"it is not targeted": func(s *stack) {
			s.target("fake_thing.x")
			s.apply(next)
			s.target()
		},
		"the trigger's reply is lost": func(s *stack) {
			s.editResult = func(r *provider.ApplyResponse) error {
				r.Lost = true
				return errors.New("the provider crashed")
			}
			s.fail(next, "crashed")
			s.editResult = nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t)
			s.apply(watched(Thing{Value: str("1")}))
			fallShort(s)
			s.apply(next)
			assert.Equal(t, list("create b", "delete b-1"), s.changes())
			s.converged(next)
		})
	}
}

func TestATriggerWhoseChangeFailedOwesNothing(t *testing.T) {
	s := newStack(t)
	s.apply(watched(Thing{Value: str("1")}))
	s.failOn("update x-1")
	s.fail(watched(Thing{Value: str("2")}), "injected")
	s.converged(watched(Thing{Value: str("1")}))
}

func TestADeferredReplacementIsStored(t *testing.T) {
	s := newStack(t)
	s.apply(unknownKeys("x"))
	p := unknownKeys("x,y")
	s.request.Replace = []addrs.Instance{s.address(`fake_thing.each["x"]`)}
	shown := human.PlanText(s.plan(p))
	assert.Contains(t, shown, "(the replacement of fake_thing.after is pending)")
	assert.Contains(t, shown, `(the replacement of fake_thing.each["x"] is pending)`)
	s.applySaved(p)

	s.request.Replace = nil
	assert.Contains(t, human.PlanText(s.plan(p)), "the replacement is pending from an earlier round or run")
	s.apply(p)
	assert.Equal(t, list("delete-then-create fake_thing.after", `delete-then-create fake_thing.each["x"]`, `create fake_thing.each["y"]`), actions(s.rounds[0]))
	s.converged(p)
}

func TestRemovingATriggerCallsOffItsReplacement(t *testing.T) {
	s := newStack(t)
	s.apply(watched(Thing{}))
	s.target("fake_thing.x")
	s.apply(watched(Thing{Value: str("2")}))
	s.target()
	require.NotEmpty(t, s.object("fake_thing.b").Owed)
	s.apply(func(s *infra.Scope) { thing(s, "x", Thing{Value: str("2")}); thing(s, "b", Thing{}) })
	s.converged(watched(Thing{Value: str("2")}))
}
