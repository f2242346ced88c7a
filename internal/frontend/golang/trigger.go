package golang

import (
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// KeyedSelection is some attributes that a callback picks by an instance's key, which is of the Kind.
type KeyedSelection struct {
	Kind   govalue.Kind
	Select func(key expr.Expr) []expr.Expr
	Pos    diag.Pos
}

// keyedTriggers adds the triggers that differ between the instances of a resource. key is nil if it has none.
func (p *Program) keyedTriggers(r *program.Resource, key *expr.Symbol, selections []KeyedSelection) {
	for _, selection := range selections {
		if key == nil || (key.Role == expr.EachKey) != (selection.Kind == govalue.StringKind) {
			p.report(diag.Errorf(selection.Pos, "the callback of ReplaceEachTriggeredBy does not fit the resource").On(r.Addr.String(), "").
				Mend("It takes an infra.String in ForEach, and an infra.Number in Count. In Add, use ReplaceTriggeredBy."))
			continue
		}
		var picked []expr.Expr
		p.sealed(selection.Pos, func() { picked = selection.Select(key) })
		for _, e := range picked {
			p.later = append(p.later, func() { p.keyedTrigger(r, key, e, selection.Pos) })
		}
	}
}

func (p *Program) keyedTrigger(r *program.Resource, key *expr.Symbol, e expr.Expr, pos diag.Pos) {
	start, steps := stepsOf(e)
	index, ok := start.(*expr.Index)
	if !ok {
		p.trigger(r, e, pos)
		return
	}
	target, rest, ok := p.instanceOf(index.X)
	if ok && index.Key != expr.Expr(key) {
		p.report(diag.Errorf(pos, "HCL lets a trigger pick its instance only by a literal, or by this instance's own key").
			On(r.Addr.String(), "").Mend("Give both resources the same keys, and pass the callback's parameter to Lookup or Index as it is."))
		return
	}
	repeated := ok && len(rest) == 0 && p.config.ByAddr[target.Resource.Declaration()].Repeats()
	p.addTrigger(r, program.Trigger{Target: target, Key: index.Key, Path: steps}, repeated, pos)
}
