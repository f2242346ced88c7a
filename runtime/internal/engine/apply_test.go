package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// chain is c on b on a, where a is replaced when its key changes.
func chain(key, value string, options ...infra.ResourceOption) declarations {
	return func(s *infra.Scope) {
		a := thing(s, "a", Thing{Key: str(key), Value: str(value)})
		b := thing(s, "b", Thing{Key: a.ID}, options...)
		c := thing(s, "c", Thing{Value: b.ID})
		infra.Export(s, "c", c.Output)
	}
}

func TestCreateUpdateReplaceDestroy(t *testing.T) {
	s := newStack(t)
	result := s.apply(chain("1", "x"))
	assert.Equal(t, list("create a", "create b", "create c"), s.changes())
	assert.Equal(t, plan.Counts{Add: 3}, result.Counts)
	assert.Equal(t, cty.StringVal("b-1"), result.Outputs["c"])
	assert.Equal(t, "[fake_thing.a fake_thing.b]", fmt.Sprint(s.object("fake_thing.c").Dependencies.Closure()))
	s.converged(chain("1", "x"))

	s.apply(chain("1", "y"))
	assert.Equal(t, list("update a-1"), s.changes())

	result = s.apply(chain("2", "y"))
	assert.Equal(t, list("delete b-1", "delete a-1", "create a", "create b", "update c-1"), s.changes())
	assert.Equal(t, plan.Counts{Add: 2, Change: 1, Destroy: 2}, result.Counts)
	assert.Equal(t, cty.StringVal("b-2"), result.Outputs["c"])

	s.destroy(chain("2", "y"))
	assert.Equal(t, list("delete c-1", "delete b-2", "delete a-2"), s.changes())
	assert.Empty(t, s.stored())
	assert.Empty(t, s.state().Outputs)
}

func TestOnlyTheCallsThatAreNeeded(t *testing.T) {
	s := newStack(t)
	s.options.Parallelism = 1
	p := func(s *infra.Scope) {
		infra.Alias(s, "idle", Fake{Host: str("idle")})
		infra.Configure(s, Fake{})
		thing(s, "b", Thing{Value: thing(s, "a", Thing{}).ID})
	}
	s.apply(p)
	assert.Equal(t, list("configure provider", "validate a", "plan a", "validate b", "plan b",
		"configure provider", "plan a", "create a", "validate b", "plan b", "create b"),
		slices.DeleteFunc(s.log(), func(call string) bool { return call == "start provider" }))
	assert.Len(t, s.log("start"), 2)

	serial := s.state().Serial
	s.apply(p)
	assert.ElementsMatch(t, list("start provider", "configure provider",
		"upgrade a", "read a-1", "validate a", "plan a", "upgrade b", "read b-1", "validate b", "plan b"), s.log())
	assert.Equal(t, serial, s.state().Serial, "an apply that finds nothing writes nothing")

	s.destroy(p)
	assert.ElementsMatch(t, list("start provider", "configure provider", "start provider", "configure provider",
		"upgrade a", "read a-1", "upgrade b", "read b-1", "delete b-1", "delete a-1"), s.log())
}

func TestAStepStartsWhenItsOwnDependenciesEnd(t *testing.T) {
	s := newStack(t)
	reached := make(chan struct{})
	s.intercept = func(call string) error {
		switch call {
		case "create slow":
			<-reached
		case "create c":
			close(reached)
		}
		return nil
	}
	s.apply(func(s *infra.Scope) {
		thing(s, "slow", Thing{})
		chain("1", "x")(s)
	})
	assert.Len(t, s.stored(), 4)
}

func TestParallelismIsReachedAndKept(t *testing.T) {
	s := newStack(t)
	s.options.Parallelism = 3
	var running, most, arrived atomic.Int32
	full := make(chan struct{})
	s.intercept = func(call string) error {
		now := running.Add(1)
		defer running.Add(-1)
		if now > 3 {
			most.Store(now)
		}
		if call == "create n" {
			if arrived.Add(1) == 3 {
				close(full)
			}
			<-full
		}
		return nil
	}
	s.apply(func(s *infra.Scope) {
		infra.Count(s, "n", 40, func(infra.Number) Thing { return Thing{Name: str("n")} })
	})
	assert.Zero(t, most.Load())
	assert.Len(t, s.stored(), 40)
}

func TestAFailureSkipsOnlyItsDependents(t *testing.T) {
	s := newStack(t)
	var events []string
	s.options.Event = func(e plan.Event) {
		if e.Kind == plan.StepFailed || e.Kind == plan.StepSkipped {
			events = append(events, fmt.Sprint(e.Kind == plan.StepFailed, " ", e.Step.Addr))
		}
	}
	p := func(s *infra.Scope) {
		chain("1", "x")(s)
		infra.Export(s, "other", thing(s, "other", Thing{}).ID)
	}
	s.failOn("create b")
	result, err := s.tryApply(p)
	require.Error(t, err)
	assert.Regexp(t, `^stack_test.go:\d+: fake_thing.b: injected failure of create b$`, err.Error())
	assert.Equal(t, list("fake_thing.a", "fake_thing.other"), s.stored())
	assert.Equal(t, list("true fake_thing.b", "false fake_thing.c"), events)
	assert.Equal(t, map[string]cty.Value{"other": cty.StringVal("other-1")}, result.Outputs)
	assert.Empty(t, s.state().Interrupted)

	s.failOn()
	s.apply(p)
	assert.Equal(t, list("create b", "create c"), s.changes())
}

