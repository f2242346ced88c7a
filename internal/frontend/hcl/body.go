package hcl

import (
	"github.com/hashicorp/hcl/v2"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

func (s scope) body(c content) expr.Body {
	body := expr.Body{Loaded: true}
	for _, argument := range c.arguments {
		body.Arguments = append(body.Arguments, expr.Argument{
			Name: argument.Name, Value: s.expr(argument.Expr), Pos: posOf(argument.Range), MayBeBlocks: hcljson.IsJSONExpression(argument.Expr),
		})
	}
	for _, b := range c.blocks {
		if b.kind == "dynamic" {
			body.Blocks = append(body.Blocks, s.dynamic(b))
			continue
		}
		nested := expr.Block{Name: b.kind, Pos: b.pos, Body: s.body(b.rest)}
		if s.checkLabels(b, len(b.labels)) {
			nested.Label = text(b.labels[0])
		}
		body.Blocks = append(body.Blocks, nested)
	}
	return body
}

// checkLabels reports whether a block has a label. No schema gives one several.
func (s scope) checkLabels(b *block, count int) bool {
	if count > 1 {
		s.errorf(b.pos, "", "a nested block has at most one label")
	}
	return count == 1
}

func (s scope) dynamic(b *block) expr.Block {
	loop := newLoop(s.expr(b.argument("for_each")), b.pos)
	iterator := b.labels[0]
	if e := b.argument("iterator"); e != nil {
		if iterator = hcl.ExprAsKeyword(e); iterator == "" {
			s.errorf(posOf(e.Range()), "", "an iterator is a single name, without quotes")
		}
	}
	if b.all("content") == nil {
		s.errorf(b.pos, "", "a dynamic block needs a content block")
	}
	s = s.maybe()
	s.bound = &binding{outer: s.bound, name: iterator, iterator: &loop}
	nested := expr.Block{Name: b.labels[0], Pos: b.pos, Dynamic: &loop, Body: s.body(b.one("content").rest)}
	if labels := s.list(b.argument("labels")); s.checkLabels(b, len(labels)) {
		nested.Label = s.expr(labels[0])
	}
	return nested
}

func text(s string) *expr.Literal { return &expr.Literal{Value: cty.StringVal(s)} }
