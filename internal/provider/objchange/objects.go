// Package objchange holds the rules that relate the values of one object:
// its configuration, its prior state, a provider's plan and the applied result.
//
// Every function is pure. Except for those about marks, they take values without
// marks that have the type of the given schema.
// No diagnostic holds a value, so none holds a secret.
// Each summary is the end of a sentence that the caller starts with the provider's name.
package objchange

import (
	"iter"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// present reports whether there is something to look into.
func present(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

func single(n *schema.NestedBlock) bool {
	return n.Nesting == schema.Single || n.Nesting == schema.Group
}

// nestings yields the nested blocks and the nested attributes of b.
func nestings(b *schema.Block) iter.Seq2[string, *schema.NestedBlock] {
	return func(yield func(string, *schema.NestedBlock) bool) {
		for name, attribute := range b.Attributes {
			if attribute.Nested != nil && !yield(name, attribute.Nested) {
				return
			}
		}
		for name, nested := range b.Blocks {
			if !yield(name, nested) {
				return
			}
		}
	}
}

// holds reports whether b has, at any depth, an attribute that matches.
func holds(b *schema.Block, match func(*schema.Attribute) bool) bool {
	for _, attribute := range b.Attributes {
		if match(attribute) {
			return true
		}
	}
	for _, nested := range nestings(b) {
		if holds(nested.Block, match) {
			return true
		}
	}
	return false
}

// objects yields the objects in a nested value with their keys. A single object has the key cty.NilVal.
func objects(n *schema.NestedBlock, v cty.Value) iter.Seq2[cty.Value, cty.Value] {
	return func(yield func(key, object cty.Value) bool) {
		switch {
		case !present(v):
		case single(n):
			yield(cty.NilVal, v)
		default:
			v.Elements()(yield)
		}
	}
}

// mapObjects rebuilds a nested value with each object replaced.
func mapObjects(n *schema.NestedBlock, v cty.Value, replace func(key, object cty.Value) cty.Value) cty.Value {
	if present(v) && single(n) {
		return replace(cty.NilVal, v)
	}
	return mapElements(v, replace)
}

// mapElements rebuilds a collection, a tuple or an object with each element replaced.
// It leaves a collection alone if the new elements would differ in type.
func mapElements(v cty.Value, replace func(key, element cty.Value) cty.Value) cty.Value {
	if !present(v) || v.LengthInt() == 0 {
		return v
	}
	if keyed(v.Type()) {
		members := make(map[string]cty.Value, v.LengthInt())
		for key, element := range v.Elements() {
			members[key.AsString()] = replace(key, element)
		}
		return withMembers(v, members)
	}
	elements := make([]cty.Value, 0, v.LengthInt())
	for key, element := range v.Elements() {
		elements = append(elements, replace(key, element))
	}
	switch {
	case v.Type().IsTupleType():
		return cty.TupleVal(elements)
	case !cty.CanListVal(elements):
		return v
	case v.Type().IsSetType():
		return cty.SetVal(elements)
	default:
		return cty.ListVal(elements)
	}
}

func keyed(t cty.Type) bool { return t.IsMapType() || t.IsObjectType() }

// withMembers makes a map or an object, whichever like is.
func withMembers(like cty.Value, members map[string]cty.Value) cty.Value {
	switch {
	case like.Type().IsObjectType():
		return cty.ObjectVal(members)
	case len(members) == 0:
		return cty.MapValEmpty(like.Type().ElementType())
	case cty.CanMapVal(members):
		return cty.MapVal(members)
	default:
		return like
	}
}

// member reads an attribute of an object that may be null or unknown.
func member(object cty.Value, name string, t cty.Type) cty.Value {
	switch {
	case !object.IsKnown():
		return cty.UnknownVal(t)
	case object.IsNull():
		return cty.NullVal(t)
	default:
		return object.GetAttr(name)
	}
}

// counterpart finds the object with the same key in another nested value, or else null.
func counterpart(n *schema.NestedBlock, other, key cty.Value) cty.Value {
	if single(n) {
		return other
	}
	if found, ok := child(other, key); ok {
		return found
	}
	return cty.NullVal(n.Block.Type())
}

// mapAttributes rebuilds an object with its attributes replaced, at every depth.
func mapAttributes(b *schema.Block, v cty.Value, replace func(*schema.Attribute, cty.Value) cty.Value) cty.Value {
	if !present(v) || v.LengthInt() == 0 {
		return v
	}
	members := v.AsValueMap()
	for name, attribute := range b.Attributes {
		members[name] = replace(attribute, members[name])
	}
	for name, nested := range nestings(b) {
		members[name] = mapObjects(nested, members[name], func(_, object cty.Value) cty.Value {
			return mapAttributes(nested.Block, object, replace)
		})
	}
	return cty.ObjectVal(members)
}

// nullWhere sets the attributes that match to null, at every depth.
func nullWhere(b *schema.Block, v cty.Value, match func(*schema.Attribute) bool) cty.Value {
	if !holds(b, match) {
		return v
	}
	return mapAttributes(b, v, func(attribute *schema.Attribute, value cty.Value) cty.Value {
		if match(attribute) {
			return cty.NullVal(attribute.ValueType())
		}
		return value
	})
}

// Equal reports whether two values are wholly known and the same.
func Equal(a, b cty.Value) bool {
	if a.RawEquals(b) {
		return a.IsWhollyKnown()
	}
	// Nulls of different types are equal too.
	same := a.Equals(b)
	return same.IsKnown() && same.True()
}

// Normalize turns the null list, set and group blocks that the legacy SDK returns into empty ones.
func Normalize(b *schema.Block, v cty.Value) cty.Value {
	if len(b.Blocks) == 0 || !present(v) {
		return v
	}
	members := v.AsValueMap()
	for name, nested := range b.Blocks {
		if members[name].IsNull() && nested.Nesting != schema.Map {
			members[name] = nested.Empty()
			continue
		}
		members[name] = mapObjects(nested, members[name], func(_, object cty.Value) cty.Value {
			return Normalize(nested.Block, object)
		})
	}
	return cty.ObjectVal(members)
}
