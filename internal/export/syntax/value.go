package syntax

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
)

// longestPlainNumber is the length past which a number is written with an exponent.
const longestPlainNumber = 40

// Value spells a known value that has no marks.
func Value(value cty.Value) Expr {
	switch t := value.Type(); {
	case value.IsNull():
		return Raw("null")
	case t == cty.String:
		return String(value.AsString())
	case t == cty.Bool:
		return Raw(strconv.FormatBool(value.True()))
	case t == cty.Number:
		return number(value)
	case t.IsObjectType() || t.IsMapType():
		var members []Member
		for key, member := range value.Elements() {
			members = append(members, Member{Key(key.AsString()), Value(member)})
		}
		return Object(members...)
	default:
		var items []Expr
		for _, item := range value.Elements() {
			items = append(items, Value(item))
		}
		return List(items...)
	}
}

func number(value cty.Value) Expr {
	var text string
	exact := value.AsBigFloat()
	if whole, _ := exact.Int64(); exact.IsInt() && exact.MantExp(nil) < 63 {
		text = strconv.FormatInt(whole, 10)
	} else if text = exact.Text('f', -1); len(text) > longestPlainNumber {
		text = exact.Text('g', -1)
	}
	if digits, negative := strings.CutPrefix(text, "-"); negative {
		return Unary("-", Raw(digits))
	}
	return Raw(text)
}

// Type spells a type constraint.
func Type(t cty.Type) Expr { return TypeWithDefaults(t, nil) }

// TypeWithDefaults is Type with the defaults of optional members, which may be nil.
func TypeWithDefaults(t cty.Type, defaults *typeexpr.Defaults) Expr {
	if defaults == nil {
		defaults = &typeexpr.Defaults{}
	}
	call := func(name string, arg Expr) Expr { return Call(name, []Expr{arg}, false) }
	switch {
	case t == cty.DynamicPseudoType:
		return Raw("any")
	case t.IsPrimitiveType():
		return Raw(t.FriendlyName())
	case t.IsListType():
		return call("list", TypeWithDefaults(t.ElementType(), defaults.Children[""]))
	case t.IsSetType():
		return call("set", TypeWithDefaults(t.ElementType(), defaults.Children[""]))
	case t.IsMapType():
		return call("map", TypeWithDefaults(t.ElementType(), defaults.Children[""]))
	case t.IsTupleType():
		var items []Expr
		for i, item := range t.TupleElementTypes() {
			items = append(items, TypeWithDefaults(item, defaults.Children[strconv.Itoa(i)]))
		}
		return call("tuple", List(items...))
	default:
		var members []Member
		for _, name := range slices.Sorted(maps.Keys(t.AttributeTypes())) {
			member := TypeWithDefaults(t.AttributeType(name), defaults.Children[name])
			if fallback, ok := defaults.DefaultValues[name]; ok {
				member = Call("optional", []Expr{member, Value(fallback)}, false)
			} else if t.AttributeOptional(name) {
				member = call("optional", member)
			}
			members = append(members, Member{Raw(name), member})
		}
		// Only a bare name can be a key here, and "for" cannot come first.
		if len(members) > 1 && members[0].Key.String() == "for" {
			members[0], members[1] = members[1], members[0]
		}
		return call("object", Object(members...))
	}
}

// Path spells steps that follow root, or that stand alone if root is empty.
func Path(root string, path cty.Path) Expr {
	for _, s := range path {
		switch s := s.(type) {
		case cty.GetAttrStep:
			root += step(s.Name)
		case cty.IndexStep:
			root += "[" + Value(s.Key).String() + "]"
		}
	}
	return Raw(strings.TrimPrefix(root, "."))
}
