package draft

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// part is an argument, or all the blocks of one name, that a declaration can have or leave out.
type part struct {
	name string
	// path is nil inside a set, whose elements have no place.
	path cty.Path
	// value is what was read.
	value cty.Value
	// objects take the place of value if it has members to choose among. A map's have keys.
	objects []object
	keys    []string
	single  bool

	required, computed, deprecated, secret bool
	omitted                                bool
}

// object holds the parts of a resource, of a block or of a value.
type object struct {
	// blank has no argument set.
	blank cty.Value
	parts []*part
}

// objectOf starts with the parts that say something, and those that it must have.
func objectOf(block *schema.Block, value cty.Value, path cty.Path) object {
	o := object{blank: block.Empty()}
	add := func(p *part, nested *schema.NestedBlock) {
		if p.value = value.GetAttr(p.name); path != nil {
			p.path = path.GetAttr(p.name)
		}
		p.omitted = isZero(p.value) && !p.required
		if nested != nil && !isZero(p.value) {
			p.divide(nested)
		}
		// A secret that is not read back may still be needed.
		if !p.value.IsNull() || p.required || p.secret {
			o.parts = append(o.parts, p)
		}
	}
	for name, a := range block.Attributes {
		if a.Required || a.Optional && !isProviders(name, a, path) {
			p := &part{name: name, required: a.Required, computed: a.Computed, deprecated: a.Deprecated, secret: a.Sensitive || a.WriteOnly}
			if p.secret {
				add(p, nil)
			} else {
				add(p, cmp.Or(a.Nested, nestingOf(a.Type)))
			}
		}
	}
	for name, b := range block.Blocks {
		add(&part{name: name, required: b.MinItems > 0, deprecated: b.Block.Deprecated}, b)
	}
	slices.SortFunc(o.parts, leastWantedFirst)
	return o
}

// isProviders tells the names that a provider gives an object, although its schema lets a user set them.
func isProviders(name string, a *schema.Attribute, path cty.Path) bool {
	return path != nil && len(path) == 0 && a.Computed && (name == "id" || name == "arn")
}

// leastWantedFirst decides a conflict. A longer name, such as name_prefix, is often another way to say a shorter one.
func leastWantedFirst(a, b *part) int {
	want := func(p *part) int {
		return slices.Index([]bool{p.deprecated, p.computed && p.secret, p.computed, true}, true)
	}
	return cmp.Or(cmp.Compare(want(a), want(b)), cmp.Compare(len(b.name), len(a.name)), cmp.Compare(a.name, b.name))
}

// nestingOf takes an attribute that holds objects for blocks whose arguments are all optional, as bindings do.
func nestingOf(t cty.Type) *schema.NestedBlock {
	nested := &schema.NestedBlock{Nesting: schema.Single, Block: &schema.Block{Attributes: map[string]*schema.Attribute{}}}
	switch {
	case t.IsListType():
		nested.Nesting, t = schema.List, t.ElementType()
	case t.IsSetType():
		nested.Nesting, t = schema.Set, t.ElementType()
	case t.IsMapType():
		nested.Nesting, t = schema.Map, t.ElementType()
	}
	if !t.IsObjectType() || t.HasDynamicTypes() {
		return nil
	}
	for name, member := range t.AttributeTypes() {
		nested.Block.Attributes[name] = &schema.Attribute{Type: member, Optional: true}
	}
	return nested
}

func (p *part) divide(nested *schema.NestedBlock) {
	if p.single = nested.Nesting == schema.Single || nested.Nesting == schema.Group; p.single {
		p.objects = []object{objectOf(nested.Block, p.value, p.path)}
		return
	}
	if slices.ContainsFunc(p.value.AsValueSlice(), cty.Value.IsNull) {
		return
	}
	for key, element := range p.value.Elements() {
		var path cty.Path
		if p.path != nil && nested.Nesting != schema.Set {
			path = p.path.Index(key)
		}
		if p.objects = append(p.objects, objectOf(nested.Block, element, path)); nested.Nesting == schema.Map {
			p.keys = append(p.keys, key.AsString())
		}
	}
}

// isZero reports whether a value is what providers return for an argument that was never set.
func isZero(v cty.Value) bool {
	switch {
	case v.IsNull():
		return true
	case v.Type().IsCollectionType() || v.Type().IsTupleType():
		return v.LengthInt() == 0
	default:
		return v.RawEquals(cty.StringVal("")) || v.RawEquals(cty.Zero) || v.RawEquals(cty.False)
	}
}

// all lists the parts at any depth, each after those inside it.
func (o object) all() (parts []*part) {
	for _, p := range o.parts {
		parts = append(parts, p.all()...)
	}
	return parts
}

func (p *part) all() (parts []*part) {
	for _, o := range p.objects {
		parts = append(parts, o.all()...)
	}
	return append(parts, p)
}

// isBlank reports whether the part says nothing: its value is zero, or it is one block with nothing in it.
func (p *part) isBlank() bool {
	return isZero(p.value) || len(p.objects) == 1 && !slices.ContainsFunc(p.objects[0].parts, func(inner *part) bool { return !inner.omitted })
}

// config is what the provider gets for the object. A value that only the user has is unknown.
func (o object) config() cty.Value {
	members := map[string]cty.Value{}
	maps.Copy(members, o.blank.AsValueMap())
	for _, p := range o.parts {
		if !p.omitted {
			members[p.name] = p.config()
		}
	}
	return cty.ObjectVal(members)
}

func (p *part) config() cty.Value {
	t, gathered := p.value.Type(), p.gather(object.config)
	switch {
	case p.objects == nil || p.single:
		return gathered
	case t.IsListType():
		return cty.ListVal(gathered.AsValueSlice())
	case t.IsSetType():
		return cty.SetVal(gathered.AsValueSlice())
	case t.IsMapType():
		return cty.MapVal(gathered.AsValueMap())
	default:
		return gathered
	}
}

// written is as Draft.Arguments describes.
func (o object) written(isSecret func(cty.Value) bool) cty.Value {
	members := map[string]cty.Value{}
	for _, p := range o.parts {
		if p.omitted {
			continue
		}
		members[p.name] = p.gather(func(inner object) cty.Value { return inner.written(isSecret) })
		if p.secret || p.objects == nil && isSecret(p.value) {
			members[p.name] = conceal(members[p.name])
		}
	}
	return cty.ObjectVal(members)
}

// gather puts what each of the part's objects gives into a tuple or, with keys, an object.
func (p *part) gather(each func(object) cty.Value) cty.Value {
	values, byKey := make([]cty.Value, len(p.objects)), map[string]cty.Value{}
	for i, o := range p.objects {
		if values[i] = each(o); p.keys != nil {
			byKey[p.keys[i]] = values[i]
		}
	}
	switch {
	case p.value.IsNull():
		return cty.UnknownVal(p.value.Type())
	case p.objects == nil:
		return p.value
	case p.single:
		return values[0]
	case p.keys != nil:
		return cty.ObjectVal(byKey)
	default:
		return cty.TupleVal(values)
	}
}
