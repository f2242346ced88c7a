package infer

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Kind is what sort of value a type has.
type Kind uint8

// The kinds.
const (
	// Nothing is the kind of null, and of the elements of an empty collection.
	Nothing Kind = iota
	String
	Number
	Bool
	// List is a list, a set or a tuple.
	List
	Map
	Object
	Any
)

// Type is what is known of all the values that an expression can have. It must not change once it is made.
type Type struct {
	Kind Kind
	// Element is set on a List and a Map, and Members on an Object.
	Element *Type
	Members map[string]Type
	// MayBeSet tells that a List may have no order.
	MayBeSet bool
	// Optional tells that the object which has this member may leave it out.
	Optional bool
	// Sensitive tells that the whole value may be marked.
	Sensitive bool

	// inputs lists the places in the inputs that a string may have come from unchanged.
	inputs []Place
}

// Place is the name of an input, and then those of members, joined by dots. Elements add nothing.
type Place string

// Member is the place of a member of the object at p, which is empty above all inputs.
func (p Place) Member(name string) Place {
	if p == "" {
		return Place(name)
	}
	return p + "." + Place(name)
}

func listOf(element Type) Type { return Type{Kind: List, Element: &element} }
func setOf(element Type) Type  { return Type{Kind: List, Element: &element, MayBeSet: true} }
func mapOf(element Type) Type  { return Type{Kind: Map, Element: &element} }

// objectOf takes {} for an empty map, as people mean it.
func objectOf(members map[string]Type) Type {
	if len(members) == 0 {
		return mapOf(Type{})
	}
	return Type{Kind: Object, Members: members}
}

// Declared is the type of the values that fit a constraint.
func Declared(t cty.Type) Type { return declared(t, "") }

// declared notes where each string is, unless place is empty.
func declared(t cty.Type, place Place) Type {
	switch {
	case t == cty.String && place != "":
		return Type{Kind: String, inputs: []Place{place}}
	case t == cty.String:
		return Type{Kind: String}
	case t == cty.Number:
		return Type{Kind: Number}
	case t == cty.Bool:
		return Type{Kind: Bool}
	case t.IsListType():
		return listOf(declared(t.ElementType(), place))
	case t.IsSetType():
		return setOf(declared(t.ElementType(), place))
	case t.IsMapType():
		return mapOf(declared(t.ElementType(), place))
	case t.IsTupleType():
		var element Type
		for _, each := range t.TupleElementTypes() {
			element = either(element, declared(each, place))
		}
		if element.Kind == String && slices.ContainsFunc(t.TupleElementTypes(), func(each cty.Type) bool { return each != cty.String }) {
			element = Type{Kind: Any}
		}
		return listOf(element)
	case t.IsObjectType():
		members := map[string]Type{}
		for name, each := range t.AttributeTypes() {
			within := place
			if place != "" {
				within = place.Member(name)
			}
			member := declared(each, within)
			member.Optional = t.AttributeOptional(name)
			members[name] = member
		}
		return Type{Kind: Object, Members: members}
	default:
		return Type{Kind: Any}
	}
}

func ofBlock(block *schema.Block) Type {
	members := make(map[string]Type, len(block.Attributes)+len(block.Blocks))
	for name, attribute := range block.Attributes {
		if attribute.Nested != nil {
			members[name] = ofNested(attribute.Nested).marked(attribute.Sensitive)
		} else {
			members[name] = Declared(attribute.Type).marked(attribute.Sensitive)
		}
	}
	for name, nested := range block.Blocks {
		members[name] = ofNested(nested)
	}
	return Type{Kind: Object, Members: members}
}

func ofNested(nested *schema.NestedBlock) Type {
	switch object := ofBlock(nested.Block); nested.Nesting {
	case schema.List:
		return listOf(object)
	case schema.Set:
		return setOf(object).marked(object.HoldsSensitive())
	case schema.Map:
		return mapOf(object)
	default:
		return object
	}
}

func (t Type) marked(sensitive bool) Type {
	t.Sensitive = t.Sensitive || sensitive
	return t
}

// HoldsSensitive reports whether the value, or anything in it, may be marked.
func (t Type) HoldsSensitive() bool {
	for _, member := range t.Members {
		if member.HoldsSensitive() {
			return true
		}
	}
	return t.Sensitive || t.Element != nil && t.Element.HoldsSensitive()
}

// element is any one element of a collection, or member of an object.
func (t Type) element() Type {
	switch t.Kind {
	case List, Map:
		return t.Element.marked(t.Sensitive)
	case Object:
		var all Type
		for _, name := range slices.Sorted(maps.Keys(t.Members)) {
			all = either(all, t.Members[name])
		}
		return all.marked(t.Sensitive)
	case Nothing:
		return t
	default:
		return Type{Kind: Any, Sensitive: t.Sensitive}
	}
}

// member is Nothing for a name that an object lacks, since reading that fails.
func (t Type) member(name string) Type {
	if t.Kind == Object {
		return t.Members[name].marked(t.Sensitive)
	}
	return t.element()
}

func (t Type) isScalar() bool { return t.Kind == String || t.Kind == Number || t.Kind == Bool }
func (t Type) isKeyed() bool  { return t.Kind == Map || t.Kind == Object }

// either is the type of a value that has one of two.
func either(a, b Type) Type {
	var both Type
	switch {
	case a.Kind == Nothing:
		both = b
	case b.Kind == Nothing:
		both = a
	case a.isScalar() && b.isScalar():
		// HCL converts the others to a string.
		if both = (Type{Kind: String, inputs: slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.inputs, b.inputs))))}); a.Kind == b.Kind {
			both.Kind = a.Kind
		}
	case a.Kind == List && b.Kind == List:
		both = listOf(either(*a.Element, *b.Element))
		both.MayBeSet = a.MayBeSet || b.MayBeSet
	case a.Kind == Object && b.Kind == Object && maps.EqualFunc(a.Members, b.Members, func(Type, Type) bool { return true }):
		both = Type{Kind: Object, Members: map[string]Type{}}
		for name, member := range a.Members {
			both.Members[name] = either(member, b.Members[name])
		}
	case a.isKeyed() && b.isKeyed():
		both = mapOf(either(a.element(), b.element()))
	default:
		both = Type{Kind: Any, Sensitive: a.HoldsSensitive() || b.HoldsSensitive()}
	}
	return both.marked(a.Sensitive || b.Sensitive)
}

// converted is the type of an argument once it fits a variable's.
func converted(given, to Type) Type {
	switch {
	case to.Kind == Any && given.Kind != Nothing:
		return given
	case to.Kind == Object:
		members := make(map[string]Type, len(to.Members))
		for name, member := range to.Members {
			members[name] = converted(given.member(name), member)
		}
		to.Members = members
	case to.Element != nil:
		to.Element = new(converted(given.element(), *to.Element))
	default:
		to.inputs = given.inputs
	}
	return to.marked(given.Sensitive)
}
