package golang

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// symbolCheck finds the elements of callbacks that are used where they mean nothing.
type symbolCheck struct {
	program *Program
	pos     diag.Pos
}

func (c symbolCheck) expression(e expr.Expr, bound ...*expr.Symbol) {
	if e == nil {
		return
	}
	for _, symbol := range c.program.unbound.In(e) {
		if !slices.Contains(bound, symbol) {
			c.program.report(diag.Errorf(c.pos, "a parameter of the callback at %s is used outside it", symbol.Pos).
				Mend("It stands for each element in turn, so it has no value here. Use what the call returns."))
		}
	}
}

func (c symbolCheck) body(body expr.Body, bound ...*expr.Symbol) {
	for _, argument := range body.Arguments {
		c.expression(argument.Value, bound...)
	}
	for _, block := range body.Blocks {
		inner := bound
		if loop := block.Dynamic; loop != nil {
			c.expression(loop.Over, bound...)
			inner = append(slices.Clip(bound), loop.Key, loop.Value)
		}
		c.body(block.Body, inner...)
	}
}

func (p *Program) checkSymbols(r *program.Resource, key, value, self *expr.Symbol) {
	c := symbolCheck{p, r.Pos}
	c.expression(r.ForEach)
	c.expression(r.Count)
	c.body(r.Body, key, value)
	for _, condition := range r.Lifecycle.Preconditions {
		c.expression(condition.Holds)
		c.expression(condition.Message)
	}
	for _, condition := range r.Lifecycle.Postconditions {
		c.expression(condition.Holds, self)
		c.expression(condition.Message, self)
	}
}

// closed returns e for a declaration that binds no symbols.
func (p *Program) closed(e expr.Expr, pos diag.Pos) expr.Expr {
	e = p.bounded(e)
	symbolCheck{p, pos}.expression(e)
	return e
}
