package eval

import (
	"errors"
	"path"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

func (op *operation) call(e *expr.Call) (cty.Value, hcl.Diagnostics) {
	if found, ok := op.hasKey(e); ok {
		return found, nil
	}
	if e.Provider != nil {
		return op.callProvider(e)
	}
	run := op.ev.evaluator.run
	// An impure result counts as the instance's own, which keeps all that holds it out of the cache.
	run.OnImpure = func() { op.ev.outermost = 0 }
	context := run.Context(e.Name)
	node := &hclsyntax.FunctionCallExpr{Name: e.Name, Args: op.arguments(e), ExpandFinal: e.Spread}
	if shortcut := funcs.Named(e.Name).Shortcut; shortcut != nil && !e.Spread {
		args, failures := settle(node.Args)
		if len(failures) > 0 {
			return cty.DynamicVal, failures
		}
		if value, ok := shortcut(args); ok {
			return value, nil
		}
	}
	value, failures := node.Value(context)
	if op.refusals != nil {
		return cty.DynamicVal, op.refusals
	}
	return value, failures
}

// hasKey answers contains(keys(map), key) without a search, if the map and the key are known.
func (op *operation) hasKey(e *expr.Call) (found cty.Value, ok bool) {
	if e.Name != "contains" || len(e.Args) != 2 || e.Spread {
		return cty.NilVal, false
	}
	keys, ok := e.Args[0].(*expr.Call)
	if !ok || keys.Name != "keys" || len(keys.Args) != 1 || keys.Spread {
		return cty.NilVal, false
	}
	args, failures := settle([]hclsyntax.Expression{op.operand(keys.Args[0]), op.operand(e.Args[1])})
	members, marks := args[0].Unmark()
	key, keyMarks := args[1].Unmark()
	switch t := members.Type(); {
	case len(failures) > 0 || !members.IsKnown() || members.IsNull() || key.Type() != cty.String || key.IsNull() || !t.IsObjectType() && !t.IsMapType():
		return cty.NilVal, false
	case !key.IsKnown():
		found = cty.UnknownVal(cty.Bool).RefineNotNull()
	case t.IsObjectType():
		found = cty.BoolVal(t.HasAttribute(key.AsString()))
	default:
		found = members.HasIndex(key)
	}
	return found.WithMarks(marks, keyMarks), true
}

// arguments are the operands of a call, made ready for conversion to its parameters' types.
func (op *operation) arguments(e *expr.Call) []hclsyntax.Expression {
	f := funcs.Named(e.Name)
	operands := make([]hclsyntax.Expression, len(e.Args))
	for i, arg := range e.Args {
		argument := &operand{operation: op, expr: arg}
		if t := f.Takes(i); t.IsCollectionType() {
			argument.adjust = func(v cty.Value) (cty.Value, hcl.Diagnostics) { return funcs.Gather(v, t), nil }
		}
		// A module in HCL keeps HCL's meaning, however it comes by its text.
		if f.Vet != nil && path.Ext(e.Pos.File) == ".go" {
			argument.adjust = func(v cty.Value) (cty.Value, hcl.Diagnostics) { return v, vet(f, e.Name, v) }
		}
		operands[i] = argument
	}
	return operands
}

func vet(f funcs.Function, name string, marked cty.Value) hcl.Diagnostics {
	text, _ := marked.Unmark()
	if text.Type() != cty.String || !text.IsKnown() || text.IsNull() {
		return nil
	}
	refusal, ok := errors.AsType[funcs.Refusal](f.Vet(text.AsString()))
	if !ok {
		return nil
	}
	refusal.Summary = name + ": " + refusal.Summary
	return refuse(refusal)
}

// settle evaluates operands, and puts their values in their places.
func settle(operands []hclsyntax.Expression) (values []cty.Value, failures hcl.Diagnostics) {
	values = make([]cty.Value, len(operands))
	for i, operand := range operands {
		value, more := operand.Value(nothing)
		values[i], operands[i], failures = value, &hclsyntax.LiteralValueExpr{Val: value}, append(failures, more...)
	}
	return values, failures
}
