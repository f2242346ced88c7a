package govalue

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A record is a plain Go struct whose fields are Values, handles and other records. It has
// no mark, so it cannot remember where it came from, and always stands for an object of its fields.

// inspectRecord makes s a record if it can be one, and else says why not. Unexported fields count, so that none is lost.
func (s *Shape) inspectRecord(enclosing []reflect.Type) {
	if s.Typ.Implements(reflect.TypeFor[Value]()) {
		return
	}
	var fields []Field
	for member := range s.Typ.Fields() {
		if member.Name == "_" || member.Tag.Get("corbel") == "-" {
			continue
		}
		f := newField(member, inspect(member.Type, enclosing))
		if f.Shape.Problem != "" {
			s.Problem = fmt.Sprintf("%s.%s: %s", s.Typ, f.GoName, f.Shape.Problem)
			return
		}
		f.group = f.Shape.neverAbsent()
		fields = append(fields, f)
	}
	s.Kind, s.Record = StructKind, true
	s.setFields(fields)
}

// IsRecord reports whether s is a record or points to one.
func (s *Shape) IsRecord() bool { return s.IsStruct() && s.Object().Record }

// neverAbsent tells structs and handles from optional blocks, whose fields are read through a list.
func (s *Shape) neverAbsent() bool {
	return s.Kind == StructKind || s.IsRecord() ||
		s.Typ.Implements(reflect.TypeFor[Resource]()) || s.Typ.Implements(reflect.TypeFor[DataSource]()) || s.Typ.Implements(reflect.TypeFor[Ephemeral]())
}

// MayBeAbsent tells an output that can be null, and so missing from the state, from one whose absence is a mistake.
func (s *Shape) MayBeAbsent(f *Field) bool {
	member, _ := s.Typ.FieldByName(f.GoName)
	return slices.Contains(strings.Split(member.Tag.Get("corbel"), ",")[1:], "optional")
}

func (f *Field) HoldsSecret() bool { return f.Secret || f.Shape.HoldsSensitive }
