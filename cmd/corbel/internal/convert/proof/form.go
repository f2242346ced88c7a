package proof

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Kind is what sort of value a Form has, unless that is null.
type Kind uint8

// The kinds.
const (
	Unknown Kind = iota
	// nothing is null, or the element of what is empty.
	nothing
	String
	Number
	Bool
	List
	Tuple
	// Sequence is a list or a tuple.
	Sequence
	Set
	// Mapping is a map or an object.
	Mapping
)

// Form is what is certain of an expression's values. The types that the converter prints are
// guesses that only need to compile, but the rules of the proof rest on these.
type Form struct {
	Kind    Kind
	element *Form
	// members is set on an object whose members are all known. block takes its place for one of a schema.
	members map[string]Form
	block   *Block
	// atMostOne is set on a list of blocks.
	atMostOne bool
	// exact, unless it is nil, is the one type that all the values have. Bringing them to one type changes nothing.
	exact *cty.Type
}

// Ordered reports whether it is a list or a tuple.
func (f Form) Ordered() bool { return f.Kind == List || f.Kind == Tuple || f.Kind == Sequence }

// Uniform reports whether making a list of it converts no element.
func (f Form) Uniform() bool {
	element := f.Element()
	return f.Kind == List || f.Ordered() && (element.scalar() || element.Kind == nothing || element.block != nil)
}

func (f Form) scalar() bool { return f.Kind == String || f.Kind == Number || f.Kind == Bool }

func of(kind Kind, element Form) Form { return Form{Kind: kind, element: &element} }

// Element is the form of any one element or member.
func (f Form) Element() Form {
	switch {
	case f.element != nil:
		return *f.element
	case f.members != nil:
		return join(slices.Collect(maps.Values(f.members))...)
	case f.Kind == nothing:
		return f
	default:
		return Form{}
	}
}

func (f Form) member(name string) Form {
	switch {
	case f.block != nil && f.block.Blocks[name] != nil:
		return ofNested(f.block.Blocks[name])
	case f.block != nil && f.block.Attributes[name].Type != cty.NilType:
		return declared(f.block.Attributes[name].Type)
	case f.members != nil:
		if member, ok := f.members[name]; ok {
			return member
		}
		return Form{Kind: nothing}
	default:
		return f.Element()
	}
}

func ofNested(b *Block) Form {
	object := Form{Kind: Mapping, block: b}
	switch b.Nesting {
	case schema.List:
		return Form{Kind: List, element: &object, atMostOne: b.MaxItems == 1}
	case schema.Set:
		return of(Set, object)
	case schema.Map:
		return of(Mapping, object)
	default:
		return object
	}
}

var scalars = map[cty.Type]Kind{cty.String: String, cty.Number: Number, cty.Bool: Bool}

func declared(t cty.Type) Form {
	f := outline(t)
	if !t.HasDynamicTypes() {
		f.exact = &t
	}
	return f
}

func outline(t cty.Type) Form {
	switch {
	case t.IsPrimitiveType():
		return Form{Kind: scalars[t]}
	case t.IsListType():
		return of(List, declared(t.ElementType()))
	case t.IsSetType():
		return of(Set, declared(t.ElementType()))
	case t.IsMapType():
		return of(Mapping, declared(t.ElementType()))
	case t.IsTupleType():
		return of(Tuple, Form{})
	case t.IsObjectType():
		object := Form{Kind: Mapping, members: map[string]Form{}}
		for name, member := range t.AttributeTypes() {
			object.members[name] = declared(member)
		}
		return object
	default:
		return Form{}
	}
}

// join is the form of a value that has one of several.
func join(forms ...Form) Form {
	all := Form{Kind: nothing}
	for _, f := range forms {
		switch {
		case f.Kind == nothing:
		case all.Kind == nothing:
			all = f
		case all.exact != nil && f.exact != nil && all.exact.Equals(*f.exact):
		case all.Ordered() && f.Ordered() && all.Kind != f.Kind:
			all = of(Sequence, join(all.Element(), f.Element()))
		case all.Kind != f.Kind || f.Kind == Unknown:
			return Form{}
		case f.scalar() || f.block != nil && f.block == all.block:
		case f.members != nil && all.members != nil:
			both := map[string]Form{}
			for _, name := range union(all.members, f.members) {
				both[name] = join(all.member(name), f.member(name))
			}
			all = Form{Kind: Mapping, members: both}
		default:
			all = of(f.Kind, join(all.Element(), f.Element()))
		}
	}
	return all
}

// unified is join for values that HCL brings to one type. That may make lists of tuples, and strings of some members of objects.
func unified(forms ...Form) Form {
	forms = slices.DeleteFunc(slices.Clone(forms), func(f Form) bool { return f.Kind == nothing })
	all := join(forms...)
	switch {
	case len(forms) < 2 || all.block != nil || all.exact != nil:
		return all
	case all.members != nil && !all.Element().scalar() && all.Element().Kind != nothing:
		return of(Mapping, Form{})
	case all.Kind == Tuple:
		all.Kind = Sequence
	}
	if all.element != nil {
		elements := make([]Form, len(forms))
		for i, f := range forms {
			elements[i] = f.Element()
		}
		all.element = new(settled(unified(elements...)))
	}
	return all
}

// settled is the form of the elements of one collection, once they have one type.
func settled(f Form) Form {
	switch {
	case f.exact != nil:
		return f
	case f.Kind == Tuple || f.Kind == Sequence:
		return of(Sequence, settled(f.Element()))
	case f.Kind == Mapping && f.block == nil && !f.Element().scalar():
		return of(Mapping, Form{})
	default:
		return f
	}
}
