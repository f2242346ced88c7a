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

func (f *field) holdsSecret() bool { return f.secret || f.shape.holdsSensitive }

// ExportAll declares an output for each field of a struct of the type t.
func (s *Scope) ExportAll(outputs Value, t reflect.Type) {
	of := s.program.outputsShape(t)
	if of == nil {
		return
	}
	_, at := addressed(outputs)
	for i, item := range of.members(at).Items {
		switch f := &of.fields[i]; {
		case !isUnset(item.Value) && f.holdsSecret():
			s.Export(program.Output{Name: item.Key, Value: Sensitive(item.Value)})
		case !isUnset(item.Value):
			s.Export(program.Output{Name: item.Key, Value: item.Value})
			s.program.public = append(s.program.public, s.program.outputs[item.Key])
		case !of.mayBeAbsent(f):
			s.program.report(diag.Errorf(Caller(), "the field %s of %s is unset", f.goName, of.typ).
				Mend("Set it, or tag it `corbel:\",optional\"`, so that other stacks read it as null."))
		}
	}
}

// StackOutputs makes a struct of the type t from the outputs of the stack that has just been declared.
func (s *Scope) StackOutputs(outputs expr.Expr, t reflect.Type) expr.Expr {
	of := s.program.outputsShape(t)
	if of == nil {
		return Invalid("this stands for a stack whose declaration failed", "")
	}
	remote := s.module.Resources[len(s.module.Resources)-1].Remote
	remote.Public = []string{}
	for i := range of.fields {
		if f := &of.fields[i]; !f.holdsSecret() {
			remote.Public = append(remote.Public, f.name)
		}
	}
	member := func(outputs expr.Expr, f *field) expr.Expr {
		output := Get(outputs, Text(f.name))
		if of.mayBeAbsent(f) {
			output = Call("try", output, expr.Null)
		}
		if f.holdsSecret() {
			output = Call("sensitive", output)
		}
		return output
	}
	return rebuild(outputs, of, member, toShape)
}
