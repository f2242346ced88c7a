package engine_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
)

// saved plans a program, and returns the plan as it comes back from a file.
func (s *stack) saved(p declarations) *plan.Plan {
	s.t.Helper()
	made, path := s.plan(p), filepath.Join(s.options.Dir, "plan")
	require.NoError(s.t, plan.Save(path, made))
	loaded, err := plan.Load(s.t.Context(), path, nil)
	require.NoError(s.t, err)
	require.Equal(s.t, human.PlanText(made), human.PlanText(loaded))
	return loaded
}

func (s *stack) applySaved(p declarations) *plan.Result {
	s.t.Helper()
	saved := s.saved(p)
	result, err := s.session(p).ApplySaved(s.ctx, saved)
	require.NoError(s.t, err)
	return result
}

func TestSavedPlansDoWhatWasReviewed(t *testing.T) {
	s := newStack(t)
	p := func(key string) declarations {
		return func(s *infra.Scope) {
			chain(key, "x")(s)
			seen := infra.Read(s, "l", Look{Name: infra.Sensitive(str("name"))}).Output
			thing(s, "d", Thing{Key: str(key), Value: seen, Token: str("token")})
		}
	}
	s.applySaved(p("1"))
	assert.Empty(t, s.log("look", "read"))
	assert.Equal(t, "seen-name", text(s.objects["d-1"].state, "value"))
	assert.Equal(t, "token", s.objects["d-1"].token)
	assert.Equal(t, plan.Counts{Add: 3, Change: 1, Destroy: 3}, s.applySaved(p("2")).Counts)
	s.converged(p("2"))
	s.request.Mode = plan.Destroy
	s.applySaved(p("2"))
	assert.Empty(t, s.objects)
	assert.Empty(t, s.stored())
}

func TestASavedPlanAppliesOneRound(t *testing.T) {
	s := newStack(t)
	p := platform{key: "1", apps: list("kept", "dropped")}.declare
	assert.Len(t, s.applySaved(p).Remaining, 2)
	assert.Equal(t, list("create cluster"), s.changes())
	assert.Empty(t, s.applySaved(p).Remaining)

	s.applySaved(platform{key: "2", apps: list("kept")}.declare)
	assert.Equal(t, list("delete dropped-1@cluster-1", "delete cluster-1", "create cluster"), s.changes())
}

func TestStalePlansAreRefused(t *testing.T) {
	s := newStack(t)
	p := func(extra ...string) declarations {
		return func(s *infra.Scope) {
			for _, name := range extra {
				thing(s, name, Thing{})
			}
			thing(s, "a", Thing{Value: infra.Variable(s, "v", infra.Var[infra.String]{Default: str("default")})})
		}
	}
	s.options.Vars = map[string]cty.Value{"v": cty.StringVal("reviewed")}
	saved := s.saved(p("x", "y"))
	refused := func(p declarations, message string) {
		t.Helper()
		_, err := s.session(p).ApplySaved(s.ctx, saved)
		require.ErrorContains(t, err, message)
		assert.Empty(t, s.changes())
	}
	refused(p("x"), "the program has changed")

	s.options.Vars["v"] = cty.StringVal("other")
	refused(p("x", "y"), `another value of the variable "v"`)
	s.options.Vars, s.options.Workspace = nil, "other"
	refused(p("x", "y"), `made for the workspace "default"`)
	s.options.Workspace = ""
	saved.Basis.Providers[fakeSource.String()] = "0.9.0"
	refused(p("x", "y"), "provider example.com/test/fake has changed")
	delete(saved.Basis.Providers, fakeSource.String())

	_, err := s.session(p("y", "x")).ApplySaved(s.ctx, saved)
	require.NoError(t, err, "the order of declarations does not count")
	assert.Equal(t, "reviewed", text(s.objects["a-1"].state, "value"))
	refused(p("x", "y"), "the state has changed")
}

func TestEveryEditOfAProgramMakesItsPlanStale(t *testing.T) {
	s := newStack(t)
	declare := func(b Thing, options ...infra.ResourceOption) declarations {
		return func(s *infra.Scope) { thing(s, "a", Thing{}); thing(s, "b", b, options...) }
	}
	pairs := func(pick func(key, value infra.String) infra.String) Thing {
		return Thing{Tags: infra.TransformMap(infra.StrMap(map[string]string{"k": "v"}), pick)}
	}
	programs := []declarations{
		declare(Thing{}), declare(Thing{Value: str("x")}), declare(Thing{Key: str("x")}), declare(Thing{Value: infra.Sensitive(str("x"))}),
		declare(Thing{Token: infra.Sensitive(str("x"))}), declare(Thing{Token: infra.Sensitive(str("y"))}),
		declare(Thing{Value: infra.Upper(str("x"))}), declare(Thing{Value: infra.Lower(str("x"))}),
		declare(pairs(func(key, _ infra.String) infra.String { return key })), declare(pairs(func(_, value infra.String) infra.String { return value })),
		declare(Thing{}, infra.PreventDestroy()), declare(Thing{}, infra.CreateBeforeDestroy()), declare(Thing{}, infra.IgnoreAllChanges()),
		declare(Thing{}, infra.Postcondition(func(self *Thing) infra.Bool { return infra.IsNull(self.Key) }, "holds")),
		func(s *infra.Scope) { thing(s, "b", Thing{}, infra.DependsOn(thing(s, "a", Thing{}))) },
		func(s *infra.Scope) { declare(Thing{})(s); infra.Configure(s, Fake{Host: str("h")}) },
		func(s *infra.Scope) { declare(Thing{})(s); infra.Export(s, "o", str("x")) },
		func(s *infra.Scope) { declare(Thing{})(s); infra.Forget(s, "fake_thing.c") },
		func(s *infra.Scope) { declare(Thing{})(s); infra.Moved(s, "fake_thing.c", "fake_thing.b") },
	}
	for i, made := range programs {
		planned := s.plan(made)
		for j, other := range programs {
			assert.Equal(t, i == j, s.session(other).Made(planned), "programs %d and %d", i, j)
		}
	}
}
