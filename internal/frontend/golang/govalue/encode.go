package govalue

import (
	"reflect"
	"unsafe"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Of returns the expression for a Value or a Go string, number or bool. It is expr.Null for an unset one.
func Of(v any) expr.Expr {
	if v == nil {
		return expr.Null
	}
	if literal := Scalar(v); literal != nil {
		return literal
	}
	s, p := Addressed(v)
	return s.encode(p)
}

// Needed is Of for a value that the function called name cannot do without.
func Needed(name string, v any) expr.Expr {
	e := Of(v)
	if IsUnset(e) {
		return Invalid("an unset value is passed to "+name,
			"Set it first, or give it a fallback with infra.Coalesce. Unset values can only be left out.")
	}
	return e
}

func IsUnset(e expr.Expr) bool { return e == nil || e == expr.Null }

func (s *Shape) invalid() expr.Expr {
	return Invalid(s.Problem, "Give each exported field such a type, as infra.String for string, or tag it `corbel:\"-\"`.")
}

func (s *Shape) encode(p unsafe.Pointer) expr.Expr {
	switch {
	case s.Kind <= MapKind && s.held(p) != nil:
		return s.held(p)
	case s.Problem != "":
		return s.invalid()
	case s.Kind == interfaceKind:
		return Of(reflect.NewAt(s.Typ, p).Elem().Interface())
	case s.IsStruct():
		object, _ := s.encodeStruct(p)
		return object
	default:
		return expr.Null
	}
}

// encodeStruct gives a struct in both of the forms that a block has: an object or null, and a list of at most one.
func (s *Shape) encodeStruct(at unsafe.Pointer) (object, list expr.Expr) {
	s, p := s.Object(), s.StructAt(at)
	if p == nil {
		return expr.Null, &expr.Tuple{}
	}
	o := *s.OriginAt(p)
	if o != nil && o.whole != nil && s.AnyAssigned(p, o) == "" {
		if o.list != nil {
			return o.whole, o.list
		}
		return o.whole, &expr.Tuple{Items: []expr.Expr{o.whole}}
	}
	object = s.Members(p)
	if o == nil || o.list == nil {
		return object, &expr.Tuple{Items: []expr.Expr{object}}
	}
	// A changed copy of an optional block is there when the original is.
	object = Choose(nonEmpty(o.list), object, expr.Null)
	return object, AsList(object)
}

// Members spells out a struct, with null for what is unset, except that no blocks are an empty collection.
func (s *Shape) Members(p unsafe.Pointer) *expr.Object {
	o := *s.OriginAt(p)
	items := make([]expr.Item, len(s.Fields))
	for i := range s.Fields {
		f := &s.Fields[i]
		var value expr.Expr
		if at := unsafe.Add(p, f.Offset); f.AsList {
			_, value = f.Shape.encodeStruct(at)
		} else {
			value = f.Shape.encode(at)
		}
		switch {
		case !f.Block || !IsUnset(value):
		case f.Shape.Kind == ListKind:
			value = &expr.Tuple{}
		case f.Shape.Kind == MapKind:
			value = &expr.Object{}
		}
		items[i] = expr.Item{Key: f.Name, Value: value, Copied: o != nil && isCopy(o) && s.assigned(p, o, i) == ""}
	}
	return &expr.Object{Items: items}
}

// isCopy tells a struct that was read from elsewhere from one that was read back from a literal.
func isCopy(o *Origin) bool {
	_, literal := o.whole.(*expr.Object)
	return o.whole != nil && !literal
}

// Present is true if the block, a pointer to a struct, is there.
func Present(block any) expr.Expr {
	s, p := Addressed(block)
	if s.Problem != "" {
		return s.invalid()
	}
	_, list := s.encodeStruct(p)
	return nonEmpty(list)
}
