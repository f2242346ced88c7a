package convert

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// expression writes e in whatever type comes easiest. It takes the wanted one as a hint.
func (p *printer) expression(e expr.Expr, w want) code {
	switch e := e.(type) {
	case *expr.Literal:
		return p.literal(e.Value, w)
	case *expr.Tuple:
		return p.tuple(e, w)
	case *expr.Object:
		return p.object(e, w)
	case *expr.Pairs:
		return p.pairs(e, w)
	case *expr.Attr, *expr.Index:
		return p.traversal(e, w)
	case *expr.Template:
		return p.template(e.Parts, w.Use)
	case *expr.Join:
		return code{text: apply("infra.Join", `""`, p.as(e.X, listOf(stringType), w.As(cty.List(cty.String))).text), t: stringType}
	case *expr.Conditional:
		return p.conditional(e, w)
	case *expr.Binary:
		return p.binary(e, w)
	case *expr.Unary:
		return p.unary(e, w)
	case *expr.Call:
		return p.call(e, w)
	case *expr.For:
		return p.loop(e, w)
	case *expr.Splat:
		return p.splat(e, w)
	case *expr.Each:
		return p.verbatim(e, p.guess(e, w))
	default:
		return p.reference(e)
	}
}

// guess is the type for what is written without one: the one that is asked for, or else the one that its values have.
func (p *printer) guess(e expr.Expr, w want) *goType {
	return or(w.t, p.inferred(p.types.Of(e, p.forEach)))
}

func (p *printer) condition(e expr.Expr, u proof.Use) string {
	return p.as(e, boolType, u.As(cty.Bool)).text
}

func (p *printer) template(parts []expr.Expr, u proof.Use) code {
	var pattern strings.Builder
	var args []code
	for _, part := range parts {
		if context, ok := part.(*expr.Context); ok && strings.HasPrefix(context.Name, "path.") && p.isRoot() {
			part = &expr.Literal{Value: cty.StringVal(context.Value)}
		}
		if text, ok := proof.TextOf(part); ok {
			pattern.WriteString(strings.ReplaceAll(text, "%", "%%"))
			continue
		}
		arg := p.expression(part, want{Use: u.As(cty.String)})
		if !arg.t.scalar() && arg.t.kind != anyKind {
			arg = code{text: "infra.AnyOf(" + arg.text + ")", t: anyType}
		}
		pattern.WriteString(map[bool]string{true: "%v", false: "%s"}[arg.t.kind == numberKind || arg.t.kind == boolKind])
		args = append(args, arg)
	}
	texts := []string{quote(pattern.String())}
	if args == nil {
		return textCode(quote(strings.ReplaceAll(pattern.String(), "%%", "%")))
	}
	if pattern.String() == "%s" && args[0].t.kind == stringKind {
		return args[0]
	}
	for _, arg := range args {
		if texts = append(texts, arg.text); arg.t.kind == stringKind {
			texts[len(texts)-1] = arg.bare()
		}
	}
	return code{text: apply("infra.Format", texts...), t: stringType}
}

func (p *printer) conditional(e *expr.Conditional, w want) code {
	branch := w.Branch(e, p.forms)
	t := p.either(w, e.Then, e.Else)
	decided := p.isLiteral(e.If)
	switch {
	case t.kind == numberKind && isNumber(e.Then, 1) && isNumber(e.Else, 0):
		return code{text: apply("tf.OneIf", p.condition(e.If, w.Use)), t: t}
	case proof.IsNull(e.Else) && !proof.IsNull(e.Then) && !decided:
		return code{text: apply("infra.When", p.condition(e.If, w.Use), p.as(e.Then, t, branch).text), t: t}
	case decided || t.mixed() && !proof.IsNull(e.Then):
		return code{text: apply("tf.If", p.condition(e.If, w.Use), p.as(e.Then, t, branch).text, p.as(e.Else, t, branch).text), t: t}
	}
	then := p.as(e.Then, t, branch).text
	if proof.IsNull(e.Then) && t.structure == nil {
		then = p.spell(t) + "{}"
	} else if t.mixed() {
		return code{text: apply("tf.If", p.condition(e.If, w.Use), then, p.as(e.Else, t, branch).text), t: t}
	}
	condition, otherwise := p.condition(e.If, w.Use), p.as(e.Else, t, branch).text
	if condition == "infra.Not(infra.IsNull("+then+"))" {
		return code{text: apply("tf.OrElse", then, otherwise), t: t}
	}
	return code{text: apply("infra.If", condition, then, otherwise), t: t}
}

// either is the type for values that stand in for each other. Those that are written out take the type of the rest.
func (p *printer) either(w want, exprs ...expr.Expr) *goType {
	all := p.commonOf(exprs...)
	if w.t != nil && w.t.kind != anyKind && (!w.t.scalar() || !all.scalar() || w.Type != cty.NilType && slices.ContainsFunc(exprs, proof.Constant)) {
		return w.t
	}
	if others := slices.DeleteFunc(slices.Clone(exprs), isCollection); len(others) > 0 && len(others) < len(exprs) {
		if t := p.commonOf(others...); t.kind != nullKind && !t.scalar() {
			return t
		}
	}
	// One type among values of any is most likely theirs too.
	typed := slices.DeleteFunc(slices.Clone(exprs), func(e expr.Expr) bool { return p.natural(e).kind == anyKind })
	if t := p.commonOf(typed...); all.kind == anyKind && !t.mixed() && t.structure == nil && !slices.ContainsFunc(typed, isCollection) {
		return t
	}
	return all
}

