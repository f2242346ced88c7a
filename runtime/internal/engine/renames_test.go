package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
)

func topic(label, name string, options ...infra.ResourceOption) declarations {
	return func(s *infra.Scope) { infra.Add(s, label, Thing{Name: str(name)}, options...) }
}

func TestARenameWithoutAMoveDeletesFirst(t *testing.T) {
	for name, options := range map[string][]infra.ResourceOption{"plain": nil, "created before destroyed": {infra.CreateBeforeDestroy()}} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t)
			s.apply(topic("old", "news", options...))
			renamed := topic("new", "news", options...)
			assert.Contains(t, human.PlanText(s.plan(renamed)), `infra.Moved(s, "fake_thing.old", "fake_thing.new")`)
			s.failOn("delete news-1")
			s.fail(renamed, "injected")
			assert.Equal(t, list("delete news-1"), s.changes(), "the create waits for the delete to succeed")
			s.failOn()
			s.apply(renamed)
			assert.Equal(t, list("delete news-1", "create news"), s.changes())
		})
	}
}

func TestANameThatPassesToAnotherKeyIsFreedFirst(t *testing.T) {
	news := Thing{Name: str("news")}
	for name, keyed := range map[string]func(s *infra.Scope, keys infra.Map[infra.String]){
		"of a resource": func(s *infra.Scope, keys infra.Map[infra.String]) {
			infra.ForEach(s, "topic", keys, func(_, _ infra.String) Thing { return news }, infra.CreateBeforeDestroy())
		},
		"of a module": func(s *infra.Scope, keys infra.Map[infra.String]) {
			infra.ForEachModule(s, "site", keys, func(s *infra.Scope, _, _ infra.String) infra.String {
				return infra.Add(s, "topic", news, infra.CreateBeforeDestroy()).ID
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t)
			s.apply(func(s *infra.Scope) { keyed(s, infra.KeySet(infra.Strs("old"))) })
			s.apply(func(s *infra.Scope) { keyed(s, infra.KeySet(infra.Strs("new"))) })
			assert.Equal(t, list("delete news-1", "create news"), s.changes())
		})
	}
}

func TestDroppedObjectsGoBeforeNewOnesOfTheirType(t *testing.T) {
	s := newStack(t)
	s.apply(topic("old", "news"))
	next := func(s *infra.Scope) { thing(s, "user", Thing{Value: thing(s, "a", Thing{}).ID}) }
	assert.NotContains(t, human.PlanText(s.plan(next)), "infra.Moved")
	// With one slot, the longer path would go first.
	s.options.Parallelism = 1
	s.failOn("delete news-1")
	s.fail(next, "injected")
	assert.Equal(t, list("delete news-1", "create a", "create user"), s.changes())
}

func TestANameThatPassesToAnotherResourceIsFreedFirst(t *testing.T) {
	s := newStack(t)
	s.apply(topic("old", "news"))
	s.failOn("delete news-1")
	s.fail(func(s *infra.Scope) { topic("old", "archive")(s); topic("new", "news")(s) }, "injected")
	assert.Equal(t, list("delete news-1"), s.changes())
}

func TestAMoveFromATypeThatDoesNotExist(t *testing.T) {
	s := newStack(t)
	p := func(from string) declarations {
		return func(s *infra.Scope) { infra.Moved(s, from, infra.Add(s, "new", Thing{Name: str("news")})) }
	}
	s.fail(p("fake_thiing.old"), `its provider has no type fake_thiing`)
	s.apply(topic("old", "news"))
	s.fail(p("fkae_thing.old"), `Did you mean "fake_thing.old"?`)
	s.apply(p("fake_thing.old"))
	s.converged(p("fake_widget.old"))
	s.converged(p("null_resource.old"))
}

func TestAProviderDefersWhatItCannotPlanYet(t *testing.T) {
	s := newStack(t)
	s.editPlan = func(r *provider.PlanResponse) {
		s.mu.Lock()
		defer s.mu.Unlock()
		r.Deferred = text(r.Planned.State, "name") == "custom" && s.made["kind"] == 0
	}
	p := func(kind string) declarations {
		return func(s *infra.Scope) {
			each := infra.ForEach(s, "each", infra.KeySet(infra.Split(",", str("custom,plain"))),
				func(key, _ infra.String) Thing { return Thing{Name: key} }, infra.DependsOn(thing(s, kind, Thing{})))
			infra.Export(s, "id", thing(s, "user", Thing{Value: infra.Values(each).At(0).ID}).Output)
		}
	}
	s.fail(p("unrelated"), "fake_thing.each: provider fake cannot plan it, and nothing is left to do")
	result := s.apply(p("kind"))
	assert.Equal(t, list("fake_thing.each absent_prereq [fake_thing.kind]", "fake_thing.user deferred_prereq [fake_thing.each]"), deferrals(s.rounds[0]))
	assert.Equal(t, 4, result.Counts.Add)
	assert.Equal(t, "custom-1", result.Outputs["id"].AsString())
	s.converged(p("kind"))
}

func TestWhatAProviderNeedsMayTakeAMomentToShow(t *testing.T) {
	s := newStack(t)
	asked := 0
	s.editPlan = func(r *provider.PlanResponse) {
		if text(r.Planned.State, "name") == "custom" {
			asked++
			r.Deferred = asked <= 2
		}
	}
	result := s.apply(func(s *infra.Scope) { thing(s, "custom", Thing{}, infra.DependsOn(thing(s, "kind", Thing{}))) })
	assert.Equal(t, list("create kind", "create custom"), s.changes())
	assert.Equal(t, 2, result.Rounds)
}
