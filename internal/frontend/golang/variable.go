package golang

import (
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// reservedNames mean something else in a module block, so HCL has no variables by them.
var reservedNames = []string{"count", "depends_on", "for_each", "lifecycle", "locals", "provider", "providers", "source", "version"}

// Variable declares an input, whose Default is the zero Value if it has none, and returns the reference to it.
func (s *Scope) Variable(v program.Variable, fallback Value, optional bool) expr.Expr {
	p := s.program
	v.Pos = s.declareAtRoot("a variable", "A module takes its inputs as Go parameters.")
	p.checkName(v.Pos, "a variable", v.Name)
	if slices.Contains(reservedNames, v.Name) {
		p.report(diag.Errorf(v.Pos, "HCL reserves the variable name %q", v.Name).Mend("Choose another, such as app_%s.", v.Name))
	}
	p.nameInput(&v, "the variable ")
	v.Type = cty.DynamicPseudoType
	if written := reflect.ValueOf(fallback); written.IsValid() {
		v.Type = shapeOf(written.Type()).wireType()
		if !written.IsZero() {
			v.Default = p.bounded(Of(fallback))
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
	p.variables[v.Name] = &v
	p.config.Variables = append(p.config.Variables, &v)
	ref := &expr.Var{Name: v.Name, Optional: v.Default == expr.Null}
	if fallback != nil && shapeOf(reflect.TypeOf(fallback)).isLoose() {
		v.Validations = append(v.Validations, shapeOf(reflect.TypeOf(fallback)).looseRule(ref))
	}
	p.later = append(p.later, func() { v.InSecret = ref.InSecret })
	return ref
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

// isLoose recognizes a List or a Map of Any. As list(any) or map(any), its elements would be brought to one type.
func (s *shape) isLoose() bool {
	return (s.kind == ListKind || s.kind == MapKind) && (s.elem.kind == AnyKind || s.elem.isLoose())
}

// looseRule checks for a loose variable what its type no longer does.
func (s *shape) looseRule(ref expr.Expr) program.Condition {
	probe, wanted := Call("keys", ref), "a map"
	if s.kind == ListKind {
		probe, wanted = Call("concat", ref), "a list"
	}
	holds := &expr.Binary{Op: "||", X: IsNull(ref), Y: Call("can", probe), Pos: Caller()}
	return program.Condition{Holds: holds, Message: Text("The value must be " + wanted + "."), Pos: Caller()}
}

func (s *shape) wireType() cty.Type {
	if s.isLoose() {
		return cty.DynamicPseudoType
	}
	switch s.kind {
	case StringKind:
		return cty.String
	case NumberKind:
		return cty.Number
	case BoolKind:
		return cty.Bool
	case ListKind:
		return cty.List(s.elem.wireType())
	case MapKind:
		return cty.Map(s.elem.wireType())
	case pointerKind:
		return s.elem.wireType()
	case structKind:
		members := make(map[string]cty.Type, len(s.fields))
		var optional []string
		for _, f := range s.fields {
			if members[f.name] = f.shape.wireType(); f.asList {
				members[f.name] = cty.List(members[f.name])
			}
			if !f.required {
				optional = append(optional, f.name)
			}
		}
		return cty.ObjectWithOptionalAttrs(members, optional)
	default:
		return cty.DynamicPseudoType
	}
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