func TestACreateThatFailsLateIsTaintedAndReplaced(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) { thing(s, "a", Thing{}) }
	s.editResult = func(*provider.ApplyResponse) error { return errors.New("timed out") }
	s.fail(p, "timed out")
	assert.True(t, s.object("fake_thing.a").Tainted)

	s.editResult = nil
	s.apply(p)
	assert.Equal(t, plan.ReplaceBecauseTainted, s.rounds[0].Changes[0].Reason)
	assert.Equal(t, list("delete a-1", "create a"), s.changes())
	assert.False(t, s.object("fake_thing.a").Tainted)
}

func TestAnUpdateThatFailsLateIsSavedUntainted(t *testing.T) {
	s := newStack(t)
	s.apply(chain("1", "x"))
	s.editResult = func(*provider.ApplyResponse) error { return errors.New("timed out") }
	s.fail(chain("1", "y"), "timed out")
	assert.False(t, s.object("fake_thing.a").Tainted)
	assert.Contains(t, string(s.object("fake_thing.a").Attributes), `"value":"y"`)
}

func TestProvidersThatBreakTheRules(t *testing.T) {
	p := func(s *infra.Scope) { thing(s, "a", Thing{Value: str("x"), Token: str("t0ken-value")}) }
	for message, spoil := range map[string]func(cty.Value) cty.Value{
		"value: provider fake did not keep to its plan":   func(v cty.Value) cty.Value { return with(v, "value", cty.StringVal("X")) },
		"provider fake left values unknown":               func(v cty.Value) cty.Value { return with(v, "output", cty.UnknownVal(cty.String)) },
		"token: provider fake returned a value for a wri": func(v cty.Value) cty.Value { return with(v, "token", cty.StringVal("t0ken-value")) },
	} {
		t.Run(message, func(t *testing.T) {
			s := newStack(t)
			s.editResult = func(r *provider.ApplyResponse) error {
				r.New.State = spoil(r.New.State)
				return nil
			}
			_, err := s.tryApply(p)
			require.ErrorContains(t, err, message)
			require.ErrorContains(t, err, "bug in the provider")
			assert.True(t, s.object("fake_thing.a").Tainted, "the result is kept")
			assert.NotContains(t, string(s.object("fake_thing.a").Attributes), "t0ken-value")
		})
	}
}

func TestLegacyProvidersAreTolerated(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) { thing(s, "a", Thing{Value: str("x")}) }
	legacy := false
	s.editPlan = func(r *provider.PlanResponse) {
		r.Planned.State, r.LegacyTypeSystem = with(r.Planned.State, "key", cty.StringVal("default")), legacy
	}
	s.editResult = func(r *provider.ApplyResponse) error {
		r.New.State, r.LegacyTypeSystem = with(r.New.State, "value", cty.StringVal("X")), true
		return nil
	}
	s.fail(p, "key: provider fake planned a value")
	assert.Empty(t, s.changes())
	legacy = true
	s.apply(p)
	assert.Contains(t, string(s.object("fake_thing.a").Attributes), `"key":"default"`)
}

func TestAFinalPlanMustMatchTheReviewedOne(t *testing.T) {
	s := newStack(t)
	s.apply(chain("1", "x"))
	_, err := s.session(chain("1", "y")).Apply(s.ctx, s.request, func(*plan.Plan) error {
		s.editPlan = func(r *provider.PlanResponse) {
			r.RequiresReplace, r.LegacyTypeSystem = []cty.Path{cty.GetAttrPath("value")}, true
		}
		return nil
	})
	require.ErrorContains(t, err, "the update turned into a replacement")
	assert.Empty(t, s.changes())
}

func TestALostReplyIsReportedByTheNextCommand(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) { thing(s, "a", Thing{}) }
	s.editResult = func(r *provider.ApplyResponse) error {
		*r = provider.ApplyResponse{Lost: true}
		return errors.New("crashed")
	}
	s.fail(p, "crashed")
	s.editResult = nil
	s.plan(p)
	require.Len(t, s.warnings, 1)
	assert.Contains(t, s.warnings[0].Error(), "import 'fake_thing.a' ID")

	require.NoError(t, s.session(p).Import(s.ctx, s.address("fake_thing.a"), "a-1"))
	s.converged(p)
	assert.Empty(t, s.warnings)
}

func TestAPanicFailsOnlyItsStep(t *testing.T) {
	s := newStack(t)
	s.intercept = func(call string) error {
		if call == "create b" {
			panic("boom")
		}
		return nil
	}
	s.fail(chain("1", "x"), "internal error: boom")
	assert.Equal(t, list("fake_thing.a"), s.stored())
	assert.Len(t, s.state().Interrupted, 1)
}

