package golang

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// outputsShape returns the shape of a struct whose fields are a stack's outputs, or else nil.
func (p *Program) outputsShape(t reflect.Type) *govalue.Shape {
	of := govalue.ShapeOf(t)
	if of.Kind == govalue.StructKind && of.Problem == "" {
		return of
	}
	p.report(diag.Errorf(govalue.Caller(), "%s cannot hold a stack's outputs", t).
		Mend("Use a struct that embeds infra.Object, with a field such as an infra.String for each output. %s", of.Problem))
	return nil
}

// ExportAll declares an output for each field of a struct of the type t.
func (s *Scope) ExportAll(outputs govalue.Value, t reflect.Type) {
	of := s.program.outputsShape(t)
	if of == nil {
		return
	}
	_, at := govalue.Addressed(outputs)
	for i, item := range of.Members(at).Items {
		switch f := &of.Fields[i]; {
		case !govalue.IsUnset(item.Value) && f.HoldsSecret():
			s.Export(program.Output{Name: item.Key, Value: Sensitive(item.Value)})
		case !govalue.IsUnset(item.Value):
			s.Export(program.Output{Name: item.Key, Value: item.Value})
			s.program.public = append(s.program.public, s.program.outputs[item.Key])
		case !of.MayBeAbsent(f):
			s.program.report(diag.Errorf(govalue.Caller(), "the field %s of %s is unset", f.GoName, of.Typ).
				Mend("Set it, or tag it `corbel:\",optional\"`, so that other stacks read it as null."))
		}
	}
}

// StackOutputs makes a struct of the type t from the outputs of the stack that has just been declared.
func (s *Scope) StackOutputs(outputs expr.Expr, t reflect.Type) expr.Expr {
	of := s.program.outputsShape(t)
	if of == nil {
		return govalue.Invalid("this stands for a stack whose declaration failed", "")
	}
	remote := s.module.Resources[len(s.module.Resources)-1].Remote
	remote.Public = []string{}
	for i := range of.Fields {
		if f := &of.Fields[i]; !f.HoldsSecret() {
			remote.Public = append(remote.Public, f.Name)
		}
	}
	member := func(outputs expr.Expr, f *govalue.Field) expr.Expr {
		output := govalue.Get(outputs, govalue.Text(f.Name))
		if of.MayBeAbsent(f) {
			output = govalue.Call("try", output, expr.Null)
		}
		if f.HoldsSecret() {
			output = govalue.Call("sensitive", output)
		}
		return output
	}
	return govalue.Rebuild(outputs, of, member, govalue.ToShape)
}
