package golang

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// soleResult names the output of a module whose function does not return a struct of the user's own.
const soleResult = "result"

// results declares the outputs of a repeated module, and returns the collection of what its function returned.
func (s *Scope) results(returned any, of *govalue.Shape) expr.Expr {
	p, m := s.program, s.module
	whole := &expr.ModuleRef{Module: m.Addr, Results: map[string]*expr.Definition{}}
	add := func(name string, e expr.Expr) {
		p.checkName(m.Pos, "a module's result", name)
		whole.Results[name] = s.define(addrs.Result, name, e, m.Pos)
	}
	if of.Problem != "" {
		p.report(diag.Errorf(m.Pos, "the module's function cannot return a %s", of.Typ).On(string(m.Addr), "").
			Mend("%s. Return an Output, a handle, or a struct of those. For no result, return struct{}{}.", of.Problem))
		return whole
	}
	if !of.IsRecord() && (of.Kind != govalue.StructKind || !of.Typ.Implements(reflect.TypeFor[govalue.Value]())) {
		e := govalue.Of(returned)
		add(soleResult, e)
		return eachResult(whole, &govalue.Field{Name: soleResult, Traits: expr.Traits{Set: govalue.MayBeSet(e)}}, m.Count != nil)
	}
	if _, at := govalue.Addressed(returned); of.StructAt(at) == nil {
		p.report(diag.Errorf(m.Pos, "the module's function returns nil").On(string(m.Addr), "").Mend("Return a %s.", of.Object().Typ))
	} else {
		for _, item := range of.Object().Members(of.StructAt(at)).Items {
			add(item.Key, item.Value)
		}
	}
	if len(whole.Results) == 0 {
		// OpenTofu tells a module's instances by their outputs.
		add("exists", govalue.Scalar(true))
	}
	return whole
}

// eachResult is the collection of one output of all instances.
func eachResult(whole *expr.ModuleRef, f *govalue.Field, counted bool) expr.Expr {
	if counted {
		return govalue.Splat(whole, f)
	}
	loop := govalue.NewLoop(whole)
	loop.ResultKey, loop.Result = loop.Key, govalue.Attr(loop.Value, f)
	return loop
}
