package syntax_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/export/syntax"
)

var (
	operators = []string{"+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "&&", "||"}
	spellings = map[*hclsyntax.Operation]string{
		hclsyntax.OpAdd: "+", hclsyntax.OpSubtract: "-", hclsyntax.OpMultiply: "*", hclsyntax.OpDivide: "/",
		hclsyntax.OpModulo: "%", hclsyntax.OpEqual: "==", hclsyntax.OpNotEqual: "!=", hclsyntax.OpLessThan: "<",
		hclsyntax.OpLessThanOrEqual: "<=", hclsyntax.OpGreaterThan: ">", hclsyntax.OpGreaterThanOrEqual: ">=",
		hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpLogicalOr: "||", hclsyntax.OpLogicalNot: "!", hclsyntax.OpNegate: "-",
	}
)

func node(parts ...string) string { return "(" + strings.Join(parts, " ") + ")" }

// randomExpr returns an expression and its tree, in which parentheses leave nothing to precedence.
func randomExpr(random *rand.Rand, depth int) (syntax.Expr, string) {
	if depth == 0 {
		switch leaf := strings.Repeat("n", 1+random.IntN(40)); random.IntN(6) {
		case 0:
			return syntax.Raw("7"), "7"
		case 1:
			return syntax.String("two\nlines\n"), node("text")
		default:
			return syntax.Raw(leaf), leaf
		}
	}
	a, treeA := randomExpr(random, random.IntN(depth))
	b, treeB := randomExpr(random, random.IntN(depth))
	c, treeC := randomExpr(random, depth-1)
	switch kind := random.IntN(14); kind {
	case 0:
		return c.Attr("name"), node("attr", treeC)
	case 1:
		return c.Index(a), node("index", treeC, treeA)
	case 2:
		return c.Splat([]string{"name"}), node("splat", treeC, node("attr", "*"))
	case 3:
		op := []string{"!", "-"}[random.IntN(2)]
		return syntax.Unary(op, c), node(op, treeC)
	case 4:
		return syntax.Conditional(a, c, b), node("?", treeA, treeC, treeB)
	case 5:
		return syntax.List(a, c), node("list", treeA, treeC)
	case 6:
		return syntax.Object(syntax.Member{Key: syntax.Key("for"), Value: a}, syntax.Member{Key: syntax.Key("b"), Value: c}), node("object", treeA, treeC)
	case 7, 8:
		return syntax.Call("f", []syntax.Expr{a, c}, kind == 8), node("call", treeA, treeC, fmt.Sprint(kind == 8))
	case 9:
		return syntax.For{Names: "v", Over: a, Result: c}.Expr(), node("for", treeA, "", treeC, "", "false")
	case 10:
		loop := syntax.For{Names: "k, v", Over: c, ResultKey: &a, Result: b, If: &a, Group: random.IntN(2) == 0}
		return loop.Expr(), node("for", treeC, treeA, treeB, treeA, fmt.Sprint(loop.Group))
	case 11:
		var template syntax.Template
		template.Text("text\n")
		template.Interpolate(c)
		template.Text([]string{"", "\n"}[random.IntN(2)])
		if strings.HasPrefix(treeC, "(text") || treeC == "7" {
			return c, treeC
		}
		return template.Expr(), node("text", treeC)
	case 12:
		op := operators[random.IntN(len(operators))]
		return syntax.Binary(op, c, a), node(op, treeC, treeA)
	default:
		op := operators[random.IntN(len(operators))]
		return syntax.Binary(op, a, c), node(op, treeA, treeC)
	}
}

// tree describes what HCL parsed in the terms of randomExpr.
func tree(e hclsyntax.Expression) string {
	switch e := e.(type) {
	case nil:
		return ""
	case *hclsyntax.ParenthesesExpr:
		return tree(e.Expression)
	case *hclsyntax.LiteralValueExpr:
		return e.Val.AsBigFloat().String()
	case *hclsyntax.AnonSymbolExpr:
		return "*"
	case *hclsyntax.ScopeTraversalExpr:
		return traversed(e.Traversal.RootName(), e.Traversal[1:])
	case *hclsyntax.RelativeTraversalExpr:
		return traversed(tree(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return node("index", tree(e.Collection), tree(e.Key))
	case *hclsyntax.SplatExpr:
		return node("splat", tree(e.Source), tree(e.Each))
	case *hclsyntax.UnaryOpExpr:
		return node(spellings[e.Op], tree(e.Val))
	case *hclsyntax.BinaryOpExpr:
		return node(spellings[e.Op], tree(e.LHS), tree(e.RHS))
	case *hclsyntax.ConditionalExpr:
		return node("?", tree(e.Condition), tree(e.TrueResult), tree(e.FalseResult))
	case *hclsyntax.TupleConsExpr:
		return node("list", tree(e.Exprs[0]), tree(e.Exprs[1]))
	case *hclsyntax.ObjectConsExpr:
		return node("object", tree(e.Items[0].ValueExpr), tree(e.Items[1].ValueExpr))
	case *hclsyntax.FunctionCallExpr:
		return node("call", tree(e.Args[0]), tree(e.Args[1]), fmt.Sprint(e.ExpandFinal))
	case *hclsyntax.ForExpr:
		return node("for", tree(e.CollExpr), tree(e.KeyExpr), tree(e.ValExpr), tree(e.CondExpr), fmt.Sprint(e.Group))
	default:
		parts := []string{"text"}
		for _, part := range e.(*hclsyntax.TemplateExpr).Parts {
			if _, literal := part.(*hclsyntax.LiteralValueExpr); !literal {
				parts = append(parts, tree(part))
			}
		}
		return node(parts...)
	}
}

func traversed(source string, steps hcl.Traversal) string {
	for _, step := range steps {
		switch index, isIndex := step.(hcl.TraverseIndex); {
		case !isIndex:
			source = node("attr", source)
		case index.Key.Type().FriendlyName() == "string":
			source = node("index", source, node("text"))
		default:
			source = node("index", source, "7")
		}
	}
	return source
}

func TestRandomExpressionsParseBack(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 3000 {
		e, want := randomExpr(random, 1+random.IntN(4))
		text := write(e)
		require.Equal(t, want, tree(parse(t, text)), text)
	}
}

func TestOnlyNeededParentheses(t *testing.T) {
	a, b, c := syntax.Raw("a"), syntax.Raw("b"), syntax.Raw("c")
	for want, e := range map[string]syntax.Expr{
		"a - b - c":         syntax.Binary("-", syntax.Binary("-", a, b), c),
		"a - (b - c)":       syntax.Binary("-", a, syntax.Binary("-", b, c)),
		"a + b * c":         syntax.Binary("+", a, syntax.Binary("*", b, c)),
		"!(a && b)":         syntax.Unary("!", syntax.Binary("&&", a, b)),
		"a ? b : b ? c : a": syntax.Conditional(a, b, syntax.Conditional(b, c, a)),
		"(a[*].id)[b]":      a.Splat([]string{"id"}).Index(b),
		`a["x.y"].z`:        a.Attr("x.y").Attr("z"),
	} {
		assert.Equal(t, want, e.String())
	}
}

func TestDeepNestingCostsMemoryInProportion(t *testing.T) {
	x := syntax.Raw("x")
	for name, wrap := range map[string]func(syntax.Expr) syntax.Expr{
		"sum":         func(e syntax.Expr) syntax.Expr { return syntax.Binary("+", e, x) },
		"conditional": func(e syntax.Expr) syntax.Expr { return syntax.Conditional(x, x, e) },
		"call":        func(e syntax.Expr) syntax.Expr { return syntax.Call("f", []syntax.Expr{e, x}, false) },
		"hugged":      func(e syntax.Expr) syntax.Expr { return syntax.Call("f", []syntax.Expr{syntax.List(e)}, false) },
		"object":      func(e syntax.Expr) syntax.Expr { return syntax.Object(syntax.Member{Key: x, Value: e}) },
		"for":         func(e syntax.Expr) syntax.Expr { return syntax.For{Names: "v", Over: e, Result: x}.Expr() },
		"template": func(e syntax.Expr) syntax.Expr {
			var template syntax.Template
			template.Interpolate(e)
			template.Text("a\nb\n")
			return template.Expr()
		},
	} {
		allocated := func(depth int) uint64 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			e := x
			for range depth {
				e = wrap(e)
			}
			write(e)
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		assert.Less(t, allocated(8000), 6*allocated(2000), name)
	}
}
