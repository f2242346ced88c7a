package funcs

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/corbel-iac/corbel/internal/marks"
)

// conversion keeps marks where they are, unlike the one in cty, so that a map
// with a sensitive element can still give instance keys.
func conversion(t cty.Type) function.Function {
	return unary(func(v cty.Value) (cty.Value, error) {
		converted, err := convert.Convert(Gather(v, t), t)
		if err != nil {
			return cty.NilVal, function.NewArgErrorf(0, "cannot convert this %s to %s", v.Type().FriendlyName(), t.FriendlyNameForConstraint())
		}
		return converted, nil
	})
}

var sensitive = unary(func(v cty.Value) (cty.Value, error) { return v.Mark(marks.Sensitive), nil })

var nonsensitive = unary(func(v cty.Value) (cty.Value, error) {
	return marks.Without(v, marks.Sensitive, marks.Echo), nil
})

var ephemeralAsNull = unary(func(v cty.Value) (cty.Value, error) {
	return cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if part.HasMark(marks.Ephemeral) {
			return cty.NullVal(part.Type()).WithSameMarks(marks.Without(part, marks.Ephemeral)), nil
		}
		return part, nil
	})
})

// isSensitive waits for an unknown value, which may turn out to be a secret.
var isSensitive = plain(cty.Bool, func(args []cty.Value) (cty.Value, error) {
	if !args[0].IsKnown() {
		return cty.UnknownVal(cty.Bool), nil
	}
	return cty.BoolVal(args[0].HasMark(marks.Sensitive)), nil
}, anything("value"))

// Gather prepares v for conversion to t, and does not change the outcome. It makes a list or a map of
// a tuple or an object whose elements have one type, since cty compares each one's type with each other's.
func Gather(v cty.Value, t cty.Type) cty.Value {
	const worthwhile = 16
	bare, marks := v.Unmark()
	listed := bare.Type().IsTupleType() && (t.IsListType() || t.IsSetType())
	keyed := bare.Type().IsObjectType() && t.IsMapType()
	if !listed && !keyed || !bare.IsKnown() || bare.IsNull() || bare.LengthInt() < worthwhile {
		return v
	}
	elements := bare.AsValueSlice()
	common := elements[0].Type()
	if common.HasDynamicTypes() || slices.ContainsFunc(elements, func(e cty.Value) bool { return !e.Type().Equals(common) }) {
		return v
	}
	if keyed {
		return cty.MapVal(bare.AsValueMap()).WithMarks(marks)
	}
	return cty.ListVal(elements).WithMarks(marks)
}
