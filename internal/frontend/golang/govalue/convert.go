package govalue

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/zclconf/go-cty/cty"
)

var conversions = [...]string{StringKind: "tostring", NumberKind: "tonumber", BoolKind: "tobool"}

// Convert gives a dynamic value the type t, down to each string, number and bool in it.
func Convert(e expr.Expr, t reflect.Type) expr.Expr { return ToShape(e, ShapeOf(t)) }

func ToShape(e expr.Expr, s *Shape) expr.Expr {
	switch {
	case IsUnset(e) || s.Problem != "" || s.Kind == AnyKind || s.Kind == interfaceKind:
		return e
	case s.Kind <= BoolKind:
		return Call(conversions[s.Kind], e)
	case s.Kind == MapKind && s.Elem.Kind == AnyKind:
		return e
	default:
		return Rebuild(e, s, memberOrNull, ToShape)
	}
}

// memberOrNull uses lookup, because try would also swallow a failure of the object itself.
func memberOrNull(object expr.Expr, f *Field) expr.Expr {
	if _, literal := object.(*expr.Object); literal || f.Required {
		return Attr(object, f)
	}
	return Call("lookup", object, Text(f.Name), expr.Null)
}

func (s *Shape) WireType() cty.Type {
	if s.IsLoose() {
		return cty.DynamicPseudoType
	}
	switch s.Kind {
	case StringKind:
		return cty.String
	case NumberKind:
		return cty.Number
	case BoolKind:
		return cty.Bool
	case ListKind:
		return cty.List(s.Elem.WireType())
	case MapKind:
		return cty.Map(s.Elem.WireType())
	case PointerKind:
		return s.Elem.WireType()
	case StructKind:
		members := make(map[string]cty.Type, len(s.Fields))
		var optional []string
		for _, f := range s.Fields {
			if members[f.Name] = f.Shape.WireType(); f.AsList {
				members[f.Name] = cty.List(members[f.Name])
			}
			if !f.Required {
				optional = append(optional, f.Name)
			}
		}
		return cty.ObjectWithOptionalAttrs(members, optional)
	default:
		return cty.DynamicPseudoType
	}
}

// IsLoose recognizes a List or a Map of Any. As list(any) or map(any), its elements would be brought to one type.
func (s *Shape) IsLoose() bool {
	return (s.Kind == ListKind || s.Kind == MapKind) && (s.Elem.Kind == AnyKind || s.Elem.IsLoose())
}

// LooseRule checks for a loose variable what its type no longer does.
func (s *Shape) LooseRule(ref expr.Expr) program.Condition {
	probe, wanted := Call("keys", ref), "a map"
	if s.Kind == ListKind {
		probe, wanted = Call("concat", ref), "a list"
	}
	holds := &expr.Binary{Op: "||", X: IsNull(ref), Y: Call("can", probe), Pos: Caller()}
	return program.Condition{Holds: holds, Message: Text("The value must be " + wanted + "."), Pos: Caller()}
}
