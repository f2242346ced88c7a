package hcl

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// scope says what the names in an expression stand for.
type scope struct {
	*module
	hasEach, hasCount, hasSelf bool
	// called, unless it is the root, is the module that each and count belong to, where what is inside it evaluates the expression.
	called addrs.Call
	// destroying is set in a provisioner that runs when nothing but its own object may be left.
	destroying bool
	// skippable is set where HCL may never ask for the value, or may catch its failure.
	skippable bool
	bound     *binding
	depth     int
	// from is the line of a reference that Go makes. With trusting, what it names need not be declared yet.
	from     diag.Pos
	trusting bool
}

// binding is a name that a for expression or a dynamic block gives, or the element of a splat.
type binding struct {
	outer   *binding
	name    string
	element *hclsyntax.AnonSymbolExpr
	// One of these is set.
	symbol   *expr.Symbol
	iterator *expr.Loop
}

func (s scope) at(r hcl.Range) diag.Pos { return cmp.Or(s.from, posOf(r)) }

func (s scope) within(r program.Repetition) scope {
	s.hasEach, s.hasCount = r.ForEach != nil, r.Count != nil
	return s
}

// failed stands for an expression whose mistake has been reported.
var failed expr.Expr = &expr.Literal{Value: cty.DynamicVal}

func (s scope) fail(pos diag.Pos, mend, format string, args ...any) expr.Expr {
	s.errorf(pos, mend, format, args...)
	return failed
}

func (s scope) maybe() scope {
	s.skippable = true
	return s
}

// absent is fail for a name that OpenTofu looks up only when it needs the value, so that working configurations have such mistakes.
func (s scope) absent(pos diag.Pos, name, mend, summary string) expr.Expr {
	if !s.skippable {
		return s.fail(pos, mend, "%s", summary)
	}
	s.report(diag.Warnf(pos, "%s", summary).Mend("%s", mend))
	return &expr.Attr{X: &expr.Object{}, Name: name, Pos: pos}
}

const (
	maxNesting      = 1000
	nestedTooDeeply = "the expression is nested too deeply"
)

var operators = map[*hclsyntax.Operation]string{
	hclsyntax.OpAdd: "+", hclsyntax.OpSubtract: "-", hclsyntax.OpMultiply: "*", hclsyntax.OpDivide: "/", hclsyntax.OpModulo: "%",
	hclsyntax.OpEqual: "==", hclsyntax.OpNotEqual: "!=", hclsyntax.OpLessThan: "<", hclsyntax.OpLessThanOrEqual: "<=",
	hclsyntax.OpGreaterThan: ">", hclsyntax.OpGreaterThanOrEqual: ">=", hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpLogicalOr: "||",
	hclsyntax.OpLogicalNot: "!", hclsyntax.OpNegate: "-",
}

