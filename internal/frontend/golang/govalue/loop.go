package govalue

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// NewLoop starts a loop over a collection. The caller adds the result, and then calls Tidy.
func NewLoop(collection expr.Expr) *expr.For {
	pos := Caller()
	return &expr.For{Pos: pos, Loop: expr.Loop{
		Over:  collection,
		Key:   &expr.Symbol{Role: expr.LoopKey, Of: collection, Pos: pos},
		Value: &expr.Symbol{Role: expr.LoopValue, Of: collection, Pos: pos},
	}}
}

// Tidy gives a loop the form in which a person would write it.
func Tidy(loop *expr.For) expr.Expr {
	if each := asSplat(loop); each != nil {
		return each
	}
	inner, ok := loop.Over.(*expr.For)
	if !ok || loop.If != nil || !isFilter(inner) {
		return loop
	}
	// A filtered list is renumbered, so only a filtered map keeps its keys.
	if inner.ResultKey == nil && (expr.Uses(loop.Result, loop.Key) || expr.Uses(loop.ResultKey, loop.Key)) {
		return loop
	}
	loop.Over, loop.Value.Of = inner.Over, inner.Over
	if loop.Key != nil {
		loop.Key.Of = inner.Over
	}
	loop.If = Rename(inner.If, inner.Loop, loop.Loop)
	return loop
}

func isFilter(loop *expr.For) bool {
	keepsKeys := loop.ResultKey == nil || loop.ResultKey == expr.Expr(loop.Key) && !loop.Group
	return loop.If != nil && loop.Result == expr.Expr(loop.Value) && keepsKeys
}

func Rename(e expr.Expr, from, to expr.Loop) expr.Expr {
	return Substitute(e, func(symbol *expr.Symbol) expr.Expr {
		switch symbol {
		case from.Key:
			return to.Key
		case from.Value:
			return to.Value
		default:
			return symbol
		}
	})
}

// asSplat recognizes a loop over a list that only reads an attribute.
func asSplat(loop *expr.For) expr.Expr {
	last, ok := loop.Result.(*expr.Attr)
	if !ok || loop.Key != nil || loop.ResultKey != nil || loop.If != nil {
		return nil
	}
	if _, filtered := loop.Over.(*expr.For); filtered {
		return nil
	}
	each := &expr.Splat{X: loop.Over, Traits: last.Traits}
	for step := last; ; {
		each.Names = slices.Insert(each.Names, 0, step.Name)
		each.Traits.Sensitive = each.Traits.Sensitive || step.Traits.Sensitive
		if step.X == expr.Expr(loop.Value) {
			return each
		}
		if step, ok = step.X.(*expr.Attr); !ok {
			return nil
		}
	}
}

// Rebuild makes e again from its elements or its fields, each passed through change.
// It leaves out the fields for which member gives nil. Null stays null.
func Rebuild(e expr.Expr, s *Shape, member func(expr.Expr, *Field) expr.Expr, change func(expr.Expr, *Shape) expr.Expr) expr.Expr {
	var rebuilt expr.Expr
	if s.IsStruct() {
		object := &expr.Object{}
		for i := range s.Object().Fields {
			f := &s.Object().Fields[i]
			inner := f.Shape
			if f.AsList {
				inner = &Shape{Kind: ListKind, Elem: f.Shape.Elem, HoldsComputed: f.Shape.HoldsComputed}
			}
			if value := member(e, f); value != nil {
				object.Items = append(object.Items, expr.Item{Key: f.Name, Value: change(value, inner)})
			}
		}
		rebuilt = object
	} else {
		loop := NewLoop(e)
		if loop.Result = change(loop.Value, s.Elem); s.Kind == MapKind {
			loop.ResultKey = loop.Key
		}
		rebuilt = loop
	}
	if s.Kind == StructKind || !MayBeNull(e) {
		return rebuilt
	}
	if call, ok := e.(*expr.Call); ok && call.Name == "nonsensitive" {
		// A comparison takes on the marks of everything in its operands.
		return Choose(Call("nonsensitive", IsNull(call.Args[0])), expr.Null, rebuilt)
	}
	return Choose(IsNull(e), expr.Null, rebuilt)
}

func MayBeNull(e expr.Expr) bool {
	switch e := e.(type) {
	case *expr.Tuple, *expr.Object, *expr.For, *expr.Splat, *expr.Ref, *expr.ModuleRef, *expr.Template, *expr.Secret:
		return false
	case *expr.Literal:
		return IsUnset(e)
	case *expr.Call:
		return e.Name != "sensitive" && e.Name != "nonsensitive" || MayBeNull(e.Args[0])
	default:
		return true
	}
}

// IsNull compares with null.
func IsNull(e expr.Expr) expr.Expr {
	if literal, ok := e.(*expr.Literal); ok {
		return Scalar(literal.Value.IsNull())
	}
	return &expr.Binary{Op: "==", X: e, Y: expr.Null, Pos: Caller()}
}
