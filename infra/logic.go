package infra

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// If returns then if the condition holds, and else otherwise. They are Values or
// nested blocks. One may be unset, which leaves out the argument that it is given to.
func If[V any](condition Bool, then, otherwise V) V {
	return from[V](govalue.TypeFor[V]().Choose(govalue.Needed("If", condition), govalue.Of(then), govalue.Of(otherwise)))
}

// When returns v if the condition holds, and else leaves it unset. It is how a
// nested block is made to depend on a Bool.
func When[V any](condition Bool, v V) V {
	return from[V](govalue.Choose(govalue.Needed("When", condition), govalue.Of(v), expr.Null))
}

// Present reports whether an optional block is there. On a handle its pointer
// is never nil, and the fields of a block that is absent are null.
func Present[B any](block *B) Bool { return from[Bool](govalue.Present(block)) }

// IsNull reports whether a value is unset, or turns out to be null.
func IsNull(v Value) Bool { return from[Bool](govalue.IsNull(govalue.Of(v))) }

// Coalesce returns the first value that is neither null nor the empty string.
func Coalesce[V Value](first V, fallbacks ...V) V {
	var args []expr.Expr
	for _, v := range slices.Concat([]V{first}, fallbacks) {
		if e := govalue.Of(v); e != expr.Null {
			args = append(args, e)
		}
	}
	if len(args) == 0 {
		return call[V]("Coalesce", nil)
	}
	return from[V](govalue.TypeFor[V]().Coalesce(args))
}

// Try returns v, or the fallback if working v out fails, as a missing key makes it do.
func Try[V Value](v, fallback V) V {
	return from[V](govalue.Call("try", govalue.Needed("Try", v), govalue.Of(fallback)))
}

// Can reports whether working v out succeeds.
func Can(v Value) Bool { return call[Bool]("can", v) }

func binary[V any](name, op string, x, y any) V {
	return from[V](&expr.Binary{Op: op, X: govalue.Needed(name, x), Y: govalue.Needed(name, y), Pos: govalue.Caller()})
}

func unary[V any](name, op string, x any) V {
	return from[V](&expr.Unary{Op: op, X: govalue.Needed(name, x), Pos: govalue.Caller()})
}

// Is reports whether the Output equals a Go value.
func (o Output[T]) Is(v T) Bool { return binary[Bool]("Is", "==", o, v) }

// Equal reports whether x == y. [Output.Is] compares with a Go value.
func Equal[T Scalar](x, y Output[T]) Bool { return binary[Bool]("Equal", "==", x, y) }

// NotEqual reports whether x != y.
func NotEqual[T Scalar](x, y Output[T]) Bool { return binary[Bool]("NotEqual", "!=", x, y) }

// Not returns !x.
func Not(x Bool) Bool { return unary[Bool]("Not", "!", x) }

// And reports whether all hold.
func And(first Bool, more ...Bool) Bool { return fold("And", "&&", first, more) }

// Or reports whether any holds.
func Or(first Bool, more ...Bool) Bool { return fold("Or", "||", first, more) }

func fold(name, op string, result Bool, more []Bool) Bool {
	for _, next := range more {
		result = binary[Bool](name, op, result, next)
	}
	return result
}

// AllTrue reports whether every element holds.
func AllTrue(list List[Bool]) Bool { return call[Bool]("alltrue", list) }

// AnyTrue reports whether some element holds.
func AnyTrue(list List[Bool]) Bool { return call[Bool]("anytrue", list) }

// ToString converts a number or a bool to text.
func ToString[T Scalar](v Output[T]) String { return call[String]("tostring", v) }

// ToNumber reads a decimal number.
func ToNumber[S Text](text S) Number { return call[Number]("tonumber", text) }

// ToBool reads "true" or "false".
func ToBool[S Text](text S) Bool { return call[Bool]("tobool", text) }