// expr translates an expression of either syntax, which may be nil.
func (s scope) expr(e hcl.Expression) expr.Expr {
	if e == nil {
		return nil
	}
	pos := posOf(e.Range())
	if s.depth++; s.depth > maxNesting {
		return s.fail(diag.Pos{File: pos.File, Line: pos.Line, Column: 1}, "", "%s", nestedTooDeeply)
	}
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		return s.literal(e.Val, pos)
	case *hclsyntax.ParenthesesExpr:
		return s.expr(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.expr(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		return s.template(e, pos)
	case *hclsyntax.TemplateJoinExpr:
		return &expr.Join{X: s.expr(e.Tuple), Pos: pos}
	case *hclsyntax.FunctionCallExpr:
		return s.function(e, pos)
	case *hclsyntax.ConditionalExpr:
		return &expr.Conditional{If: s.expr(e.Condition), Then: s.maybe().expr(e.TrueResult), Else: s.maybe().expr(e.FalseResult), Pos: pos}
	case *hclsyntax.BinaryOpExpr:
		s.skippable = s.skippable || e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr
		return &expr.Binary{Op: operators[e.Op], X: s.expr(e.LHS), Y: s.expr(e.RHS), Pos: pos}
	case *hclsyntax.UnaryOpExpr:
		return &expr.Unary{Op: operators[e.Op], X: s.expr(e.Val), Pos: pos}
	case *hclsyntax.TupleConsExpr:
		return &expr.Tuple{Items: s.exprs(e.Exprs)}
	case *hclsyntax.ObjectConsExpr:
		return s.object(e, pos)
	case *hclsyntax.IndexExpr:
		return &expr.Index{X: s.expr(e.Collection), Key: s.expr(e.Key), Pos: pos}
	case *hclsyntax.RelativeTraversalExpr:
		return s.traverse(s.expr(e.Source), e.Traversal)
	case *hclsyntax.ScopeTraversalExpr:
		return s.traverse(s.head(e.Traversal))
	case *hclsyntax.ForExpr:
		return s.loop(e, pos)
	case *hclsyntax.SplatExpr:
		return s.splat(e, pos)
	case *hclsyntax.AnonSymbolExpr:
		return s.find(func(b *binding) bool { return b.element == e }).symbol
	case hclsyntax.Expression:
		return s.fail(pos, "", "this kind of expression is not supported")
	default:
		return s.json(e)
	}
}

func (s scope) exprs(list []hclsyntax.Expression) []expr.Expr {
	trees := make([]expr.Expr, len(list))
	for i, e := range list {
		trees[i] = s.expr(e)
	}
	return trees
}

func (s scope) find(matches func(*binding) bool) *binding {
	b := s.bound
	for b != nil && !matches(b) {
		b = b.outer
	}
	return b
}

func (s scope) literal(value cty.Value, pos diag.Pos) expr.Expr {
	if err := funcs.CheckNumber(value); err != nil {
		return s.fail(pos, "", "the number is out of range")
	}
	if value.IsNull() {
		return expr.Null
	}
	return &expr.Literal{Value: value}
}

func textOf(e expr.Expr) (string, bool) {
	if literal, ok := e.(*expr.Literal); ok && literal.Value.Type() == cty.String {
		return literal.Value.AsString(), true
	}
	return "", false
}

func (s scope) template(e *hclsyntax.TemplateExpr, pos diag.Pos) expr.Expr {
	parts := s.exprs(e.Parts)
	var whole strings.Builder
	for _, part := range parts {
		piece, ok := textOf(part)
		if !ok {
			template := &expr.Template{Parts: parts, Pos: pos}
			s.noteDirectory(template)
			return template
		}
		whole.WriteString(piece)
	}
	return text(whole.String())
}

func (s scope) function(e *hclsyntax.FunctionCallExpr, pos diag.Pos) expr.Expr {
	inner := s
	if name := strings.TrimPrefix(e.Name, "core::"); name == "try" || name == "can" {
		inner = s.maybe()
	}
	call := &expr.Call{Name: e.Name, Args: inner.exprs(e.Args), Spread: e.ExpandFinal, Pos: pos}
	switch f, exists := funcs.Lookup(e.Name); {
	case strings.HasPrefix(e.Name, "provider::"):
		return s.providerFunction(call)
	case !exists:
		return s.absent(pos, e.Name, suggest.DidYouMean(e.Name, funcs.Names()), fmt.Sprintf("there is no function %q", e.Name))
	case f.ReadsMachine && len(call.Args) > 0 && strings.Contains(e.Name, "file"):
		s.noteRead(call.Args[0])
	}
	return call
}

// providerFunction resolves provider::NAME::FUNCTION, which may have an alias after the name. No function depends on a configuration.
func (s scope) providerFunction(call *expr.Call) expr.Expr {
	names := strings.Split(call.Name, "::")
	if len(names) != 3 && len(names) != 4 {
		return s.fail(call.Pos, "", "a provider's function is named as provider::NAME::FUNCTION")
	}
	required := s.source.Names[names[1]]
	if required == nil {
		return s.fail(call.Pos, "Add it to this module's required_providers.", "the provider %q of the function %s is not required", names[1], call.Name)
	}
	resolved := expr.ProviderCall(required.Source, names[len(names)-1], call.Args, call.Pos)
	resolved.Spread = call.Spread
	return resolved
}

func (s scope) object(e *hclsyntax.ObjectConsExpr, pos diag.Pos) expr.Expr {
	pairs := &expr.Pairs{Pos: pos}
	for _, item := range e.Items {
		pairs.Keys, pairs.Values = append(pairs.Keys, s.key(item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr))), append(pairs.Values, s.expr(item.ValueExpr))
	}
	return simplest(pairs)
}

func (s scope) key(e *hclsyntax.ObjectConsKeyExpr) expr.Expr {
	if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
		return text(name)
	}
	if _, dotted := e.Wrapped.(*hclsyntax.ScopeTraversalExpr); dotted && !e.ForceNonLiteral {
		return s.fail(posOf(e.Range()), "Put a reference in parentheses, and a name with dots in quotes.", "the key is ambiguous")
	}
	return s.expr(e.Wrapped)
}

// simplest gives an Object if the keys are distinct texts.
func simplest(pairs *expr.Pairs) expr.Expr {
	object, seen := &expr.Object{}, make(map[string]bool, len(pairs.Keys))
	for i, key := range pairs.Keys {
		name, ok := textOf(key)
		if !ok || seen[name] {
			return pairs
		}
		seen[name], object.Items = true, append(object.Items, expr.Item{Key: name, Value: pairs.Values[i]})
	}
	return object
}

func newLoop(over expr.Expr, pos diag.Pos) expr.Loop {
	return expr.Loop{Over: over, Key: &expr.Symbol{Role: expr.LoopKey, Of: over, Pos: pos}, Value: &expr.Symbol{Role: expr.LoopValue, Of: over, Pos: pos}}
}

func (s scope) loop(e *hclsyntax.ForExpr, pos diag.Pos) expr.Expr {
	loop := newLoop(s.expr(e.CollExpr), pos)
	s = s.maybe()
	s.bound = &binding{name: e.ValVar, symbol: loop.Value, outer: &binding{name: e.KeyVar, symbol: loop.Key, outer: s.bound}}
	return &expr.For{Loop: loop, ResultKey: s.expr(e.KeyExpr), Result: s.expr(e.ValExpr), If: s.expr(e.CondExpr), Group: e.Group, Pos: pos}
}

func (s scope) splat(e *hclsyntax.SplatExpr, pos diag.Pos) expr.Expr {
	loop := newLoop(s.expr(e.Source), pos)
	loop.Key, s.bound = nil, &binding{outer: s.bound, element: e.Item, symbol: loop.Value}
	each := s.expr(e.Each)
	var names []string
	for inner := each; inner != expr.Expr(loop.Value); {
		attribute, ok := inner.(*expr.Attr)
		if !ok {
			return &expr.Each{Loop: loop, Result: each, Pos: pos}
		}
		names, inner = append([]string{attribute.Name}, names...), attribute.X
	}
	return &expr.Splat{X: loop.Over, Names: names}
}
