package golang

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

var conversions = [...]string{StringKind: "tostring", NumberKind: "tonumber", BoolKind: "tobool"}

// Convert gives a dynamic value the type t, down to each string, number and bool in it.
func Convert(e expr.Expr, t reflect.Type) expr.Expr { return toShape(e, shapeOf(t)) }

func toShape(e expr.Expr, s *shape) expr.Expr {
	switch {
	case isUnset(e) || s.problem != "" || s.kind == AnyKind || s.kind == interfaceKind:
		return e
	case s.kind <= BoolKind:
		return Call(conversions[s.kind], e)
	case s.kind == MapKind && s.elem.kind == AnyKind:
		return e
	default:
		return rebuild(e, s, memberOrNull, toShape)
	}
}

// memberOrNull uses lookup, because try would also swallow a failure of the object itself.
func memberOrNull(object expr.Expr, f *field) expr.Expr {
	if _, literal := object.(*expr.Object); literal || f.required {
		return attr(object, f)
	}
	return Call("lookup", object, Text(f.name), expr.Null)
}
