package engine_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

const aIsHeld = "fake_thing.a is held, because an earlier run was interrupted while it was creating it"

// loseReplies applies a program, and loses the reply to each create of an object with one of these names.
func (s *stack) loseReplies(p declarations, names ...string) {
	s.t.Helper()
	s.editResult = func(r *provider.ApplyResponse) error {
		if r.New.State.IsNull() || !slices.Contains(names, text(r.New.State, "name")) {
			return nil
		}
		*r = provider.ApplyResponse{New: provider.Object{State: cty.NullVal(r.New.State.Type())}, Lost: true}
		return errors.New("the provider crashed")
	}
	s.fail(p, "the provider crashed")
	s.editResult = nil
}

func onlyA(s *infra.Scope) { thing(s, "a", Thing{}) }

func TestAnInterruptedCreateIsHeldWithItsDependents(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) { thing(s, "user", Thing{}) })
	s.loseReplies(func(s *infra.Scope) { onlyA(s); thing(s, "user", Thing{}) }, "a")
	p := func(s *infra.Scope) {
		thing(s, "user", Thing{Key: thing(s, "a", Thing{}).ID})
		thing(s, "other", Thing{})
	}
	s.fail(p, aIsHeld)
	assert.Equal(t, list("create other"), s.changes(), "the dependent is not even deleted")
	s.fail(p, "apply --replace 'fake_thing.a'")
	_, err := s.session(p).ApplySaved(s.ctx, s.saved(p))
	require.ErrorContains(t, err, aIsHeld)
	assert.Empty(t, s.changes())

	require.NoError(t, s.session(p).Import(s.ctx, s.address("fake_thing.a"), "a-1"))
	s.apply(p)
	assert.Equal(t, list("delete user-1", "create user"), s.changes())
	assert.Empty(t, s.state().Interrupted)
}

func TestOnlyTheInterruptedInstanceIsHeld(t *testing.T) {
	s := newStack(t)
	p := func(keys string) declarations {
		return func(s *infra.Scope) {
			infra.ForEach(s, "each", infra.KeySet(infra.Split(",", str(keys))), func(key, _ infra.String) Thing { return Thing{Name: key} })
		}
	}
	s.loseReplies(p("x"), "x")
	s.fail(p("x,y"), `fake_thing.each["x"] is held`)
	assert.Equal(t, list("create y"), s.changes())
}

func TestWaysToSettleAnInterruptedCreate(t *testing.T) {
	for name, settle := range map[string]func(*stack){
		"replace": func(s *stack) {
			s.request.Replace = []addrs.Instance{s.address("fake_thing.a")}
			s.failOn("create a")
			s.fail(onlyA, "injected")
			require.NotEmpty(s.t, s.state().Interrupted, "a create that fails settles nothing")
			s.failOn()
			s.apply(onlyA)
		},
		"yes": func(s *stack) {
			_, err := s.session(onlyA).Apply(s.ctx, s.request, func(p *plan.Plan) error { p.Release(); return nil })
			require.NoError(s.t, err)
		},
		"import": func(s *stack) {
			s.apply(func(s *infra.Scope) { infra.Import(s, thing(s, "a", Thing{}), "a-1") })
			assert.Empty(s.t, s.changes())
		},
		"forget":   func(s *stack) { s.apply(func(s *infra.Scope) { infra.Forget(s, "fake_thing.a") }) },
		"state rm": func(s *stack) { s.remove("fake_thing.a") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t)
			s.loseReplies(onlyA, "a")
			settle(s)
			assert.Empty(t, s.state().Interrupted)
		})
	}
}

func TestNoRunForgetsAnInterruptedCreate(t *testing.T) {
	s := newStack(t)
	s.loseReplies(hosted(""), "a")
	s.target("fake_thing.b")
	s.apply(hosted(""))
	s.target()
	s.request.Mode = plan.RefreshOnly
	s.apply(hosted(""))
	s.request.Mode = plan.Destroy
	s.fail(hosted(""), aIsHeld)
	assert.Equal(t, list("delete b-1"), s.changes())
	s.request.Mode = plan.Normal
	s.fail(nothing, "state rm 'fake_thing.a'")

	renamed := func(s *infra.Scope) { infra.Moved(s, "fake_thing.a", infra.Add(s, "z", Thing{Name: str("a")})) }
	s.fail(renamed, "fake_thing.z is held")
	_, err := s.session(nothing).Move(s.ctx, addrs.Target(s.address("fake_thing.a")), addrs.Target(s.address("fake_thing.z")), false)
	require.NoError(t, err)
	s.fail(func(s *infra.Scope) { infra.Add(s, "z", Thing{Name: str("a")}) }, "fake_thing.z is held")
	assert.Len(t, s.state().Interrupted, 1)
	assert.Equal(t, 1, s.made["a"])
}

func TestAnInterruptedReplacementKeepsTheOldObject(t *testing.T) {
	s := newStack(t)
	p := func(key string) declarations {
		return func(s *infra.Scope) { thing(s, "a", Thing{Key: str(key)}, infra.CreateBeforeDestroy()) }
	}
	s.apply(p("1"))
	s.loseReplies(p("2"), "a")
	s.fail(p("2"), "The state has the object that it was to replace")
	s.fail(p("1"), aIsHeld)
	assert.Len(t, s.objects, 2)
}

func TestACreateThatAnInterruptCutShortIsHeld(t *testing.T) {
	s := newStack(t)
	ctx, interrupt := context.WithCancel(s.ctx)
	s.intercept = func(call string) error {
		if call == "create a" {
			interrupt()
		}
		return ctx.Err()
	}
	_, err := s.session(onlyA).Apply(ctx, s.request, func(*plan.Plan) error { return nil })
	require.Error(t, err)
	s.failOn()
	s.fail(onlyA, aIsHeld)
}

func TestAHeldObjectIsLookedUpByItsIdentity(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) { infra.Add(s, "a", Bucket{Name: str("a")}) }
	s.loseReplies(p, "a")
	s.fail(p, `The object exists: the provider finds one with name = "a".`)
	s.fail(p, "import 'fake_bucket.a' 'a-1'")
	s.failOn("import a-1")
	s.fail(p, "The object may exist")
	s.failOn()
	clear(s.objects)
	s.fail(p, `The provider finds no object with name = "a"`)
}

func TestALocalProviderGoesOn(t *testing.T) {
	s := newStack(t)
	s.apply(onlyA)
	s.editState(func(stored *state.State) {
		for _, address := range list("terraform_data.x", "random_pet.dropped") {
			stored.Interrupt(state.Operation{Action: state.Create, Addr: s.address(address).Current()})
		}
	})
	assert.Equal(t, 1, s.apply(func(s *infra.Scope) { onlyA(s); infra.Add(s, "x", terraform.Data{}) }).Counts.Add)
	assert.Empty(t, s.state().Interrupted)
}
