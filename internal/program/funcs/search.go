package funcs

import (
	"errors"
	"math/big"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// lookup differs from the one in cty in that the default may be null or left out.
var lookup = function.New(&function.Spec{
	Params:   []function.Parameter{anything("map"), {Name: "key", Type: cty.String, AllowMarked: true, AllowUnknown: true}},
	VarParam: new(anything("default")),
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return lookUpMarked(args) },
})

func lookupShortcut(args []cty.Value) (cty.Value, bool) {
	if len(args) < 2 || args[1].Type() != cty.String || args[1].IsNull() {
		return cty.NilVal, false
	}
	found, err := lookUpMarked(args)
	return found, err == nil
}

func lookUpMarked(args []cty.Value) (cty.Value, error) {
	members, marks := args[0].Unmark()
	key, keyMarks := args[1].Unmark()
	found, err := lookUp(members, key, args[2:])
	if err != nil {
		return cty.NilVal, err
	}
	return found.WithMarks(marks, keyMarks), nil
}

func lookUp(members, key cty.Value, defaults []cty.Value) (cty.Value, error) {
	t, result := members.Type(), cty.DynamicPseudoType
	if len(defaults) > 1 {
		return cty.NilVal, errors.New("there can be only one default")
	}
	if members.IsNull() || !t.IsMapType() && !t.IsObjectType() && t != cty.DynamicPseudoType {
		return cty.NilVal, function.NewArgErrorf(0, "a map is required")
	}
	if t.IsMapType() {
		result = t.ElementType()
	}
	var fallback cty.Value
	if len(defaults) == 1 {
		var err error
		if fallback, err = convert.Convert(defaults[0], result); err != nil {
			return cty.NilVal, function.NewArgErrorf(2, "the default must have the type of the map's elements")
		}
	}
	switch {
	case !key.IsKnown() || !members.IsKnown() && !t.IsObjectType():
		return cty.UnknownVal(result), nil
	case t.IsObjectType() && t.HasAttribute(key.AsString()):
		return members.GetAttr(key.AsString()), nil
	case t.IsMapType() && members.HasIndex(key).True():
		return members.Index(key), nil
	case len(defaults) == 1:
		return fallback, nil
	default:
		return cty.NilVal, function.NewArgErrorf(1, "the map has no key %q", key.AsString())
	}
}

func elementShortcut(args []cty.Value) (cty.Value, bool) {
	if len(args) != 2 {
		return cty.NilVal, false
	}
	list, marks := args[0].Unmark()
	position, positionMarks := args[1].Unmark()
	if !list.Type().IsListType() && !list.Type().IsTupleType() || !list.IsKnown() || list.IsNull() || list.LengthInt() == 0 ||
		position.Type() != cty.Number || position.IsNull() {
		return cty.NilVal, false
	}
	if !position.IsKnown() {
		element := cty.DynamicPseudoType
		if list.Type().IsListType() {
			element = list.Type().ElementType()
		}
		return cty.UnknownVal(element).WithMarks(positionMarks), true
	}
	i, accuracy := position.AsBigFloat().Int64()
	if accuracy != big.Exact || i < 0 {
		return cty.NilVal, false
	}
	return list.Index(cty.NumberIntVal(i%int64(list.LengthInt()))).WithMarks(marks, positionMarks), true
}

func listParameter(name string) function.Parameter {
	return function.Parameter{Name: name, Type: cty.List(cty.DynamicPseudoType)}
}

// selection defines a function that keeps some elements of its first list, once all are known.
func selection(keep func([]cty.Value) ([]cty.Value, error), parameters ...function.Parameter) function.Function {
	return function.New(&function.Spec{
		Params:       parameters,
		Type:         func(args []cty.Value) (cty.Type, error) { return args[0].Type(), nil },
		RefineResult: notNull,
		Impl: func(args []cty.Value, list cty.Type) (cty.Value, error) {
			switch kept, err := keep(args); {
			case errors.Is(err, errNotKnown):
				return cty.UnknownVal(list), nil
			case len(kept) == 0:
				return cty.ListValEmpty(list.ElementType()), err
			default:
				return cty.ListVal(kept), err
			}
		},
	})
}

var errNotKnown = errors.New("the result is not known yet")

// distinct uses a set, where the one in cty compares each element with each other.
var distinct = selection(func(args []cty.Value) (kept []cty.Value, err error) {
	if !args[0].IsWhollyKnown() {
		return nil, errNotKnown
	}
	seen := cty.NewValueSet(args[0].Type().ElementType())
	for _, element := range args[0].Elements() {
		if !seen.Has(element) {
			seen.Add(element)
			kept = append(kept, element)
		}
	}
	return kept, nil
}, listParameter("list"))

var matchKeys = selection(func(args []cty.Value) (kept []cty.Value, err error) {
	common, _ := convert.UnifyUnsafe([]cty.Type{args[1].Type(), args[2].Type()})
	if common == cty.NilType {
		return nil, errors.New("the keys and the search set must have the same type")
	}
	keys, keysErr := convert.Convert(args[1], common)
	wanted, wantedErr := convert.Convert(args[2], common)
	switch err := errors.Join(keysErr, wantedErr); {
	case err != nil:
		return nil, err
	case args[0].LengthInt() != keys.LengthInt():
		return nil, errors.New("there must be as many keys as values")
	case wanted.LengthInt() == 0:
		return nil, nil
	case !args[0].IsWhollyKnown() || !keys.IsWhollyKnown() || !wanted.IsWhollyKnown():
		return nil, errNotKnown
	}
	search := cty.SetVal(wanted.AsValueSlice())
	for position, key := range keys.Elements() {
		if search.HasElement(key).RawEquals(cty.True) {
			kept = append(kept, args[0].Index(position))
		}
	}
	return kept, nil
}, listParameter("values"), listParameter("keys"), listParameter("searchset"))
