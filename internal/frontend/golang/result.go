package golang

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// soleResult names the output of a module whose function does not return a struct of the user's own.
const soleResult = "result"

// results declares the outputs of a repeated module, and returns the collection of what its function returned.
func (s *Scope) results(returned any, of *shape) expr.Expr {
	p, m := s.program, s.module
	whole := &expr.ModuleRef{Module: m.Addr, Results: map[string]*expr.Definition{}}
	add := func(name string, e expr.Expr) {
		p.checkName(m.Pos, "a module's result", name)
		whole.Results[name] = s.define(addrs.Result, name, e, m.Pos)
	}
	if of.problem != "" {
		p.report(diag.Errorf(m.Pos, "the module's function cannot return a %s", of.typ).On(string(m.Addr), "").
			Mend("%s. Return an Output, a handle, or a struct of those. For no result, return struct{}{}.", of.problem))
		return whole
	}
	if !of.isRecord() && (of.kind != structKind || !of.typ.Implements(reflect.TypeFor[Value]())) {
		e := Of(returned)
		add(soleResult, e)
		return eachResult(whole, &field{name: soleResult, traits: expr.Traits{Set: mayBeSet(e)}}, m.Count != nil)
	}
	if _, at := addressed(returned); of.structAt(at) == nil {
		p.report(diag.Errorf(m.Pos, "the module's function returns nil").On(string(m.Addr), "").Mend("Return a %s.", of.object().typ))
	} else {
		for _, item := range of.object().members(of.structAt(at)).Items {
			add(item.Key, item.Value)
		}
	}
	if len(whole.Results) == 0 {
		// OpenTofu tells a module's instances by their outputs.
		add("exists", Scalar(true))
	}
	return whole
}

// eachResult is the collection of one output of all instances.
func eachResult(whole *expr.ModuleRef, f *field, counted bool) expr.Expr {
	if counted {
		return splat(whole, f)
	}
	loop := NewLoop(whole)
	loop.ResultKey, loop.Result = loop.Key, attr(loop.Value, f)
	return loop
}

// asEachResult undoes eachResult. whole is nil if e is something else.
func asEachResult(e expr.Expr) (whole *expr.ModuleRef, f *field) {
	switch e := e.(type) {
	case *expr.Splat:
		if whole, ok := e.X.(*expr.ModuleRef); ok && len(e.Names) == 1 {
			return whole, &field{name: e.Names[0], traits: e.Traits}
		}
	case *expr.For:
		whole, ok := e.Over.(*expr.ModuleRef)
		if output, isAttr := e.Result.(*expr.Attr); ok && isAttr && output.X == expr.Expr(e.Value) &&
			e.ResultKey == expr.Expr(e.Key) && e.If == nil && !e.Group {
			return whole, &field{name: output.Name, traits: output.Traits}
		}
	}
	return nil, nil
}

// wholeModule returns the module whose instances e is the results of, or nil.
func wholeModule(e expr.Expr) *expr.ModuleRef {
	whole, ok := e.(*expr.ModuleRef)
	if !ok {
		whole, _ = asEachResult(e)
	}
	return whole
}

// index is collection[key]. It picks a module's instance before its output, as a person would.
func index(collection, key expr.Expr) expr.Expr {
	if whole, f := asEachResult(collection); whole != nil {
		return attr(index(whole, key), f)
	}
	if name, ok := KnownText(key); ok {
		if output := namedResult(collection, name); output != nil {
			return output
		}
	}
	return &expr.Index{X: collection, Key: key, Pos: Caller()}
}

// namedResult returns an output of an instance that is picked by a literal, or else nil. In
// HCL that depends on the output alone, where any other use depends on the whole module.
func namedResult(instance expr.Expr, name string) expr.Expr {
	picked, ok := instance.(*expr.Index)
	if !ok {
		return nil
	}
	whole, isModule := picked.X.(*expr.ModuleRef)
	key, isLiteral := literalKey(picked.Key)
	if !isModule || !isLiteral {
		return nil
	}
	definition := whole.Results[name]
	if definition != nil && isUnset(*definition.Expr) {
		return expr.Null
	}
	return &expr.Named{Value: addrs.Value{Module: whole.Module, Kind: addrs.Result, Name: name}, Key: key, Definition: definition}
}

func literalKey(e expr.Expr) (addrs.Key, bool) {
	if literal, ok := e.(*expr.Literal); ok && !isUnset(e) {
		return addrs.KeyOf(literal.Value)
	}
	return addrs.NoKey, false
}
