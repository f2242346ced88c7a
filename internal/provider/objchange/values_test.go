package objchange

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

var (
	item = &schema.Block{Attributes: map[string]*schema.Attribute{
		"id":   {Type: cty.String, Computed: true},
		"name": {Type: cty.String, Optional: true},
		"size": {Type: cty.Number, Optional: true, Computed: true},
	}}
	credentials = &schema.Block{Attributes: map[string]*schema.Attribute{
		"password": {Type: cty.String, Optional: true, Sensitive: true},
		"token":    {Type: cty.String, Optional: true, WriteOnly: true},
	}}
	thing = &schema.Block{
		Attributes: map[string]*schema.Attribute{
			"id":       {Type: cty.String, Computed: true},
			"name":     {Type: cty.String, Optional: true},
			"size":     {Type: cty.Number, Optional: true, Computed: true},
			"tags":     {Type: cty.Map(cty.String), Optional: true},
			"zones":    {Type: cty.Set(cty.String), Optional: true},
			"any":      {Type: cty.DynamicPseudoType, Optional: true},
			"token":    {Type: cty.String, Optional: true, WriteOnly: true},
			"settings": {Nested: &schema.NestedBlock{Nesting: schema.Single, Block: item}, Optional: true, Computed: true},
			"byname":   {Nested: &schema.NestedBlock{Nesting: schema.Map, Block: item}, Optional: true},
			"logins":   {Nested: &schema.NestedBlock{Nesting: schema.List, Block: credentials}, Optional: true},
			"keys":     {Nested: &schema.NestedBlock{Nesting: schema.Set, Block: credentials}, Optional: true},
		},
		Blocks: map[string]*schema.NestedBlock{
			"single": {Nesting: schema.Single, Block: item},
			"list":   {Nesting: schema.List, Block: item},
			"set":    {Nesting: schema.Set, Block: item},
		},
	}
)

// object reads the members of a thing from HCL, in which "later" is unknown. The text "absent" gives null.
func object(t testing.TB, members string) cty.Value {
	t.Helper()
	if members == "absent" {
		return cty.NullVal(thing.Type())
	}
	node, problems := hclsyntax.ParseExpression([]byte("{"+members+"}"), "", hcl.InitialPos)
	require.Empty(t, problems, members)
	v, problems := node.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"later": cty.DynamicVal}})
	require.Empty(t, problems, members)
	v, err := convert.Convert(v, optional(thing.Type()))
	require.NoError(t, err, members)
	return Normalize(thing, v)
}

func optional(t cty.Type) cty.Type {
	switch {
	case t.IsListType():
		return cty.List(optional(t.ElementType()))
	case t.IsSetType():
		return cty.Set(optional(t.ElementType()))
	case t.IsMapType():
		return cty.Map(optional(t.ElementType()))
	case t.IsObjectType():
		members, names := map[string]cty.Type{}, []string{}
		for name, member := range t.AttributeTypes() {
			members[name], names = optional(member), append(names, name)
		}
		return cty.ObjectWithOptionalAttrs(members, names)
	default:
		return t
	}
}

func paths(t testing.TB, texts ...string) []cty.Path {
	all := make([]cty.Path, len(texts))
	for i, text := range texts {
		steps, problems := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
		require.Empty(t, problems)
		all[i] = cty.GetAttrPath(steps.RootName())
		for _, step := range steps[1:] {
			if attribute, ok := step.(hcl.TraverseAttr); ok {
				all[i] = all[i].GetAttr(attribute.Name)
			} else {
				all[i] = all[i].Index(step.(hcl.TraverseIndex).Key)
			}
		}
	}
	return all
}

func spelled(paths []cty.Path) (texts []string) {
	for _, path := range paths {
		texts = append(texts, FormatPath(path))
	}
	return texts
}

func assertObject(t *testing.T, want string, got cty.Value, about any) {
	t.Helper()
	assert.True(t, object(t, want).RawEquals(got), "%+v gave %#v", about, got)
}

// assertBlames checks that the only problem is about the attribute, or that there is none if that is empty.
func assertBlames(t *testing.T, attribute string, problems diag.List, about any) {
	t.Helper()
	if attribute == "" {
		assert.Empty(t, problems, "%+v", about)
	} else if assert.Len(t, problems, 1, "%+v", about) {
		assert.Equal(t, attribute, problems[0].Attribute, "%+v", about)
	}
}
