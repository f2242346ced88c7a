package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// anything is a parameter that takes every value as it is.
func anything(name string) function.Parameter {
	return function.Parameter{
		Name: name, Type: cty.DynamicPseudoType,
		AllowNull: true, AllowUnknown: true, AllowMarked: true, AllowDynamicType: true,
	}
}

// unary defines a function of any value whose result type follows from the result.
func unary(compute func(cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{anything("value")},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return compute(args[0]) },
	})
}

// conversion keeps marks where they are, unlike the one in cty, so that a map
// with a sensitive element can still give instance keys.
func conversion(t cty.Type) function.Function {
	return unary(func(v cty.Value) (cty.Value, error) {
		converted, err := convert.Convert(v, t)
		if err != nil {
			return cty.NilVal, function.NewArgErrorf(0, "cannot convert this %s to %s", v.Type().FriendlyName(), t.FriendlyNameForConstraint())
		}
		return converted, nil
	})
}

var sensitive = unary(func(v cty.Value) (cty.Value, error) { return v.Mark(expr.Sensitive), nil })

var nonsensitive = unary(func(v cty.Value) (cty.Value, error) {
	bare, _ := v.Unmark()
	return bare, nil
})
