package engine_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

func (s *stack) warned() (texts []string) {
	for _, warning := range s.warnings {
		texts = append(texts, warning.Address+": "+warning.Summary)
	}
	return texts
}

func TestACheckWarnsInEachPlanAndApply(t *testing.T) {
	s := newStack(t)
	p := func(root *infra.Scope) {
		a := thing(root, "a", Thing{Value: str("down")})
		infra.Check(root.Module("m"), "up", a.Output.Is("up"), infra.Format("It is %s.", a.Output))
	}
	const failure = "module.m.check.up: a condition does not hold: It is down."
	s.apply(p)
	assert.Equal(t, list("module.m.check.up: the check cannot be decided until the plan is applied", failure), s.warned())
	s.converged(p)
	assert.Equal(t, list(failure), s.warned())
	assert.Equal(t, plan.Violated, s.plan(p).Assertions[0].Status)
	s.destroy(p)
	assert.Empty(t, s.warnings)
}

func asserting(value string) declarations {
	component := func(s *infra.Scope, state infra.String) { infra.Assert(s, state.Is("up"), "It must be up.") }
	return func(root *infra.Scope) {
		thing(root, "other", Thing{})
		component(root.Module("m"), thing(root, "a", Thing{Value: str(value)}).Output)
	}
}

func TestAnAssertFailsAsSoonAsItIsKnown(t *testing.T) {
	s := newStack(t)
	s.target("fake_thing.a")
	path := filepath.Join(s.options.Dir, "plan")
	require.NoError(t, plan.Save(path, s.plan(asserting("down"))))
	saved, err := plan.Load(t.Context(), path, nil)
	require.NoError(t, err)
	_, err = s.session(asserting("down")).ApplySaved(s.ctx, saved)
	require.Error(t, err)
	assert.Regexp(t, `^checks_test.go:\d+: module.m.assert.1: .*It must be up.\n  Called from checks_test.go:\d+\.$`, err.Error())
	assert.Equal(t, list("fake_thing.a"), s.stored())

	s.target()
	s.fail(asserting("down"), "It must be up.")
	assert.Empty(t, s.changes())
	s.target("fake_thing.other")
	s.apply(asserting("down"))
	s.target()
	s.apply(asserting("up"))
	assert.Empty(t, s.warnings)
}

func TestACheckReadsItsDataSourceLastAndOnlyWarnsOfIt(t *testing.T) {
	s := newStack(t)
	graph := graphOf(t, func(root *infra.Scope) {
		thing(root, "a", Thing{})
		infra.Check(root, "health", infra.Read(root, "probe", Look{Name: str("probe")}).Output.Is("up"), "It is down.")
	})
	// Only HCL can declare a data source inside a check.
	graph.Checks[0].Data, graph.Resources[1].Scoped = graph.Resources[1], true
	apply := func() {
		s.calls, s.warnings = nil, nil
		_, err := engine.New(graph, s.options).Apply(s.ctx, s.request, func(*plan.Plan) error { return nil })
		require.NoError(t, err)
	}
	s.look = func(string) string { return map[bool]string{true: "down", false: "up"}[len(s.made) > 0] }
	apply()
	assert.Equal(t, list("check.health: a condition does not hold: It is down."), s.warned(), "it was up while the plan was made")
	assert.Contains(t, s.stored(), "data.fake_look.probe")

	s.failOn("look probe")
	apply()
	assert.Equal(t, list("data.fake_look.probe: injected failure of look probe"), s.warned())
	assert.Equal(t, list("fake_thing.a"), s.stored())
}
