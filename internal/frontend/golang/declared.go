package golang

import (
	"cmp"
	"reflect"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// constrain gives a variable the type that a text spells.
func (p *Program) constrain(v *program.Variable, constraint string) {
	parsed, problems := hclsyntax.ParseExpression([]byte(constraint), "", hcl.InitialPos)
	if !problems.HasErrors() {
		v.Type, v.Defaults, problems = typeexpr.TypeConstraintWithDefaults(parsed)
	}
	if problems.HasErrors() {
		v.Type, v.Defaults = cty.DynamicPseudoType, nil
		p.report(diag.Errorf(v.Pos, "the variable %q has a type that is not valid", v.Name).Mend("%s", problems[0].Detail))
	}
}

// TypedVariable is Variable with a type constraint, which if it is empty comes from the Go type t.
func (s *Scope) TypedVariable(v program.Variable, t reflect.Type, constraint string, fallback govalue.Value, optional bool) expr.Expr {
	ref := s.Variable(v, fallback, optional)
	declared := s.program.variables[v.Name]
	if v.DefaultFrom != "" {
		s.program.checkName(declared.Pos, "a variable", v.DefaultFrom)
		s.program.nameInput(&program.Variable{Name: v.DefaultFrom, Pos: declared.Pos}, "the variable ")
		if declared.Default != nil {
			s.program.report(diag.Errorf(declared.Pos, "a variable with DefaultFrom can have no Default, and cannot be Optional").On("var."+v.Name, ""))
		}
	}
	if declared.Validations = nil; v.Untyped {
		constraint = "any"
	}
	s.program.constrain(declared, cmp.Or(constraint, govalue.ShapeOf(t).Constraint(govalue.Tags{})))
	return ref
}

// Secret returns the reference to a sensitive text of the root module, which it declares the first time.
func (s *Scope) Secret(name string) expr.Expr {
	p := s.program
	if p.secrets[name] == nil {
		v := &program.Variable{Name: name, Pos: govalue.Caller(), Type: cty.String, Sensitive: true, Exact: true}
		s.checkOpen("a secret", v.Pos)
		p.addVariable(v)
		p.secrets[name] = &expr.Var{Name: name}
	}
	return p.secrets[name]
}