func TestAnInterruptSavesWhatWasRunning(t *testing.T) {
	s := newStack(t)
	ctx, cancel := context.WithCancel(s.ctx)
	s.ctx = ctx
	s.intercept = func(call string) error {
		if call == "create b" {
			cancel()
			<-s.stopped
		}
		return nil
	}
	result, err := s.tryApply(chain("1", "x"))
	require.ErrorIs(t, err, engine.ErrInterrupted)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 2, result.Counts.Add)
	assert.Equal(t, list("fake_thing.a", "fake_thing.b"), s.stored())

	s.ctx = t.Context()
	s.apply(chain("1", "x"))
	assert.Equal(t, list("create c"), s.changes())
}

func TestAnInterruptWhilePlanningStartsNothing(t *testing.T) {
	s := newStack(t)
	ctx, cancel := context.WithCancel(s.ctx)
	s.ctx = ctx
	s.intercept = func(call string) error {
		if call == "plan c" {
			cancel()
		}
		return nil
	}
	_, err := s.tryApply(chain("1", "x"))
	require.ErrorIs(t, err, engine.ErrInterrupted)
	assert.Empty(t, s.rounds)
	assert.Empty(t, s.changes())
}

func TestADeclinedPlanChangesNothing(t *testing.T) {
	s := newStack(t)
	s.apply(chain("1", "x"))
	before, declined := s.state(), errors.New("declined")
	s.editA("value", cty.StringVal("drifted"))
	_, err := s.session(chain("2", "x")).Apply(s.ctx, s.request, func(*plan.Plan) error { return declined })
	require.ErrorIs(t, err, declined)
	assert.Empty(t, s.changes())
	assert.Equal(t, before.Serial, s.state().Serial)
}

func TestEveryMistakeIsReportedAtOnce(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) {
		a := thing(s, "a", Thing{Value: str("bad one")})
		thing(s, "b", Thing{Key: a.ID, Value: infra.Sensitive(str("bad and secret"))})
		later := infra.Alias(s, "later", Fake{Host: thing(s, "host", Thing{}).ID})
		infra.Configure(s, Fake{})
		thing(s, "deferred", Thing{Value: str("bad too")}, infra.Using(later))
	}
	_, applyErr := s.tryApply(p)
	assert.Empty(t, s.changes())
	for _, err := range []error{applyErr, s.session(p).Validate(s.ctx)} {
		var found []string
		for _, problem := range diag.FromError(err) {
			assert.NotZero(t, problem.Pos.Line)
			found = append(found, problem.Address+" "+problem.Attribute+" "+problem.Summary)
		}
		assert.ElementsMatch(t, list(`fake_thing.a value "bad one" is not allowed`, `fake_thing.b value "(sensitive value)" is not allowed`,
			`fake_thing.deferred value "bad too" is not allowed`), found)
	}
	assert.Empty(t, s.log("configure"), "validation configures nothing")
}

func TestBindingsThatDoNotFit(t *testing.T) {
	type Gone struct {
		infra.IsResource[Fake] `corbel:"fake_gone"`
	}
	type Newer struct {
		infra.IsResource[Fake] `corbel:"fake_thing"`
		Name                   infra.String `corbel:"name,required"`
		Colour                 infra.String `corbel:"colour,optional"`
	}
	s := newStack(t)
	_, err := s.tryApply(func(s *infra.Scope) {
		infra.Add(s, "a", Gone{})
		infra.Add(s, "b", Newer{Name: str("b"), Colour: str("red")})
	})
	problems := diag.FromError(err)
	require.Len(t, problems, 2)
	assert.Contains(t, problems[0].Summary, "has no type fake_gone")
	assert.Equal(t, "colour", problems[1].Attribute)
	for _, problem := range problems {
		assert.Contains(t, problem.Detail, "corbel gen")
	}
}

func TestEventsTellTheCriticalPath(t *testing.T) {
	s := newStack(t)
	var finished []plan.Event
	s.options.Event = func(e plan.Event) {
		if e.Kind == plan.StepFinished {
			finished = append(finished, e)
		}
	}
	s.apply(chain("1", "x"))
	require.Len(t, finished, 3)
	for i, e := range finished {
		assert.Equal(t, []int{i + 1, 3, i + 1, i}, []int{e.Done, e.Total, e.Step.ID, e.Step.WaitedFor})
	}
	assert.Equal(t, "c-1", finished[2].Step.ObjectID)
}

func TestAProviderThatCannotStartIsNamedOnce(t *testing.T) {
	s := newStack(t)
	s.options.InProcess, s.options.PluginDir = nil, t.TempDir()
	dir := filepath.Join(s.options.PluginDir, fakeSource.String(), "1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	require.NoError(t, os.MkdirAll(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "terraform-provider-fake"), []byte("no program"), 0o700))
	_, err := s.tryApply(chain("1", "x"))
	require.ErrorContains(t, err, "cannot start provider fake")
	assert.Len(t, diag.FromError(err), 1)
	assert.Empty(t, s.stored())
}
