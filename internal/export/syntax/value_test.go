package syntax_test

import (
	"testing"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/export/syntax"
)

func TestNumbersAreExact(t *testing.T) {
	for _, text := range []string{
		"0", "-1", "0.1", "-0.000001", "9223372036854775807", "-9223372036854775808", "18446744073709551615",
		"1e+300", "5e-324", "3.141592653589793238462643383279502884197169399375",
	} {
		number := cty.MustParseNumberVal(text)
		assert.Equal(t, text, syntax.Value(number).String())
		requireValue(t, number, syntax.Value(number))
	}
}

func TestTypesReadBack(t *testing.T) {
	for _, want := range []cty.Type{
		cty.DynamicPseudoType, cty.Bool, cty.List(cty.Set(cty.Map(cty.Number))), cty.EmptyObject,
		cty.Tuple([]cty.Type{cty.String, cty.EmptyTuple}),
		cty.Object(map[string]cty.Type{"for": cty.String, "null": cty.Bool}),
		cty.List(cty.ObjectWithOptionalAttrs(map[string]cty.Type{"a-b": cty.String, "c": cty.Number}, []string{"c"})),
	} {
		text := write(syntax.Type(want))
		got, problems := typeexpr.TypeConstraint(parse(t, text))
		require.Empty(t, problems, text)
		assert.True(t, want.Equals(got), text)
	}
}

func TestPath(t *testing.T) {
	path := cty.GetAttrPath("rule").IndexInt(0).GetAttr("tags").IndexString("a.b/${c}")
	assert.Equal(t, `rule[0].tags["a.b/$${c}"]`, syntax.Path("", path).String())
	assert.Equal(t, `x.y.rule[0].tags["a.b/$${c}"]`, syntax.Path("x.y", path).String())
}
