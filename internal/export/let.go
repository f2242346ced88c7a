package export

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// What cannot be a local, because it uses an element or must stay under a condition, is
// named within its expression, just above its uses: [for value in [VALUE] : USES][0].

// lets holds the names within one expression.
type lets struct {
	// plan holds what to name at each node. It is nil between expressions.
	plan  map[expr.Expr][]let
	bound map[expr.Expr]syntax.Expr
}

type let struct {
	e       expr.Expr
	guarded bool
}

func (s *scope) isNamed(e expr.Expr) bool {
	_, bound := s.lets.bound[e]
	return bound || s.hoistedAs(e) != nil
}

func (s *scope) planLets(root expr.Expr) map[expr.Expr][]let {
	f := newForest(&s.measure, func(e expr.Expr) bool { return e != root && s.isNamed(e) })
	f.plant(root)
	f.finish()
	plan := map[expr.Expr][]let{}
	for _, v := range f.ranked {
		if !v.earnsName {
			continue
		}
		if plain := s.measure.cannotFail(v.e) || f.needs(v.dominator, v); plain || s.measure.earnsGuard(v) {
			plan[v.dominator.e] = append(plan[v.dominator.e], let{v.e, !plain})
		}
	}
	return plan
}

// spellOut spells e itself, even if it has a name.
func (s *scope) spellOut(e expr.Expr) syntax.Expr {
	if s.lets.plan == nil && s.measure.size(e) >= large {
		s.lets.plan = s.planLets(e)
		defer func() { s.lets.plan = nil }()
	}
	named := s.lets.plan[e]
	if named == nil {
		return s.spellNode(e)
	}
	spelled := s.withLets(named, e)
	if s.measure.size(e) >= wasteful {
		// Many lets are nested here, and their indentation would grow with the square of that.
		return spelled.OnOneLine()
	}
	return spelled
}

func (s *scope) withLets(named []let, e expr.Expr) syntax.Expr {
	if len(named) == 0 {
		return s.spellNode(e)
	}
	first := named[0]
	if loop, ok := e.(*expr.For); ok && slices.ContainsFunc(s.measure.unbound.In(first.e), func(symbol *expr.Symbol) bool {
		return symbol == loop.Key || symbol == loop.Value
	}) {
		// It has no meaning outside this loop, so each part of the loop gets a plan of its own.
		defer func(plan map[expr.Expr][]let) { s.lets.plan = plan }(s.lets.plan)
		s.lets.plan = nil
		return s.spellNode(e)
	}
	value := s.define(first.e, first.guarded)
	defer s.unbind(len(s.bindings))
	name := s.bind(nil, s.freeName("value"), "").name
	if s.lets.bound == nil {
		s.lets.bound = map[expr.Expr]syntax.Expr{}
	}
	s.lets.bound[first.e] = unguard(syntax.Raw(name), first.guarded)
	defer delete(s.lets.bound, first.e)
	return syntax.For{Names: name, Over: syntax.List(value), Result: s.withLets(named[1:], e)}.Expr().Index(syntax.Raw("0"))
}
