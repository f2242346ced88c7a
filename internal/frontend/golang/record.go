package golang

import (
	"fmt"
	"reflect"
)

// A record is a plain Go struct whose fields are Values, handles and other records. It has
// no mark, so it cannot remember where it came from, and always stands for an object of its fields.

// inspectRecord makes s a record if it can be one, and else says why not. Unexported fields count, so that none is lost.
func (s *shape) inspectRecord(enclosing []reflect.Type) {
	if s.typ.Implements(reflect.TypeFor[Value]()) {
		return
	}
	var fields []field
	for member := range s.typ.Fields() {
		if member.Name == "_" || member.Tag.Get("corbel") == "-" {
			continue
		}
		f := newField(member, inspect(member.Type, enclosing))
		if f.shape.problem != "" {
			s.problem = fmt.Sprintf("%s.%s: %s", s.typ, f.goName, f.shape.problem)
			return
		}
		f.group = f.shape.neverAbsent()
		fields = append(fields, f)
	}
	s.kind, s.record = structKind, true
	s.setFields(fields)
}

// isRecord reports whether s is a record or points to one.
func (s *shape) isRecord() bool { return s.isStruct() && s.object().record }

// neverAbsent tells structs and handles from optional blocks, whose fields are read through a list.
func (s *shape) neverAbsent() bool {
	return s.kind == structKind || s.isRecord() ||
		s.typ.Implements(reflect.TypeFor[Resource]()) || s.typ.Implements(reflect.TypeFor[DataSource]()) || s.typ.Implements(reflect.TypeFor[Ephemeral]())
}
