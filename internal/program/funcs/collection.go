package funcs

import (
	"errors"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func collectionParameter(name string) function.Parameter {
	return function.Parameter{Name: name, Type: cty.DynamicPseudoType}
}

func sequence(t cty.Type) bool { return t.IsListType() || t.IsSetType() || t.IsTupleType() }

// length is sensitive only if the value is so as a whole.
var length = unary(func(marked cty.Value) (cty.Value, error) {
	v, marks := marked.Unmark()
	switch t := v.Type(); {
	case v.IsNull():
		return cty.NilVal, function.NewArgErrorf(0, "argument must not be null")
	case t == cty.DynamicPseudoType:
		return cty.UnknownVal(cty.Number).RefineNotNull().WithMarks(marks), nil
	case t == cty.String:
		return stdlib.Strlen(marked)
	case t.IsObjectType():
		return cty.NumberIntVal(int64(len(t.AttributeTypes()))).WithMarks(marks), nil
	case t.IsCollectionType() || t.IsTupleType():
		return v.Length().WithMarks(marks), nil
	default:
		return cty.NilVal, function.NewArgErrorf(0, "a string or a collection is required")
	}
})

// quantifier defines anytrue, which the first true element decides, or alltrue, which the first other one does.
func quantifier(decisive bool) function.Function {
	return plain(cty.Bool, func(args []cty.Value) (cty.Value, error) {
		result := cty.BoolVal(!decisive)
		for _, element := range args[0].Elements() {
			if !element.IsKnown() {
				result = cty.UnknownVal(cty.Bool)
			} else if element.RawEquals(cty.True) == decisive {
				return cty.BoolVal(decisive), nil
			}
		}
		return result, nil
	}, function.Parameter{Name: "list", Type: cty.List(cty.Bool)})
}

// contains refuses a null value, as OpenTofu does and the one in cty does not.
var contains = plain(cty.Bool, stdlib.ContainsFunc.Call, collectionParameter("list"), collectionParameter("value"))

var index = plain(cty.Number, func(args []cty.Value) (cty.Value, error) {
	if t := args[0].Type(); !t.IsListType() && !t.IsTupleType() {
		return cty.NilVal, function.NewArgErrorf(0, "a list is required")
	}
	for position, element := range args[0].Elements() {
		if same := element.Equals(args[1]); !same.IsKnown() {
			return cty.UnknownVal(cty.Number), nil
		} else if same.True() {
			return position, nil
		}
	}
	return cty.NilVal, errors.New("the list does not hold the value")
}, collectionParameter("list"), collectionParameter("value"))

var sum = plain(cty.Number, func(args []cty.Value) (cty.Value, error) {
	if !sequence(args[0].Type()) || args[0].LengthInt() == 0 {
		return cty.NilVal, function.NewArgErrorf(0, "a list or a set of at least one number is required")
	}
	if !args[0].IsWhollyKnown() {
		return cty.UnknownVal(cty.Number), nil
	}
	var total cty.Value
	for i, element := range args[0].AsValueSlice() {
		number, err := convert.Convert(element, cty.Number)
		if err != nil || number.IsNull() {
			return cty.NilVal, function.NewArgErrorf(0, "element %d is not a number", i)
		}
		if i > 0 {
			number = total.Add(number)
		}
		total = number
	}
	return total, nil
}, collectionParameter("list"))

var one = function.New(&function.Spec{
	Params: []function.Parameter{collectionParameter("list")},
	Type: func(args []cty.Value) (cty.Type, error) {
		switch t := args[0].Type(); {
		case t.IsListType() || t.IsSetType():
			return t.ElementType(), nil
		case t.IsTupleType() && t.Length() == 0:
			return cty.DynamicPseudoType, nil
		case t.IsTupleType() && t.Length() == 1:
			return t.TupleElementType(0), nil
		default:
			return cty.NilType, errNotOne
		}
	},
	Impl: func(args []cty.Value, element cty.Type) (cty.Value, error) {
		switch list := args[0]; {
		case !list.Length().IsKnown():
			return cty.UnknownVal(element), nil
		case list.LengthInt() == 0:
			return cty.NullVal(element), nil
		case list.LengthInt() == 1:
			return list.AsValueSlice()[0], nil
		default:
			return cty.NilVal, errNotOne
		}
	},
})

var errNotOne = function.NewArgErrorf(0, "a list or a set of at most one element is required")

var listsByKey = cty.Map(cty.List(cty.String))

var transpose = plain(listsByKey, func(args []cty.Value) (cty.Value, error) {
	if !args[0].IsWhollyKnown() {
		return cty.UnknownVal(listsByKey), nil
	}
	keysOf := map[string][]cty.Value{}
	for key, list := range args[0].Elements() {
		if list.IsNull() {
			return cty.NilVal, function.NewArgErrorf(0, "a list is null")
		}
		for _, element := range list.Elements() {
			if element.IsNull() {
				return cty.NilVal, function.NewArgErrorf(0, "a list holds null")
			}
			keysOf[element.AsString()] = append(keysOf[element.AsString()], key)
		}
	}
	if len(keysOf) == 0 {
		return cty.MapValEmpty(listsByKey.ElementType()), nil
	}
	lists := make(map[string]cty.Value, len(keysOf))
	for element, keys := range keysOf {
		lists[element] = cty.ListVal(keys)
	}
	return cty.MapVal(lists), nil
}, function.Parameter{Name: "values", Type: listsByKey})

var setProduct = guarded(stdlib.SetProductFunc, func(args []cty.Value) error {
	size := 1
	for _, arg := range args {
		if sequence(arg.Type()) {
			size = min(size*arg.LengthInt(), maxProduct+1)
		}
	}
	if size > maxProduct {
		return refuse("Combine fewer or shorter lists.", "the product would have more than %d elements", maxProduct)
	}
	return nil
})
