package tfformat

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

func TestAChangeMirrorsItsUnknownsAndSecrets(t *testing.T) {
	unknown := cty.UnknownVal(cty.String)
	after := cty.ObjectVal(map[string]cty.Value{
		"id":    unknown,
		"key":   cty.StringVal("\"ü\n").Mark(marks.Sensitive),
		"list":  cty.ListVal([]cty.Value{cty.StringVal("a").Mark(marks.Sensitive), unknown}),
		"map":   cty.MapVal(map[string]cty.Value{"a": cty.StringVal("a"), "b": unknown}),
		"later": cty.UnknownVal(cty.List(cty.String)),
		"unset": cty.NullVal(cty.String),
	})
	encoded, err := json.Marshal(changeOf(&plan.Change{
		Action: plan.CreateThenDelete, Before: cty.NullVal(after.Type()), After: after,
		ReplacePaths: []cty.Path{cty.GetAttrPath("list").IndexInt(1)},
	}))
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"actions": ["create", "delete"],
		"before": null,
		"before_sensitive": false,
		"after": {"key": "\"ü\n", "list": ["a", null], "map": {"a": "a"}, "unset": null},
		"after_unknown": {"id": true, "later": true, "list": [false, true], "map": {"b": true}},
		"after_sensitive": {"key": true, "later": [], "list": [true, false], "map": {}},
		"replace_paths": [["list", 1]]
	}`, string(encoded))
}

func TestNumbersKeepEveryDigit(t *testing.T) {
	for _, number := range []string{"0", "-7", "0.1", "9007199254740993", "123456789012345678901234567890"} {
		assert.Equal(t, number, string(AppendValue(nil, cty.MustParseNumberVal(number))))
	}
}
