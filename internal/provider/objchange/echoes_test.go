package objchange_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

func TestEchoesOfSecretsAreMarked(t *testing.T) {
	type members = map[string]cty.Value
	text, secret := cty.StringVal, func(s string) cty.Value { return cty.StringVal(s).Mark(marks.Sensitive) }
	given, computed := &schema.Attribute{Optional: true}, &schema.Attribute{Computed: true}
	block := &schema.Block{
		Attributes: map[string]*schema.Attribute{
			"name": given, "note": given, "tags": given, "input": given, "id": computed, "tags_all": computed, "output": computed, "set": computed,
		},
		Blocks: map[string]*schema.NestedBlock{"rule": {Block: &schema.Block{Attributes: map[string]*schema.Attribute{"arn": computed}}}},
	}
	for name, c := range map[string]struct {
		object     members
		related    cty.Value
		configured cty.Value
		want       []string
	}{
		"contained":  {object: members{"name": secret("hunter2"), "id": text("arn:hunter2/1")}, want: []string{"id"}},
		"escaped":    {object: members{"name": secret(`hunter"2`), "id": text(`{"a":"hunter\"2"}`)}, want: []string{"id"}},
		"in base64":  {object: members{"name": secret("hunter2"), "id": text(base64.StdEncoding.EncodeToString([]byte("hunter2")))}, want: []string{"id"}},
		"by chance":  {object: members{"name": secret("arn"), "id": text("arn:a")}},
		"shown":      {object: members{"name": secret("hunter2"), "note": text("hunter2"), "id": text("hunter2")}},
		"in a set":   {object: members{"name": secret("hunter2"), "set": cty.SetVal([]cty.Value{text("a"), text("hunter2")})}, want: []string{"set"}},
		"from a set": {object: members{"note": cty.SetVal([]cty.Value{cty.ObjectVal(members{"pin": secret("hunter2")})}), "id": text("hunter2")}, want: []string{"id"}},
		"in a block": {object: members{"name": secret("hunter2"), "rule": cty.ListVal([]cty.Value{cty.ObjectVal(members{"arn": text("hunter2")})})}, want: []string{"rule[0].arn"}},
		"a copy, however short": {
			object: members{
				"input":  cty.ObjectVal(members{"pin": cty.NumberIntVal(7).Mark(marks.Sensitive), "port": cty.NumberIntVal(7)}),
				"output": cty.ObjectVal(members{"pin": cty.NumberIntVal(7), "port": cty.NumberIntVal(7)}),
			},
			want: []string{"output.pin"},
		},
		"set by the program": {
			object: members{"id": text("hunter2"), "output": text("a/hunter2")}, related: secret("hunter2"),
			configured: cty.ObjectVal(members{"id": text("hunter2"), "output": cty.NullVal(cty.String)}),
		},
		"left to the provider": {
			object: members{"id": text("hunter2")}, related: secret("hunter2"), configured: cty.ObjectVal(members{"id": cty.NullVal(cty.String)}), want: []string{"id"},
		},
		"a default tag": {
			object:  members{"tags": cty.MapVal(members{"a": text("open")}), "tags_all": cty.MapVal(members{"a": text("open"), "b": text("hush")})},
			related: cty.MapVal(members{"b": secret("hush")}), want: []string{`tags_all["b"]`},
		},
	} {
		_, paths := objchange.Split(objchange.Echoes{Type: "terraform_data", Block: block, Related: []cty.Value{c.related}, Configured: c.configured}.Mark(cty.ObjectVal(c.object)))
		var got []string
		for _, path := range paths[marks.Echo] {
			got = append(got, objchange.FormatPath(path))
		}
		assert.Equal(t, c.want, got, name)
	}
}
