package eval

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

func syntaxOf(t testing.TB, text string) hclsyntax.Expression {
	t.Helper()
	node, problems := hclsyntax.ParseExpression([]byte(text), "main.go", hcl.InitialPos)
	require.Empty(t, problems, text)
	return node
}

// parse reads HCL, in which local.NAME is a variable and thing.NAME a resource.
func parse(t testing.TB, text string) expr.Expr {
	t.Helper()
	return symbols{
		"each_key": {Role: expr.EachKey}, "each_value": {Role: expr.EachValue},
		"count_index": {Role: expr.CountIndex}, "self": {Role: expr.Self},
	}.tree(syntaxOf(t, text))
}

func thing(name string) addrs.Declaration { return addrs.Declaration{Type: "thing", Name: name} }

type symbols map[string]*expr.Symbol

func (s symbols) tree(node hclsyntax.Expression) expr.Expr {
	if node == nil {
		return nil
	}
	pos := diag.Pos{File: "main.go", Line: node.Range().Start.Line}
	switch n := node.(type) {
	case *hclsyntax.LiteralValueExpr:
		if n.Val.IsNull() {
			return expr.Null
		}
		return &expr.Literal{Value: n.Val}
	case *hclsyntax.ParenthesesExpr:
		return s.tree(n.Expression)
	case *hclsyntax.TemplateExpr:
		if n.IsStringLiteral() {
			return s.tree(n.Parts[0])
		}
		return &expr.Template{Parts: s.trees(n.Parts), Pos: pos}
	case *hclsyntax.FunctionCallExpr:
		return &expr.Call{Name: n.Name, Args: s.trees(n.Args), Spread: n.ExpandFinal, Pos: pos}
	case *hclsyntax.ConditionalExpr:
		return &expr.Conditional{If: s.tree(n.Condition), Then: s.tree(n.TrueResult), Else: s.tree(n.FalseResult), Pos: pos}
	case *hclsyntax.BinaryOpExpr:
		return &expr.Binary{Op: spelling(binaryOperators, n.Op), X: s.tree(n.LHS), Y: s.tree(n.RHS), Pos: pos}
	case *hclsyntax.UnaryOpExpr:
		return &expr.Unary{Op: spelling(unaryOperators, n.Op), X: s.tree(n.Val), Pos: pos}
	case *hclsyntax.TupleConsExpr:
		return &expr.Tuple{Items: s.trees(n.Exprs)}
	case *hclsyntax.ObjectConsExpr:
		object := &expr.Object{}
		for _, item := range n.Items {
			key, _ := item.KeyExpr.Value(nil)
			object.Items = append(object.Items, expr.Item{Key: key.AsString(), Value: s.tree(item.ValueExpr)})
		}
		return object
	case *hclsyntax.IndexExpr:
		return &expr.Index{X: s.tree(n.Collection), Key: s.tree(n.Key), Pos: pos}
	case *hclsyntax.RelativeTraversalExpr:
		return traverse(s.tree(n.Source), n.Traversal, pos)
	case *hclsyntax.ScopeTraversalExpr:
		return s.reference(n.Traversal, pos)
	case *hclsyntax.SplatExpr:
		splat := &expr.Splat{X: s.tree(n.Source)}
		if each, ok := n.Each.(*hclsyntax.RelativeTraversalExpr); ok {
			for _, step := range each.Traversal {
				splat.Names = append(splat.Names, step.(hcl.TraverseAttr).Name)
			}
		}
		return splat
	case *hclsyntax.ForExpr:
		inner := maps.Clone(s)
		loop := expr.Loop{Over: s.tree(n.CollExpr), Key: &expr.Symbol{Role: expr.LoopKey}, Value: &expr.Symbol{Role: expr.LoopValue}}
		inner[n.KeyVar], inner[n.ValVar] = loop.Key, loop.Value
		return &expr.For{Loop: loop, ResultKey: inner.tree(n.KeyExpr), Result: inner.tree(n.ValExpr), If: inner.tree(n.CondExpr), Group: n.Group, Pos: pos}
	default:
		panic(fmt.Sprintf("no tree for a %T", node))
	}
}

func (s symbols) trees(nodes []hclsyntax.Expression) []expr.Expr {
	trees := make([]expr.Expr, len(nodes))
	for i, node := range nodes {
		trees[i] = s.tree(node)
	}
	return trees
}

func (s symbols) reference(steps hcl.Traversal, pos diag.Pos) expr.Expr {
	if symbol, ok := s[steps.RootName()]; ok {
		return traverse(symbol, steps[1:], pos)
	}
	name := steps[1].(hcl.TraverseAttr).Name
	if steps.RootName() == "local" {
		return traverse(&expr.Var{Name: name}, steps[2:], pos)
	}
	return traverse(&expr.Ref{Resource: thing(name)}, steps[2:], pos)
}

func traverse(e expr.Expr, steps hcl.Traversal, pos diag.Pos) expr.Expr {
	for _, step := range steps {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			e = &expr.Attr{X: e, Name: attribute.Name}
		} else {
			e = &expr.Index{X: e, Key: &expr.Literal{Value: step.(hcl.TraverseIndex).Key}, Pos: pos}
		}
	}
	return e
}

func spelling(operators map[string]*hclsyntax.Operation, operation *hclsyntax.Operation) string {
	for text, candidate := range operators {
		if candidate == operation {
			return text
		}
	}
	panic("no such operator")
}

var evaluator = New("testdata").Planning(time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC))

// valueOf evaluates HCL in which every reference is unknown.
func valueOf(t testing.TB, text string) cty.Value {
	t.Helper()
	value, problems := evaluator.Scope(Unknowns{}).Value(parse(t, text))
	require.Empty(t, problems, text)
	return value
}
