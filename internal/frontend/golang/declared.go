package golang

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// tags are those of a field whose type is declared as in HCL.
type tags struct{ reflect.StructTag }

func (s *shape) tagsOf(f *field) tags {
	member, _ := s.typ.FieldByName(f.goName)
	return tags{member.Tag}
}

func (t tags) has(flag string) bool {
	return slices.Contains(strings.Split(t.Get("corbel"), ",")[1:], flag)
}

// constraint spells the type in HCL, with the defaults of its members.
func (s *shape) constraint(t tags) string {
	switch {
	case t.Get("type") != "":
		return t.Get("type")
	case s.kind <= BoolKind:
		return s.wireType().FriendlyName()
	case s.kind == ListKind && t.has("set"):
		return "set(" + s.elem.constraint(tags{}) + ")"
	case s.kind == ListKind:
		return "list(" + s.elem.constraint(tags{}) + ")"
	case s.kind == MapKind:
		return "map(" + s.elem.constraint(tags{}) + ")"
	case s.isStruct():
		return s.object().objectConstraint()
	default:
		return "any"
	}
}

func (s *shape) objectConstraint() string {
	var members []string
	for i := range s.fields {
		f := &s.fields[i]
		own := s.tagsOf(f)
		member := f.shape.constraint(own)
		switch fallback, ok := own.Lookup("default"); {
		case ok && f.shape.kind == StringKind:
			member = "optional(" + member + ", " + string(hclwrite.TokensForValue(cty.StringVal(fallback)).Bytes()) + ")"
		case ok:
			member = "optional(" + member + ", " + fallback + ")"
		case !f.required:
			member = "optional(" + member + ")"
		}
		members = append(members, f.name+" = "+member)
	}
	if len(members) > 1 && s.fields[0].name == "for" { // It would start a loop.
		members[0], members[1] = members[1], members[0]
	}
	return "object({" + strings.Join(members, ", ") + "})"
}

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
func (s *Scope) TypedVariable(v program.Variable, t reflect.Type, constraint string, fallback Value, optional bool) expr.Expr {
	ref := s.Variable(v, fallback, optional)
	declared := s.program.variables[v.Name]
	if declared.Validations = nil; v.Untyped {
		constraint = "any"
	}
	s.program.constrain(declared, cmp.Or(constraint, shapeOf(t).constraint(tags{})))
	return ref
}
