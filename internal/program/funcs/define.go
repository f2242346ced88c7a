package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// plain defines a function that sees only known arguments without marks, and never returns null.
func plain(result cty.Type, compute func([]cty.Value) (cty.Value, error), parameters ...function.Parameter) function.Function {
	return function.New(&function.Spec{
		Params:       parameters,
		Type:         function.StaticReturnType(result),
		RefineResult: notNull,
		Impl:         func(args []cty.Value, _ cty.Type) (cty.Value, error) { return compute(args) },
	})
}

// neverNull adds to f that even an unknown result is not null, so that a test for null can be planned.
func neverNull(f function.Function) function.Function {
	return function.New(&function.Spec{
		Params:       f.Params(),
		VarParam:     f.VarParam(),
		Type:         f.ReturnTypeForValues,
		RefineResult: notNull,
		Impl:         func(args []cty.Value, _ cty.Type) (cty.Value, error) { return f.Call(args) },
	})
}

func notNull(b *cty.RefinementBuilder) *cty.RefinementBuilder { return b.NotNull() }

func stringParameters(names ...string) []function.Parameter {
	parameters := make([]function.Parameter, len(names))
	for i, name := range names {
		parameters[i] = function.Parameter{Name: name, Type: cty.String}
	}
	return parameters
}

// textual defines a function from one string to another.
func textual(compute func(string) (string, error), parameter string) function.Function {
	return plain(cty.String, func(args []cty.Value) (cty.Value, error) {
		result, err := compute(args[0].AsString())
		return cty.StringVal(result), err
	}, stringParameters(parameter)...)
}

// mapping is textual for what cannot fail.
func mapping(parameter string, compute func(string) string) function.Function {
	return textual(func(text string) (string, error) { return compute(text), nil }, parameter)
}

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

// guarded has check look at the arguments before f does, once they are known. It sees no marks and no nulls.
func guarded(f function.Function, check func([]cty.Value) error) function.Function {
	return around(f, func(args []cty.Value) (cty.Value, error) {
		bare := make([]cty.Value, len(args))
		for i, arg := range args {
			if bare[i], _ = arg.Unmark(); !arg.IsKnown() || arg.IsNull() {
				return f.Call(args)
			}
		}
		if err := check(bare); err != nil {
			return cty.NilVal, err
		}
		return f.Call(args)
	})
}

// around defines a function with the parameters of f, and leaves their unknowns, nulls and marks to call.
func around(f function.Function, call func([]cty.Value) (cty.Value, error)) function.Function {
	open := func(p function.Parameter) function.Parameter {
		opened := anything(p.Name)
		opened.Type = p.Type
		return opened
	}
	spec := &function.Spec{
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return call(args) },
	}
	for _, p := range f.Params() {
		spec.Params = append(spec.Params, open(p))
	}
	if rest := f.VarParam(); rest != nil {
		spec.VarParam = new(open(*rest))
	}
	return function.New(spec)
}
