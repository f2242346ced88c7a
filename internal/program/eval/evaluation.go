package eval

import (
	"math"
	"math/big"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// evaluation is one call into a Scope.
type evaluation struct {
	Scope
	// reads covers the operation under way.
	reads
	// turn is for what is outside all loops.
	turn turn
}

// frame binds the symbols of one turn of a loop.
type frame struct {
	outer      *frame
	loop       *expr.Loop
	key, value cty.Value
	depth      int
	// secret tells that the elements come from a sensitive collection, although they are not marked.
	secret bool
	turn   turn
}

func (f *frame) level() int {
	if f == nil {
		return 0
	}
	return f.depth
}

func (f *frame) hidden() bool { return f != nil && f.secret }

func (f *frame) bind(loop *expr.Loop, over, key, value cty.Value) *frame {
	return &frame{outer: f, loop: loop, key: key, value: value, depth: f.level() + 1, secret: f.hidden() || over.IsMarked()}
}

func (ev *evaluation) checked(e expr.Expr, f *frame) (cty.Value, diag.List) {
	value, failures := ev.firstAlone(e, f)
	if len(failures) > 0 {
		return cty.DynamicVal, report(failures)
	}
	return value, nil
}

func (ev *evaluation) value(e expr.Expr, f *frame) (cty.Value, hcl.Diagnostics) {
	switch e := e.(type) {
	case *expr.Literal:
		return e.Value, nil
	case *expr.Secret:
		return e.Value.Mark(marks.Sensitive), nil
	case *expr.Context:
		return cty.StringVal(e.Value), nil
	case *expr.Applying:
		return cty.BoolVal(ev.evaluator.inApply).Mark(marks.Ephemeral), nil
	case *expr.Var:
		return ev.values.Variable(e.Name), nil
	case *expr.Symbol:
		return ev.symbol(e, f), nil
	case *expr.Ref:
		return ev.values.Resource(ev.resource(e)), nil
	case *expr.Named:
		return ev.named(e)
	case *expr.ModuleRef:
		return ev.values.Module(ev.resolve(e.Module)), nil
	default:
		return ev.remembered(e, f)
	}
}

func (ev *evaluation) symbol(symbol *expr.Symbol, f *frame) cty.Value {
	for ; f != nil; f = f.outer {
		switch symbol {
		case f.loop.Key:
			ev.outermost = min(ev.outermost, f.depth)
			return f.key
		case f.loop.Value:
			ev.outermost = min(ev.outermost, f.depth)
			return f.value
		}
	}
	instance := ev.instance
	if symbol.Module != addrs.Root {
		instance = ev.element(symbol)
	} else {
		ev.outermost = 0
	}
	switch symbol.Role {
	case expr.EachKey:
		return orUnknown(instance.Key.Value(), cty.String)
	case expr.CountIndex:
		return orUnknown(instance.Key.Value(), cty.Number)
	case expr.EachValue:
		return orUnknown(instance.Value, cty.DynamicPseudoType)
	case expr.Self:
		return orUnknown(ev.self, cty.DynamicPseudoType)
	default:
		return cty.DynamicVal
	}
}

func orUnknown(v cty.Value, t cty.Type) cty.Value {
	if v.Type() == cty.NilType {
		return cty.UnknownVal(t)
	}
	return v
}

// compute handles accesses and constructors itself, and leaves every operation to HCL.
func (ev *evaluation) compute(e expr.Expr, f *frame) (cty.Value, hcl.Diagnostics) {
	switch e := e.(type) {
	case *expr.Attr:
		return ev.attribute(e, f)
	case *expr.Index:
		return ev.index(e, f)
	case *expr.Tuple:
		return ev.tuple(e, f)
	case *expr.Object:
		return ev.object(e, f)
	case *expr.Invalid:
		return cty.DynamicVal, hcl.Diagnostics{failure(e.Problem)}
	default:
		return (&operation{ev: ev, frame: f}).run(e)
	}
}

func (ev *evaluation) attribute(e *expr.Attr, f *frame) (cty.Value, hcl.Diagnostics) {
	object, failures := ev.value(e.X, f)
	if len(failures) > 0 {
		return cty.DynamicVal, failures
	}
	value, failures := hcl.GetAttr(object, e.Name, nil)
	if len(failures) == 0 {
		return value, nil
	}
	if problem, ok := ev.missingOutput(e.X, e.Name, f); ok {
		return cty.DynamicVal, hcl.Diagnostics{failure(problem)}
	}
	problem := diag.Errorf(e.Pos, "cannot read %q: %s", e.Name, failures[0].Detail)
	if ref, ok := e.X.(*expr.Ref); ok && !object.IsNull() {
		problem = diag.Errorf(e.Pos, "%s has no attribute %q", ref.Resource, e.Name).Mend(regenerate)
		if e.Pos.IsHCL() {
			problem.Detail = nearestAttribute(e.Name, object.Type())
		}
	}
	return cty.DynamicVal, hcl.Diagnostics{failure(problem)}
}

func (ev *evaluation) index(e *expr.Index, f *frame) (cty.Value, hcl.Diagnostics) {
	key, keyFailures := ev.value(e.Key, f)
	if ref, ok := e.X.(*expr.Ref); ok && len(keyFailures) == 0 {
		if instanceKey, ok := asKey(key); ok {
			if value, ok := ev.values.Instance(ev.resource(ref).Instance(instanceKey)); ok {
				return value, nil
			}
		}
	}
	collection, failures := ev.value(e.X, f)
	if failures = append(failures, keyFailures...); len(failures) > 0 {
		return cty.DynamicVal, failures
	}
	value, failures := hcl.Index(collection, key, nil)
	if len(failures) == 0 {
		return value, nil
	}
	secret := f.hidden() || key.ContainsMarked() || collection.IsMarked()
	if instanceKey, ok := asKey(key); ok && !secret {
		failures[0].Summary += " " + instanceKey.String()
		if problem, ok := ev.missingOutput(e.X, instanceKey.Text, f); ok {
			failures[0] = failure(problem)
		}
	}
	return cty.DynamicVal, adopt(failures, e.Pos, "", secret)
}

// asKey converts a plain string or whole number to an instance key.
func asKey(v cty.Value) (addrs.Key, bool) {
	switch {
	case v.IsMarked() || !v.IsKnown() || v.IsNull():
	case v.Type() == cty.String:
		return addrs.StringKey(v.AsString()), true
	case v.Type() == cty.Number:
		index, accuracy := v.AsBigFloat().Int64()
		return addrs.IntKey(int(index)), accuracy == big.Exact && index >= 0 && index <= math.MaxInt32
	}
	return addrs.NoKey, false
}

func (ev *evaluation) tuple(e *expr.Tuple, f *frame) (cty.Value, hcl.Diagnostics) {
	var failures hcl.Diagnostics
	items := make([]cty.Value, len(e.Items))
	for i, item := range e.Items {
		value, more := ev.value(item, f)
		items[i], failures = value, append(failures, more...)
	}
	return cty.TupleVal(items), failures
}

func (ev *evaluation) object(e *expr.Object, f *frame) (cty.Value, hcl.Diagnostics) {
	var failures hcl.Diagnostics
	members := make(map[string]cty.Value, len(e.Items))
	for _, item := range e.Items {
		value, more := ev.value(item.Value, f)
		members[item.Key], failures = value, append(failures, more...)
	}
	return cty.ObjectVal(members), failures
}
