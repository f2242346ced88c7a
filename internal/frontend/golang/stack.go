package golang

import (
	"reflect"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// outputsShape returns the shape of a struct whose fields are a stack's outputs, or else nil.
func (p *Program) outputsShape(t reflect.Type) *shape {
	of := shapeOf(t)
	if of.kind == structKind && of.problem == "" {
		return of
	}
	p.report(diag.Errorf(Caller(), "%s cannot hold a stack's outputs", t).
		Mend("Use a struct that embeds infra.Object, with a field such as an infra.String for each output. %s", of.problem))
	return nil
}

// mayBeAbsent tells an output that can be null, and so missing from the state, from one whose absence is a mistake.
func (s *shape) mayBeAbsent(f *field) bool {
	member, _ := s.typ.FieldByName(f.goName)
	return slices.Contains(strings.Split(member.Tag.Get("corbel"), ",")[1:], "optional")
}

// ExportAll declares an output for each field of a struct of the type t.
func (s *Scope) ExportAll(outputs Value, t reflect.Type) {
	of := s.program.outputsShape(t)
	if of == nil {
		return
	}
	_, at := addressed(outputs)
	for i, item := range of.members(at).Items {
		switch f := &of.fields[i]; {
		case !isUnset(item.Value):
			s.Export(program.Output{Name: item.Key, Value: item.Value})
		case !of.mayBeAbsent(f):
			s.program.report(diag.Errorf(Caller(), "the field %s of %s is unset", f.goName, of.typ).
				Mend("Set it, or tag it `corbel:\",optional\"`, so that other stacks read it as null."))
		}
	}
}

// StackOutputs makes a struct of the type t from another stack's outputs.
func (s *Scope) StackOutputs(outputs expr.Expr, t reflect.Type) expr.Expr {
	of := s.program.outputsShape(t)
	if of == nil {
		return Invalid("this stands for a stack whose declaration failed", "")
	}
	member := func(outputs expr.Expr, f *field) expr.Expr {
		output := Get(outputs, Text(f.name))
		if of.mayBeAbsent(f) {
			return Call("try", output, expr.Null)
		}
		return output
	}
	return rebuild(outputs, of, member, toShape)
}
