package govalue

import (
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// HCL brings the branches of a conditional, and the elements of a list, to one type: beside
// a string, 8080 becomes "8080". Values of one Go type can differ only where it has an Any.
// For those, these constructors write forms in which nothing is converted.

// Type is the Go type of the values that a constructor works on.
type Type struct{ mixed bool }

// TypeFor returns the Type of V.
func TypeFor[V any]() Type { return TypeOf(reflect.TypeFor[V]()) }

// TypeOf is TypeFor without the cost of one more generic function for each type.
func TypeOf(t reflect.Type) Type { return Type{ShapeOf(t).mixed} }

// alike recognizes the values that are sure to have one type.
func (t Type) alike(values ...expr.Expr) bool {
	values = slices.DeleteFunc(slices.Clone(values), IsUnset)
	return !t.mixed || len(values) < 2 || !slices.ContainsFunc(values, func(e expr.Expr) bool {
		return scalarType(e) == cty.NilType || scalarType(e) != scalarType(values[0])
	})
}

func scalarType(e expr.Expr) cty.Type {
	switch e := e.(type) {
	case *expr.Literal:
		return e.Value.Type()
	case *expr.Template:
		return cty.String
	default:
		return cty.NilType
	}
}

func tuple(items ...expr.Expr) *expr.Tuple { return &expr.Tuple{Items: items} }

// Choose gives (condition ? [then, null] : [null, otherwise])[condition ? 0 : 1] for branches that may
// differ. As in a plain conditional, a failure in the branch that is not taken does not count.
func (t Type) Choose(condition, then, otherwise expr.Expr) expr.Expr {
	if _, decided := known(condition, cty.Bool); decided || t.alike(then, otherwise) {
		return Choose(condition, then, otherwise)
	}
	return At(Choose(condition, tuple(then, expr.Null), tuple(expr.Null, otherwise)), Choose(condition, Scalar(0), Scalar(1)))
}

// AsChoice gives what Type.Choose made as the plain conditional that it stands for, and else e.
func AsChoice(e expr.Expr) expr.Expr {
	if index, ok := e.(*expr.Index); ok {
		pair, _ := index.X.(*expr.Conditional)
		side, _ := index.Key.(*expr.Conditional)
		if pair != nil && side != nil && pair.If == side.If {
			then, _ := pair.Then.(*expr.Tuple)
			otherwise, _ := pair.Else.(*expr.Tuple)
			if then != nil && otherwise != nil && len(then.Items) == 2 && len(otherwise.Items) == 2 && IsUnset(then.Items[1]) && IsUnset(otherwise.Items[0]) {
				return &expr.Conditional{If: pair.If, Then: then.Items[0], Else: otherwise.Items[1], Pos: pair.Pos}
			}
		}
	}
	return e
}

// Coalesce picks the value before coalesce sees it, which leaves that to fail if there is none.
func (t Type) Coalesce(values []expr.Expr) expr.Expr {
	if t.alike(values...) {
		return Call("coalesce", values...)
	}
	position := Scalar(len(values) - 1)
	for i, value := range slices.Backward(values[:len(values)-1]) {
		differs := func(from expr.Expr) expr.Expr { return &expr.Binary{Op: "!=", X: value, Y: from, Pos: Caller()} }
		position = Choose(Both(differs(expr.Null), differs(Text(""))), Scalar(i), position)
	}
	return Call("coalesce", At(tuple(values...), position))
}

// Ordered converts what may be a set to a list.
func (t Type) Ordered(list expr.Expr) expr.Expr {
	switch {
	case !MayBeSet(list):
		return list
	case t.mixed:
		return each(list, itself)
	default:
		return Call("tolist", list)
	}
}

func itself(e expr.Expr) expr.Expr { return e }

func each(list expr.Expr, change func(expr.Expr) expr.Expr) *expr.For {
	loop := NewLoop(list)
	loop.Result = change(loop.Value)
	return loop
}

// isLoose recognizes a tuple or an object, whose elements keep their own types.
func isLoose(e expr.Expr) bool {
	switch e.(type) {
	case *expr.Tuple, *expr.Object, *expr.For:
		return true
	default:
		return false
	}
}

// Concat joins lists, of which the unset ones count as empty.
func (t Type) Concat(lists []expr.Expr) expr.Expr {
	var args []expr.Expr
	for _, list := range lists {
		if !IsUnset(list) {
			args = append(args, t.Ordered(t.orEmpty(list, new(Rewrites[expr.Expr]))))
		}
	}
	if len(args) == 0 {
		return tuple()
	}
	// Only if all are lists does concat convert their elements.
	if t.mixed && len(args) > 1 && !slices.ContainsFunc(args, isLoose) {
		args = append(args, tuple())
	}
	return Call("concat", args...)
}

// orEmpty puts an empty list wherever the program says that a list may be unset.
func (t Type) orEmpty(list expr.Expr, done *Rewrites[expr.Expr]) expr.Expr {
	branch := func(e expr.Expr) expr.Expr {
		return done.Do(e, e, func() expr.Expr { return t.orEmpty(e, done) })
	}
	switch e := AsChoice(list).(type) {
	case *expr.Named:
		if e.Definition != nil && branch(*e.Definition.Expr) != *e.Definition.Expr {
			return t.Choose(IsNull(e), tuple(), e)
		}
	case *expr.Conditional:
		if then, otherwise := branch(e.Then), branch(e.Else); then != e.Then || otherwise != e.Else {
			return t.Choose(e.If, then, otherwise)
		}
	case *expr.Var:
		if e.Optional {
			return t.Choose(IsNull(e), tuple(), e)
		}
	case *expr.Call:
		if e.Name == "lookup" && IsUnset(e.Args[2]) {
			return t.Choose(IsNull(e), tuple(), e)
		}
	}
	if IsUnset(list) {
		return tuple()
	}
	return list
}

// LookupOr keeps the fallback from being converted to the type of a map's elements.
func (t Type) LookupOr(m, key, fallback expr.Expr) expr.Expr {
	if t.mixed && !isLoose(m) && !IsUnset(fallback) && !isInstances(m) {
		copied := each(m, itself)
		copied.ResultKey, m = copied.Key, copied
	}
	return Call("lookup", m, key, fallback)
}

func isInstances(e expr.Expr) bool {
	switch e.(type) {
	case *expr.Ref, *expr.ModuleRef:
		return true
	default:
		return false
	}
}

// Compare applies a function that compares the elements of lists. Mixed ones go through it as JSON.
func (t Type) Compare(name string, lists ...expr.Expr) expr.Expr {
	if !t.mixed {
		return Call(name, lists...)
	}
	encoded := make([]expr.Expr, len(lists))
	for i, list := range lists {
		encoded[i] = each(list, func(element expr.Expr) expr.Expr { return Call("jsonencode", element) })
	}
	// As a list, a set with unknown elements is unknown, and promises no order.
	return each(Type{}.Ordered(Call(name, encoded...)), func(text expr.Expr) expr.Expr { return Call("jsondecode", text) })
}

// Chunk cuts the positions of mixed elements, and looks the elements up afterwards.
func (t Type) Chunk(list, size expr.Expr) expr.Expr {
	if !t.mixed {
		return Call("chunklist", list, size)
	}
	list = t.Ordered(list)
	positions := NewLoop(list)
	positions.Result = positions.Key
	return each(Call("chunklist", positions, size), func(chunk expr.Expr) expr.Expr {
		return each(chunk, func(position expr.Expr) expr.Expr { return At(list, position) })
	})
}
