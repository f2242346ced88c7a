package gosource_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/engine/draft"
	"github.com/corbel-iac/corbel/runtime/internal/render/gosource"
	"github.com/corbel-iac/corbel/synth"
)

func optional(types map[string]cty.Type) *schema.Block {
	block := &schema.Block{Attributes: map[string]*schema.Attribute{}}
	for name, t := range types {
		block.Attributes[name] = &schema.Attribute{Type: t, Optional: true}
	}
	return block
}

// objectBlock is as much of the recorder's schema as the drafts use.
func objectBlock() *schema.Block {
	block := optional(map[string]cty.Type{
		"name": cty.String, "key": cty.String, "value": cty.String, "secret": cty.String, "delay": cty.Number, "tags": cty.Map(cty.String),
		"settings": cty.Object(map[string]cty.Type{"mode": cty.String, "pin": cty.String}),
	})
	block.Blocks = map[string]*schema.NestedBlock{
		"rule": {Nesting: schema.List, Block: optional(map[string]cty.Type{"port": cty.Number, "note": cty.String})},
	}
	return block
}

var objects = []struct{ name, arguments string }{
	{"type", `{"name": "\"); panic(\"${x}", "key": "a\r\n\u001b[2J\u202e` + "`" + `", "value": "one\n\ttwo\n", "delay": 123456789012345678901234567890}`},
	{"s", `{"name": "s", "value": "{\"a\":[1,0.1,null,true],\"b\":{}}", "key": "{\"b\":1,\"a\":2}", "delay": -1.5, "tags": {"a": null, "b": "c"}}`},
	{"x-1", `{"name": "x", "tags": {"*/ //": ""}, "settings": {"mode": "fast"}, "rule": [{"port": 80}, {"port": 443, "note": "tls"}]}`},
}

// The printed text is compiled in pasted_test.go, and there declares the values that it was printed from.
func TestPrintedGoMeansWhatWasRead(t *testing.T) {
	block := objectBlock()
	set := &draft.Set{
		Type: "rec_object", Provider: addrs.ProviderConfig{Source: addrs.Source{Type: "rec"}},
		Schema: &provider.Schema{Resources: provider.Types{"rec_object": {Block: block}}},
	}
	graph, err := synth.Synth(pasted)
	require.NoError(t, err)
	for i, object := range objects {
		var written ctyjson.SimpleJSONValue
		require.NoError(t, written.UnmarshalJSON([]byte(object.arguments)))
		set.Drafts = append(set.Drafts, draft.Draft{Name: object.name, Arguments: written.Value, Import: cty.StringVal("id\n" + object.name)})

		want, err := ctyjson.Unmarshal([]byte(object.arguments), block.Type())
		require.NoError(t, err)
		got, problems := eval.New("").Scope(eval.Unknowns{}).Body((*program.Sealed)(graph).Config().Resources[i].Body, block)
		require.Empty(t, problems)
		for name := range written.Type().AttributeTypes() {
			assert.True(t, want.GetAttr(name).Equals(got.GetAttr(name)).True(), "%s.%s is %#v", object.name, name, got.GetAttr(name))
		}
	}
	set.Drafts = append(set.Drafts, draft.Draft{
		Name: "db", Ignored: []string{"name", "rule"}, Import: cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal("db-1")}),
		Arguments: cty.ObjectVal(map[string]cty.Value{"name": cty.UnknownVal(cty.String), "secret": cty.StringVal("hunter2").Mark(marks.Sensitive)}),
	})

	source, err := gosource.Print(set, []string{"db_name"})
	require.NoError(t, err)
	compiled, err := os.ReadFile("pasted_test.go")
	require.NoError(t, err)
	indentation := regexp.MustCompile(`(?m)^\t+|\r`)
	require.Contains(t, indentation.ReplaceAllString(string(compiled), ""), indentation.ReplaceAllString(source.Text, ""), source.Text)
	assert.Equal(t, []string{"db_name_", "db_secret"}, source.Variables)
	assert.Equal(t, map[string]cty.Value{"db_secret": cty.StringVal("hunter2")}, source.Values)
}