var operators = map[string]string{
	"+": "Plus", "-": "Minus", "*": "Times", "/": "Div", "%": "Mod", "<": "Less", "<=": "AtMost", ">": "Greater", ">=": "AtLeast",
	"&&": "And", "||": "Or",
}

func (p *printer) binary(e *expr.Binary, w want) code {
	operand := w.Operand(e.Op)
	switch e.Op {
	case "==", "!=":
		return p.equality(e, operand)
	case "&&", "||":
		var terms []string
		var gather func(expr.Expr)
		gather = func(term expr.Expr) {
			if chain, ok := term.(*expr.Binary); ok && chain.Op == e.Op {
				gather(chain.X)
				term = chain.Y
			}
			terms = append(terms, p.condition(term, w.Use))
		}
		gather(e)
		return code{text: apply("infra."+operators[e.Op], terms...), t: boolType}
	}
	if found := argumentsOf(at(argumentsOf(e.X, "length", 1), 0), "regexall", 2); found != nil && e.Op == ">" && isNumber(e.Y, 0) {
		text := w.As(cty.String)
		return code{text: apply("infra.Matches", p.as(found[0], stringType, text).bare(), p.as(found[1], stringType, text).text), t: boolType}
	}
	result := boolType
	if expr.IsArithmetic(e.Op) {
		result = numberType
	}
	return code{text: apply("infra."+operators[e.Op], p.as(e.X, numberType, operand).bare(), p.as(e.Y, numberType, operand).bare()), t: result}
}

func isNumber(e expr.Expr, n int64) bool {
	literal, ok := e.(*expr.Literal)
	return ok && literal.Value.RawEquals(cty.NumberIntVal(n))
}

// at is the zero value past the end.
func at[T any](list []T, i int) (element T) {
	if i < len(list) {
		return list[i]
	}
	return element
}

// argumentsOf returns those of a call of one function with so many, or else nil.
func argumentsOf(e expr.Expr, function string, count int) []expr.Expr {
	if call, ok := e.(*expr.Call); ok && call.Name == function && len(call.Args) == count && !call.Spread {
		return call.Args
	}
	return nil
}

func (p *printer) equality(e *expr.Binary, u proof.Use) code {
	x, y := e.X, e.Y
	if _, literal := x.(*expr.Literal); literal {
		x, y = y, x
	}
	t := p.commonOf(x, y)
	if _, literal := y.(*expr.Literal); literal && p.natural(x).kind == anyKind {
		t = p.natural(y)
	}
	var text string
	switch {
	case p.isLiteral(x) && proof.IsNull(y):
		return p.verbatim(e, boolType)
	case proof.IsNull(y):
		text = apply("infra.IsNull", p.value(x, u))
	case !t.scalar():
		return p.verbatim(e, boolType)
	case e.Op == "!=":
		return code{text: apply("infra.NotEqual", p.as(x, t, u).text, p.as(y, t, u).text), t: boolType}
	default:
		first, second := p.as(x, t, u), p.as(y, t, u)
		if text = apply("infra.Equal", first.text, second.text); second.plain != "" && (t.kind != numberKind || len(second.plain) < 16) {
			text = first.text + ".Is(" + second.plain + ")"
		}
	}
	if e.Op == "!=" {
		text = "infra.Not(" + text + ")"
	}
	return code{text: text, t: boolType}
}

// value writes e as an infra.Value, which the structs of the bindings are not.
func (p *printer) value(e expr.Expr, u proof.Use) string {
	c := p.expression(e, want{Use: u})
	if !c.t.value() {
		return "infra.AnyOf(" + c.text + ")"
	}
	return c.text
}

func (p *printer) unary(e *expr.Unary, w want) code {
	if e.Op == "!" {
		return code{text: "infra.Not(" + p.condition(e.X, w.Use) + ")", t: boolType}
	}
	if literal, ok := e.X.(*expr.Literal); ok && literal.Value.Type() == cty.Number {
		return p.literal(literal.Value.Negate(), want{})
	}
	return code{text: "infra.Neg(" + p.as(e.X, numberType, w.Operand(e.Op)).text + ")", t: numberType}
}

// pairs writes an object whose keys are worked out.
func (p *printer) pairs(e *expr.Pairs, w want) code {
	element := or(w.elementOf(mapKind), p.commonOf(e.Values...))
	keys := p.tuple(&expr.Tuple{Items: e.Keys}, want{listOf(stringType), w.As(cty.List(cty.String))})
	values := p.tuple(&expr.Tuple{Items: e.Values}, want{listOf(element), w.Argument(&expr.Call{Name: "zipmap"}, 1)})
	return code{text: apply("infra.ZipMap", keys.text, values.text), t: mapOf(element)}
}
