package golang

import (
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// reservedNames mean something else in a module block, so HCL has no variables by them.
var reservedNames = []string{"count", "depends_on", "for_each", "lifecycle", "locals", "provider", "providers", "source", "version"}

// Variable declares an input, whose Default is the zero Value if it has none, and returns the reference to it.
func (s *Scope) Variable(v program.Variable, fallback govalue.Value, optional bool) expr.Expr {
	p := s.program
	v.Pos = s.declareAtRoot("a variable", "A module takes its inputs as Go parameters.")
	p.addVariable(&v)
	v.Type = cty.DynamicPseudoType
	if written := reflect.ValueOf(fallback); written.IsValid() {
		v.Type = govalue.ShapeOf(written.Type()).WireType()
		if !written.IsZero() {
			v.Default = p.bounded(govalue.Of(fallback))
		}
	}
	if v.Default != nil {
		v.Default = p.constant(v.Default, &v)
	} else if optional {
		v.Default = expr.Null
	}
	if v.Sensitive && v.Default != nil {
		v.Default = new(hider).hide(v.Default, nil)
	}
	ref := &expr.Var{Name: v.Name, Optional: v.Default == expr.Null}
	if fallback != nil && govalue.ShapeOf(reflect.TypeOf(fallback)).IsLoose() {
		v.Validations = append(v.Validations, govalue.ShapeOf(reflect.TypeOf(fallback)).LooseRule(ref))
	}
	p.later = append(p.later, func() { v.InSecret = ref.InSecret })
	return ref
}

func (p *Program) addVariable(v *program.Variable) {
	p.checkName(v.Pos, "a variable", v.Name)
	if slices.Contains(reservedNames, v.Name) {
		p.report(diag.Errorf(v.Pos, "HCL reserves the variable name %q", v.Name).Mend("Choose another, such as app_%s.", v.Name))
	}
	p.nameInput(v, "the variable ")
	p.variables[v.Name] = v
	p.config.Variables = append(p.config.Variables, v)
}

// constant checks a default. One that holds a secret makes its variable sensitive.
func (p *Program) constant(e expr.Expr, v *program.Variable) expr.Expr {
	switch e := e.(type) {
	case *expr.Literal, *expr.Tuple, *expr.Object, *expr.Invalid:
		return expr.Rewrite(e, func(child expr.Expr) expr.Expr { return p.constant(child, v) })
	case *expr.Secret:
		v.Sensitive = true
		return e
	case *expr.Call:
		if e.Name == "sensitive" {
			v.Sensitive = true
			return p.constant(e.Args[0], v)
		}
	}
	p.report(diag.Errorf(v.Pos, "a default must be made of literals").On("var."+v.Name, "").
		Mend("Make the variable Optional, and pass it to infra.Coalesce with the fallback."))
	return expr.Null
}

// Validate adds a rule to a variable.
func (s *Scope) Validate(variable, holds, message expr.Expr) {
	p, pos := s.program, s.declare("a validation")
	if p.validateInput(variable, program.Condition{Holds: holds, Message: message, Pos: pos}) {
		return
	}
	ref, ok := variable.(*expr.Var)
	if !ok || p.variables[ref.Name] == nil {
		p.report(diag.Errorf(pos, "Validate is not given a variable").Mend("Pass what infra.Variable returned."))
		return
	}
	holds, message = p.closed(holds, pos), p.closed(message, pos)
	var usesOwn, usesResource bool
	find := func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Var:
			usesOwn = usesOwn || e.Name == ref.Name
		case *expr.Invalid:
			usesOwn = true
		case *expr.Ref, *expr.Named, *expr.ModuleRef:
			usesResource = true
		}
		return true
	}
	expr.Walk(holds, find)
	aboutOwn := usesOwn
	if expr.Walk(message, find); !aboutOwn || usesResource {
		p.report(diag.Errorf(pos, "a validation must refer to its variable, and to no resource, module or local").On("var."+ref.Name, "").
			Mend("For a rule about resources, use infra.Precondition."))
		return
	}
	v := p.variables[ref.Name]
	v.Validations = append(v.Validations, program.Condition{Holds: holds, Message: message, Pos: pos})
}

// Export declares an output.
func (s *Scope) Export(output program.Output) {
	p := s.program
	output.Pos = s.declareAtRoot("an output", "Return the value from the module's function, and export it from the root.")
	p.checkName(output.Pos, "an output", output.Name)
	if first := p.outputs[output.Name]; first != nil {
		p.duplicate(output.Pos, "the output "+output.Name, first.Pos)
	}
	output.Value = p.closed(output.Value, output.Pos)
	p.outputs[output.Name] = &output
	p.config.Outputs = append(p.config.Outputs, &output)
}
