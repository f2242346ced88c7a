package proof

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/frontend/hcl"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// side brings the expressions of one program to their normal form, by rules that hold wherever an expression stands.
type side struct {
	*program.Config
	other *program.Config
	// bound holds what stands in for a symbol, and secrets what does for a variable.
	bound   map[*expr.Symbol]expr.Expr
	secrets map[string]expr.Expr
	done    map[expr.Expr]expr.Expr
	// inlined holds the normal forms of the locals that the other side has no name for, and closed tells those from others.
	inlined map[addrs.Value]bool
	closed  map[expr.Expr]bool
}

func newSide(own, other *program.Config) *side {
	return &side{
		Config: own, other: other, bound: map[*expr.Symbol]expr.Expr{}, secrets: map[string]expr.Expr{},
		done: map[expr.Expr]expr.Expr{}, inlined: map[addrs.Value]bool{}, closed: map[expr.Expr]bool{},
	}
}

// transparent reports whether a value is a local that only this side has.
func (s *side) transparent(v *program.Value) bool {
	return v != nil && v.Addr.Kind == addrs.Local && s.other.ByValue[v.Addr] == nil && !Impure(v.Expr)
}

// normal takes nil for nil.
func (s *side) normal(e expr.Expr) expr.Expr {
	result, known := s.done[e]
	if !known && e != nil {
		result = s.rewrite(e)
		s.done[e] = result
	}
	return result
}

func (s *side) rewrite(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Named:
		if v := s.ByValue[e.Value]; s.transparent(v) {
			s.inlined[v.Addr], s.closed[s.normal(v.Expr)] = true, true
			return s.normal(v.Expr)
		}
	case *expr.Var:
		if secret := s.secrets[e.Name]; secret != nil {
			return secret
		}
	case *expr.Symbol:
		if value := s.bound[e]; value != nil {
			return value
		}
	case *expr.Context:
		return text(e.Value)
	}
	return simplify(expr.Rewrite(e, s.normal))
}

// simplify takes a node whose children are in normal form.
func simplify(e expr.Expr) expr.Expr {
	if _, isSplat := e.(*expr.Each); !isSplat {
		e = hcl.Plain(e)
	}
	switch e := e.(type) {
	case *expr.Attr:
		return simplify(&expr.Index{X: e.X, Key: text(e.Name)})
	case *expr.Index:
		if member := Pick(e.X, e.Key); member != nil && Constant(e.X) {
			return member
		}
	case *expr.Template:
		return template(e.Parts)
	case *expr.Unary:
		if literal, ok := e.X.(*expr.Literal); ok && e.Op == "-" && literal.Value.Type() == cty.Number {
			return &expr.Literal{Value: literal.Value.Negate()}
		}
		if equal, ok := e.X.(*expr.Binary); ok && e.Op == "!" && equal.Op == "==" {
			return &expr.Binary{Op: "!=", X: equal.X, Y: equal.Y}
		}
	case *expr.Binary:
		if (e.Op == "==" || e.Op == "!=") && isLiteral(e.X) && (!isLiteral(e.Y) || new(Speller).Spell(e.X) > new(Speller).Spell(e.Y)) {
			return &expr.Binary{Op: e.Op, X: e.Y, Y: e.X}
		}
	case *expr.For:
		if literal, ok := e.If.(*expr.Literal); ok && literal.Value.RawEquals(cty.True) {
			return &expr.For{Loop: e.Loop, ResultKey: e.ResultKey, Result: e.Result, Group: e.Group}
		}
	case *expr.Call:
		return simplifyCall(e)
	}
	return e
}

func simplifyCall(e *expr.Call) expr.Expr {
	if e.Spread || len(e.Args) == 0 {
		return e
	}
	switch last := len(e.Args) - 1; e.Name {
	case "try":
		if inner, ok := e.Args[last].(*expr.Call); ok && inner.Name == "try" && !inner.Spread {
			return call("try", slices.Concat(e.Args[:last], inner.Args)...)
		}
	case "format":
		if parts := Formatted(e); parts != nil {
			return template(parts)
		}
	case "sensitive":
		if literal, ok := e.Args[0].(*expr.Literal); ok && !IsNull(literal) {
			return &expr.Secret{Value: literal.Value}
		} else if secret, ok := e.Args[0].(*expr.Secret); ok {
			return secret
		}
	case "nonsensitive":
		if secret, ok := e.Args[0].(*expr.Secret); ok {
			return &expr.Literal{Value: secret.Value}
		}
	}
	return e
}

// Formatted returns the parts of the template that a call of format is, if its only verbs are %s and %%.
func Formatted(e *expr.Call) (parts []expr.Expr) {
	pattern, ok := TextOf(e.Args[0])
	args := e.Args[1:]
	for ok && !e.Spread {
		before, after, found := strings.Cut(pattern, "%")
		switch parts = append(parts, text(before)); {
		case !found && len(args) == 0:
			return parts
		case strings.HasPrefix(after, "%"):
			parts = append(parts, text("%"))
		case strings.HasPrefix(after, "s") && len(args) > 0:
			parts, args = append(parts, args[0]), args[1:]
		default:
			return nil
		}
		pattern = after[1:]
	}
	return nil
}

// template joins the texts that lie side by side, also across nested templates.
func template(parts []expr.Expr) expr.Expr {
	var joined []expr.Expr
	var pending strings.Builder
	flush := func() {
		if pending.Len() > 0 {
			joined = append(joined, text(pending.String()))
			pending.Reset()
		}
	}
	var add func(expr.Expr)
	add = func(part expr.Expr) {
		if inner, ok := part.(*expr.Template); ok {
			for _, each := range inner.Parts {
				add(each)
			}
		} else if value, ok := literalAs(part, cty.String); ok {
			pending.WriteString(value.AsString())
		} else {
			flush()
			joined = append(joined, part)
		}
	}
	add(&expr.Template{Parts: parts})
	if joined == nil {
		return text(pending.String())
	}
	flush()
	return &expr.Template{Parts: joined}
}

func text(s string) *expr.Literal { return &expr.Literal{Value: cty.StringVal(s)} }

func isLiteral(e expr.Expr) bool {
	_, ok := e.(*expr.Literal)
	return ok
}

// literalAs converts a literal that is not null.
func literalAs(e expr.Expr, t cty.Type) (cty.Value, bool) {
	literal, ok := e.(*expr.Literal)
	if !ok || literal.Value.IsNull() {
		return cty.NilVal, false
	}
	value, err := convert.Convert(literal.Value, t)
	return value, err == nil
}
