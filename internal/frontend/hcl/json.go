package hcl

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// jsonRest takes each member for an argument, since only a schema tells which are blocks. The
// exceptions are dynamic blocks and what holds them, whose iterators must be known to translate them.
func (f *file) jsonRest(body hcl.Body, g *grammar) (rest content) {
	nested := &grammar{rest: anyArguments, blocks: kinds{}}
	if g.rest == anyBody {
		nested.blocks["dynamic"] = dynamic
		// A repeated name is reported below, unless it turns out to be a block's.
		members, _ := body.JustAttributes()
		for name, member := range members {
			if name != "dynamic" && holdsDynamic(member.Expr) {
				nested.blocks[name] = plainBody
			}
		}
	}
	blocks, remain, problems := body.PartialContent(nested.bodySchema())
	f.check(problems)
	for _, written := range blocks.Blocks {
		rest.blocks = append(rest.blocks, f.read(written, nested.blocks[written.Type]))
	}
	members, problems := remain.JustAttributes()
	f.check(problems)
	rest.arguments = inOrder(members)
	return rest
}

func holdsDynamic(e hcl.Expression) bool {
	return anyMember(e, func(name string, value hcl.Expression) bool {
		return holdsDynamic(value) || name == "dynamic" && anyMember(value, func(_ string, loop hcl.Expression) bool {
			return anyMember(loop, func(name string, _ hcl.Expression) bool { return name == "for_each" })
		})
	})
}

// anyMember looks at the members of a JSON object, or of the objects in an array.
func anyMember(e hcl.Expression, matches func(name string, value hcl.Expression) bool) bool {
	if items, problems := hcl.ExprList(e); problems == nil {
		return slices.ContainsFunc(items, func(item hcl.Expression) bool { return anyMember(item, matches) })
	}
	pairs, _ := hcl.ExprMap(e)
	return slices.ContainsFunc(pairs, func(pair hcl.KeyValuePair) bool {
		name, _ := pair.Key.Value(nil)
		return matches(name.AsString(), pair.Value)
	})
}

// json translates a JSON value, whose strings are templates.
func (s scope) json(e hcl.Expression) expr.Expr {
	if items, problems := hcl.ExprList(e); problems == nil {
		tuple := &expr.Tuple{Items: make([]expr.Expr, len(items))}
		for i, item := range items {
			tuple.Items[i] = s.json(item)
		}
		return tuple
	}
	if members, problems := hcl.ExprMap(e); problems == nil {
		pairs := &expr.Pairs{Pos: posOf(e.Range())}
		for _, member := range members {
			pairs.Keys, pairs.Values = append(pairs.Keys, s.json(member.Key)), append(pairs.Values, s.json(member.Value))
		}
		return simplest(pairs)
	}
	value, _ := e.Value(nil)
	if value.Type() != cty.String {
		return s.literal(value, posOf(e.Range()))
	}
	return s.expr(s.parseString(e, value.AsString(), hclsyntax.ParseTemplate))
}

// native gives the expression that a JSON string spells, in the places where it is not a template.
func (m *module) native(e hcl.Expression) hcl.Expression {
	if !hcljson.IsJSONExpression(e) {
		return e
	}
	text, _ := m.constant(e, cty.String)
	if text.IsNull() {
		return e
	}
	return m.parseString(e, text.AsString(), hclsyntax.ParseExpression)
}

func (m *module) parseString(e hcl.Expression, text string, parse func([]byte, string, hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics)) hcl.Expression {
	start := e.Range().Start
	start.Byte, start.Column = start.Byte+1, start.Column+1
	if tooNested(text) {
		m.errorf(posOf(e.Range()), "", "%s", nestedTooDeeply)
	} else if parsed, problems := parse([]byte(text), e.Range().Filename, start); m.ok(problems) {
		return parsed
	}
	return &hclsyntax.LiteralValueExpr{Val: cty.NullVal(cty.DynamicPseudoType), SrcRange: e.Range()}
}

// tooNested guards the parser's stack from a string, which the check of the file has not looked into.
func tooNested(text string) bool {
	const most = 10_000
	openers := 0
	for _, c := range []byte(text) {
		switch c {
		case '(', '[', '{', '!', '-', '?':
			openers++
		case ')', ']', '}':
			openers--
		}
		if openers > most {
			return true
		}
	}
	return false
}
