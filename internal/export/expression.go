package export

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// scope spells the expressions of one declaration.
type scope struct {
	*writer
	module *module
	// address and path tell what is being written, to name its secrets.
	address  string
	path     []string
	bindings []*binding
	// sensitivityStated tells that a call of sensitive or nonsensitive encloses what is being written.
	sensitivityStated bool
	// validating tells that it is part of a variable's validation.
	validating bool
	// reading tells that it is part of a data source.
	reading bool
	// foreignResources are the managed resources that were referred to through a variable or a local.
	foreignResources []program.Dependency
	lets             lets
}

func (w *writer) scope(m *module, address string) *scope {
	return &scope{writer: w, module: m, address: address}
}

func (s *scope) spellAt(name string, e expr.Expr) syntax.Expr {
	s.path = append(s.path, name)
	spelled := s.spell(e)
	s.path = s.path[:len(s.path)-1]
	return spelled
}

func (s *scope) spell(e expr.Expr) syntax.Expr {
	if name, ok := s.lets.bound[e]; ok {
		return name
	}
	if h := s.hoistedAs(e); h != nil {
		return s.useHoisted(e, h)
	}
	return s.spellOut(e)
}

func (s *scope) spellNode(e expr.Expr) syntax.Expr {
	s.checkRemoteOutputs(e)
	if spelled, ok := s.foreign(e); ok {
		return spelled
	}
	switch e := e.(type) {
	case *expr.Literal:
		return syntax.Value(e.Value)
	case *expr.Secret:
		return s.fromRoot("var", s.secret(e), true)
	case *expr.Applying:
		return syntax.Raw("terraform.applying")
	case *expr.Var:
		return s.variable(s.variables[e.Name])
	case *expr.Ref:
		return syntax.Raw(e.Resource.Local())
	case *expr.Named:
		return s.named(e)
	case *expr.ModuleRef:
		return s.wholeModule(e)
	case *expr.Symbol:
		return s.symbol(e)
	case *expr.Attr:
		return s.spell(e.X).Attr(e.Name)
	case *expr.Index:
		return s.spell(e.X).Index(s.spell(e.Key))
	case *expr.Splat:
		return s.spell(e.X).Splat(e.Names)
	case *expr.Call:
		return s.call(e)
	case *expr.Template:
		return s.template(e)
	case *expr.Conditional:
		return syntax.Conditional(s.spell(e.If), s.spell(e.Then), s.spell(e.Else))
	case *expr.Binary:
		return syntax.Binary(e.Op, s.spell(e.X), s.spell(e.Y))
	case *expr.Unary:
		return syntax.Unary(e.Op, s.spell(e.X))
	case *expr.Tuple:
		return syntax.List(s.spellAll(e.Items)...)
	case *expr.Object:
		return s.object(e)
	case *expr.For:
		return s.forExpression(e)
	default:
		return s.fail(diag.Errorf(diag.Pos{}, "HCL has no spelling for %T", e))
	}
}

func (s *scope) fail(problem diag.Diagnostic) syntax.Expr {
	s.problems = append(s.problems, problem.On(s.address, ""))
	return syntax.Raw("null")
}

func (s *scope) spellAll(list []expr.Expr) []syntax.Expr {
	spelled := make([]syntax.Expr, len(list))
	for i, e := range list {
		spelled[i] = s.spell(e)
	}
	return spelled
}

func (s *scope) call(e *expr.Call) syntax.Expr {
	if e.Provider != nil && !slices.Contains(s.module.definers, e.Provider.Source) {
		s.module.definers = append(s.module.definers, e.Provider.Source)
	}
	before := s.sensitivityStated
	s.sensitivityStated = before || e.Name == "sensitive" || e.Name == "nonsensitive"
	args := s.spellAll(e.Args)
	s.sensitivityStated = before
	return syntax.Call(e.Name, args, e.Spread)
}

func (s *scope) object(e *expr.Object) syntax.Expr {
	members := make([]syntax.Member, len(e.Items))
	for i, item := range e.Items {
		members[i] = syntax.Member{Key: syntax.Key(item.Key), Value: s.spellAt(item.Key, item.Value)}
	}
	return syntax.Object(members...)
}

func (s *scope) template(e *expr.Template) syntax.Expr {
	var template syntax.Template
	s.appendParts(&template, e)
	return template.Expr()
}

func (s *scope) appendParts(template *syntax.Template, e *expr.Template) {
	for _, part := range e.Parts {
		if inner, ok := part.(*expr.Template); ok && !s.isNamed(inner) && s.lets.plan[inner] == nil {
			s.appendParts(template, inner)
		} else if text, ok := part.(*expr.Literal); ok && text.Value.Type() == cty.String && !text.Value.IsNull() {
			template.Text(text.Value.AsString())
		} else {
			template.Interpolate(s.spell(part))
		}
	}
}
