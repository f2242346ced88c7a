package eval

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// parseBody reads HCL in which a block with the argument for_each is dynamic, binds k and v, and may have the argument label.
func parseBody(t testing.TB, text string) expr.Body {
	file, problems := hclsyntax.ParseConfig([]byte(text), "main.go", hcl.InitialPos)
	require.Empty(t, problems, text)
	return symbols{"each_key": {Role: expr.EachKey}}.body(file.Body.(*hclsyntax.Body))
}

func (s symbols) body(written *hclsyntax.Body) (body expr.Body) {
	for name, attribute := range written.Attributes {
		if name != "for_each" && name != "label" {
			body.Arguments = append(body.Arguments, expr.Argument{Name: name, Value: s.tree(attribute.Expr)})
		}
	}
	for _, b := range written.Blocks {
		block, inner := expr.Block{Name: b.Type}, s
		if over, ok := b.Body.Attributes["for_each"]; ok {
			inner = symbols{"k": {Role: expr.LoopKey}, "v": {Role: expr.LoopValue}}
			block.Dynamic = &expr.Loop{Over: s.tree(over.Expr), Key: inner["k"], Value: inner["v"]}
		}
		if label, ok := b.Body.Attributes["label"]; ok {
			block.Label = inner.tree(label.Expr)
		}
		block.Body = inner.body(b.Body)
		body.Blocks = append(body.Blocks, block)
	}
	return body
}

func holding(t cty.Type) *schema.Block {
	return &schema.Block{Attributes: map[string]*schema.Attribute{"n": {Type: t, Optional: true}}}
}

var (
	numbered = holding(cty.Number)
	wide     = &schema.Block{
		Attributes: map[string]*schema.Attribute{
			"id":      {Type: cty.String, Computed: true},
			"text":    {Type: cty.String, Optional: true},
			"pin":     {Type: cty.Map(cty.Number), Optional: true, Sensitive: true},
			"tags":    {Type: cty.Map(cty.String), Optional: true},
			"any":     {Type: cty.DynamicPseudoType, Optional: true},
			"ingress": {Type: cty.Set(cty.Object(map[string]cty.Type{"n": cty.Number, "note": cty.String})), Optional: true},
			"nested":  {Nested: &schema.NestedBlock{Nesting: schema.List, Block: numbered}, Optional: true},
		},
		Blocks: map[string]*schema.NestedBlock{
			"single": {Nesting: schema.Single, Block: numbered},
			"group":  {Nesting: schema.Group, Block: numbered},
			"list":   {Nesting: schema.List, Block: numbered, MaxItems: 2},
			"set":    {Nesting: schema.Set, Block: numbered},
			"map":    {Nesting: schema.Map, Block: numbered},
			"mixed":  {Nesting: schema.List, Block: holding(cty.DynamicPseudoType)},
		},
	}
)

func TestEmptyBodyHasEveryMember(t *testing.T) {
	got, problems := evaluator.Scope(Unknowns{}).Body(expr.Body{}, wide)
	require.Empty(t, problems)
	assert.True(t, wide.Empty().RawEquals(got), "%#v", got)
	assert.True(t, got.GetAttr("tags").IsNull())
	assert.Equal(t, 0, got.GetAttr("set").LengthInt())
	assert.False(t, got.GetAttr("group").IsNull())
}

func TestBody(t *testing.T) {
	for _, c := range []struct{ body, member, want string }{
		{`text = 1`, "text", `"1"`},
		{`text = ""`, "text", `""`},
		{`text = null`, "text", `tostring(null)`},
		{`text = local.unknown`, "text", `tostring(local.unknown)`},
		{`tags = {}`, "tags", `false ? {a = ""} : {}`},
		{`tags = {a = sensitive("x"), b = 1}`, "tags", `tomap({a = sensitive("x"), b = "1"})`},
		{`any = [1, "a"]`, "any", `[1, "a"]`},
		{`nested = [{}, {n = "1"}]`, "nested", `tolist([{n = tonumber(null)}, {n = 1}])`},
		{`ingress = [{n = 1}]`, "ingress", `toset([{n = 1, note = tostring(null)}])`},
		{`ingress { n = 1 }`, "ingress", `toset([{n = 1, note = tostring(null)}])`},
		{`single { n = 1 }`, "single", `{n = 1}`},
		{`single { for_each = [] }`, "single", `false ? {n = 1} : null`},
		{"list { n = 2 }\nlist {}", "list", `tolist([{n = 2}, {n = tonumber(null)}])`},
		{"list { n = 2 }\nlist {\nfor_each = [7]\nn = k + v\n}", "list", `tolist([{n = 2}, {n = 7}])`},
		{"list {\nfor_each = sensitive([7])\nn = v\n}", "list", `tolist([sensitive({n = sensitive(7)})])`},
		{"list {\nfor_each = sensitive([7])\nn = 1\n}", "list", `tolist([sensitive({n = sensitive(1)})])`},
		{`list { for_each = sensitive([7]) }`, "list", `tolist([sensitive({n = tonumber(null)})])`},
		{"list {\nfor_each = local.unknown\nn = v\n}", "list", `tolist([tolist([{n = 1}])])[tonumber(local.unknown)]`},
		{"set {\nfor_each = [1, 1, 2]\nn = v\n}", "set", `toset([{n = 1}, {n = 2}])`},
		{"set { n = sensitive(1) }", "set", `sensitive(toset([{n = 1}]))`},
		{"map {\nfor_each = {a = 1}\nlabel = k\nn = v\n}", "map", `tomap({a = {n = 1}})`},
		{"mixed { n = 1 }\nmixed { n = \"a\" }", "mixed", `[{n = 1}, {n = "a"}]`},
	} {
		got, problems := evaluator.Scope(Unknowns{}).Body(parseBody(t, c.body), wide)
		if assert.Empty(t, problems, c.body) {
			assert.True(t, valueOf(t, c.want).RawEquals(got.GetAttr(c.member)), "%s gave %#v", c.body, got.GetAttr(c.member))
		}
	}
}

