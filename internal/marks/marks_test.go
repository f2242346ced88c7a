package marks_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/marks"
)

func TestWithinFindsAMarkInEveryKindOfValue(t *testing.T) {
	holders := []func(cty.Value) cty.Value{
		func(v cty.Value) cty.Value { return v },
		func(v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"a": cty.True, "b": v}) },
		func(v cty.Value) cty.Value { return cty.MapVal(map[string]cty.Value{"a": v}) },
		func(v cty.Value) cty.Value { return cty.ListVal([]cty.Value{v}) },
		func(v cty.Value) cty.Value { return cty.SetVal([]cty.Value{v}) },
		func(v cty.Value) cty.Value { return cty.TupleVal([]cty.Value{cty.Zero, v}) },
	}
	for _, leaf := range []cty.Value{cty.StringVal("x"), cty.NullVal(cty.EmptyObject), cty.UnknownVal(cty.EmptyObject), cty.DynamicVal} {
		for _, outer := range holders {
			for _, inner := range holders {
				assert.False(t, marks.Within(outer(inner(leaf))), "%#v", outer(inner(leaf)))
				assert.True(t, marks.Within(outer(inner(leaf.Mark(marks.Echo)))), "%#v", outer(inner(leaf)))
			}
		}
	}
}
