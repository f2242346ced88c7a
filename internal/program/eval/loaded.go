package eval

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/internal/suggest"
)

func (op *operation) pairs(e *expr.Pairs) hclsyntax.Expression {
	items := make([]hclsyntax.ObjectConsItem, len(e.Keys))
	for i := range items {
		items[i] = hclsyntax.ObjectConsItem{KeyExpr: op.operand(e.Keys[i]), ValueExpr: op.operand(e.Values[i])}
	}
	return &hclsyntax.ObjectConsExpr{Items: items}
}

func (op *operation) each(e *expr.Each) hclsyntax.Expression {
	item := &hclsyntax.AnonSymbolExpr{}
	return &hclsyntax.SplatExpr{Source: op.operand(e.Over), Item: item, Each: &operand{operation: op, expr: e.Result, loop: &e.Loop, element: item}}
}

func (op *operation) join(e *expr.Join) hclsyntax.Expression {
	measure := func(tuple cty.Value) (cty.Value, hcl.Diagnostics) {
		size := 0
		if bare, _ := tuple.Unmark(); bare.IsKnown() {
			for _, part := range bare.Elements() {
				size += textLength(part)
			}
		}
		if err := funcs.CheckText(size); err != nil {
			return cty.DynamicVal, refuse(err)
		}
		return tuple, nil
	}
	return &hclsyntax.TemplateJoinExpr{Tuple: &operand{operation: op, expr: e.X, adjust: measure}}
}

func textLength(v cty.Value) int {
	if bare, _ := v.Unmark(); bare.Type() == cty.String && bare.IsKnown() && !bare.IsNull() {
		return len(bare.AsString())
	}
	return 0
}

// inHCL is the type that HCL converts an argument to. Only the members of a nested attribute can be left out.
func inHCL(attribute *schema.Attribute) cty.Type {
	if attribute.Nested == nil {
		return attribute.Type
	}
	members, optional := map[string]cty.Type{}, []string{}
	for name, member := range attribute.Nested.Block.Attributes {
		if members[name] = inHCL(member); !member.Required {
			optional = append(optional, name)
		}
	}
	return attribute.Nested.Holding(cty.ObjectWithOptionalAttrs(members, optional))
}

func nearestAttribute(name string, t cty.Type) string {
	if !t.IsObjectType() {
		return ""
	}
	return suggest.DidYouMean(name, maps.Keys(t.AttributeTypes()))
}

// JSONBlocks reads a JSON value as the blocks that the schema says it is: an object or an array of objects,
// which for labelled blocks hold the labels first. ok is false for any other value.
func JSONBlocks(e expr.Expr, header expr.Block, labelled bool) (blocks []*expr.Block, ok bool) {
	add := func(inner expr.Expr, header expr.Block, labelled bool) {
		more, fits := JSONBlocks(inner, header, labelled)
		blocks, ok = append(blocks, more...), ok && fits
	}
	ok = true
	if tuple, isArray := e.(*expr.Tuple); isArray {
		for _, item := range tuple.Items {
			add(item, header, labelled)
		}
		return blocks, ok
	}
	object, isObject := e.(*expr.Object)
	if !isObject {
		return nil, e == expr.Null
	}
	header.Body.Loaded = true
	for _, item := range object.Items {
		if labelled {
			header.Label = &expr.Literal{Value: cty.StringVal(item.Key)}
			add(item.Value, header, false)
		} else if item.Key != "//" {
			header.Body.Arguments = append(header.Body.Arguments, expr.Argument{Name: item.Key, Value: item.Value, Pos: header.Pos, MayBeBlocks: true})
		}
	}
	if !labelled {
		blocks = append(blocks, &header)
	}
	return blocks, ok
}