func TestBodyMistakes(t *testing.T) {
	for body, want := range map[string]string{
		`other = 1`:                            "other: the provider has no such argument",
		`other {}`:                             "other: the provider has no such block",
		`nested = [{m = 1}]`:                   "nested[0].m: the provider has no such argument",
		`id = "a"`:                             "id: only the provider can set",
		`text = []`:                            "text: unsuitable value",
		`pin = {hunter2 = "x"}`:                "pin: unsuitable value",
		`tags = sensitive({hunter2 = []})`:     "tags: unsuitable value",
		"list {}\nlist { n = ([])[0] }":        "main.go:2: list[1].n: invalid index [0]",
		`list { for_each = [1, 2, 3] }`:        "list: too many blocks",
		`single { for_each = [1, 2] }`:         "single: too many blocks",
		`list { for_each = null }`:             "list: cannot make blocks from null",
		`list { for_each = 1 }`:                "list: cannot make blocks from a number",
		`map { label = sensitive("hunter2") }`: "map: the key of a block cannot be sensitive",

		"map { label = 1 }\nmap { label = 1 }":                              "map: two blocks have the same key",
		"list {\nfor_each = local.unknown\nm = 1\n}":                        "list.m: the provider has no such argument",
		"list {\nfor_each = sensitive([\"hunter2\"])\nn = parseint(v,2)\n}": "withheld",
	} {
		got, problems := evaluator.Scope(Unknowns{}).Body(parseBody(t, body), wide)
		assert.ErrorContains(t, problems.Err(), want, body)
		assert.NotContains(t, problems.Error(), "hunter2", body)
		assert.False(t, got.IsKnown(), body)
	}
}

func TestBodyReportsAllThatIsMissing(t *testing.T) {
	demanding := &schema.Block{
		Attributes: map[string]*schema.Attribute{"name": {Type: cty.String, Required: true}},
		Blocks:     map[string]*schema.NestedBlock{"rule": {Nesting: schema.List, Block: numbered, MinItems: 1}},
	}
	_, problems := evaluator.Scope(Unknowns{}).Body(expr.Body{}, demanding)
	assert.ErrorContains(t, problems.Err(), "name: a required argument is missing")
	assert.ErrorContains(t, problems.Err(), "rule: too few blocks")

	_, problems = evaluator.Scope(Unknowns{}).Body(parseBody(t, "name = 1\nrule { for_each = local.unknown }"), demanding)
	assert.Empty(t, problems, "the count waits until it is known")
}

func BenchmarkBody(b *testing.B) {
	nullResource := &schema.Block{Attributes: map[string]*schema.Attribute{
		"id": {Type: cty.String, Computed: true}, "triggers": {Type: cty.Map(cty.String), Optional: true},
	}}
	values := &things{resources: map[string]cty.Value{"parent": valueOf(b, `{id = "1"}`)}}
	for name, text := range map[string]string{
		"reference": `triggers = {parent = thing.parent.id}`,
		"functions": `triggers = {a = "x-${thing.parent.id}", b = upper(thing.parent.id), c = cidrsubnet("10.0.0.0/8", 8, 1)}`,
	} {
		body := parseBody(b, text)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, problems := evaluator.Scope(values).Body(body, nullResource); problems != nil {
					b.Fatal(problems)
				}
			}
		})
	}
}
