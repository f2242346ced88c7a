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
	if declared.Validations = nil; v.Untyped {
		constraint = "any"
	}
	s.program.constrain(declared, cmp.Or(constraint, govalue.ShapeOf(t).Constraint(govalue.Tags{})))
	return ref
}
