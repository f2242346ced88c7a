package gen

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// shape is the fields of a struct. Within one resource, equal shapes are the same pointer.
type shape struct {
	id     int
	fields []field
	// paths counts the nested structs below this one, as if none were shared.
	paths int
	// trailer declares further fields, which synth does not take for values.
	trailer string
}

type field struct {
	name, wire string
	goType
	flags       []string
	deprecated  bool
	description string
	// note takes the place of the words for the first flag.
	note string
}

// goType is spelled before + the name of nested + after. Only structs have nested.
type goType struct {
	before, after string
	nested        *shape
}

func (t goType) within(collection string) goType {
	return goType{"infra." + collection + "[" + t.before, t.after + "]", t.nested}
}

func pointerTo(s *shape) goType { return goType{before: "*", nested: s} }

// shapes finds the shapes of one resource.
type shapes struct {
	byKey map[string]*shape
	err   error
}

func shapeOf(block *schema.Block) (*shape, error) {
	s := shapes{byKey: map[string]*shape{}}
	return s.block(block, false), s.err
}

// intern names the fields and returns the one shape that has them.
// Descriptions do not count, so that leaving them out changes no type.
func (s *shapes) intern(byWire map[string]field) *shape {
	wires := slices.Sorted(maps.Keys(byWire))
	made := &shape{id: len(s.byKey)}
	var key []byte
	for _, wire := range wires {
		f := byWire[wire]
		key = fmt.Appendln(key, strconv.Quote(wire), f.before, f.flags, f.deprecated, strconv.Quote(f.note))
		if f.nested != nil {
			key = fmt.Appendln(key, f.nested.id)
			made.paths += 1 + f.nested.paths
		}
	}
	if known, ok := s.byKey[string(key)]; ok {
		return known
	}
	names := namespace{}
	for _, wire := range plainFirst(wires) {
		if !fitsTag(wire) {
			s.err = fmt.Errorf("%q is not a valid name for an attribute or a block; report it to the provider's authors", wire)
		}
		f := byWire[wire]
		f.wire, f.name = wire, names.claim(exported(words(wire)))
		made.fields = append(made.fields, f)
	}
	slices.SortFunc(made.fields, func(a, b field) int { return strings.Compare(a.wire, b.wire) })
	s.byKey[string(key)] = made
	return made
}

func fitsTag(wire string) bool { return wire != "" && !strings.Contains(wire, ",") }

// block makes the shape of a block, or of a nested attribute's objects. Nothing
// within an attribute that is only computed can be set, whatever its own flags say.
func (s *shapes) block(b *schema.Block, readOnly bool) *shape {
	fields := make(map[string]field, len(b.Attributes)+len(b.Blocks))
	for _, wire := range slices.Sorted(maps.Keys(b.Attributes)) {
		fields[wire] = s.attribute(b.Attributes[wire], readOnly)
	}
	for _, wire := range slices.Sorted(maps.Keys(b.Blocks)) {
		fields[wire] = s.nestedBlock(b.Blocks[wire])
	}
	return s.intern(fields)
}

func (s *shapes) attribute(a *schema.Attribute, readOnly bool) field {
	readOnly = readOnly || a.Computed && !a.Optional && !a.Required
	f := field{deprecated: a.Deprecated, description: a.Description}
	f.flag("required", a.Required && !readOnly)
	f.flag("optional", !a.Required && !readOnly)
	f.flag("computed", a.Computed || readOnly)
	f.flag("sensitive", a.Sensitive)
	f.flag("writeonly", a.WriteOnly)
	if a.Nested == nil {
		f.setType(s, a.Type, readOnly)
		return f
	}
	f.goType = nest(s.block(a.Nested.Block, readOnly), a.Nested.Nesting)
	f.flag("set", a.Nested.Nesting == schema.Set)
	return f
}

func (s *shapes) nestedBlock(b *schema.NestedBlock) field {
	f := field{flags: []string{"block"}, deprecated: b.Block.Deprecated, description: b.Block.Description}
	inner := s.block(b.Block, false)
	several := b.Nesting == schema.List || b.Nesting == schema.Set
	f.goType = nest(inner, b.Nesting)
	if several && b.MaxItems == 1 {
		f.goType = pointerTo(inner)
		f.flag("list", b.Nesting == schema.List)
	}
	f.flag("set", b.Nesting == schema.Set)
	f.flag("group", b.Nesting == schema.Group)
	f.flag("min="+strconv.Itoa(b.MinItems), b.MinItems > 0)
	f.flag("max="+strconv.Itoa(b.MaxItems), several && b.MaxItems > 1)
	return f
}

func nest(inner *shape, nesting schema.Nesting) goType {
	switch nesting {
	case schema.List, schema.Set:
		return goType{nested: inner}.within("List")
	case schema.Map:
		return goType{nested: inner}.within("Map")
	default:
		return pointerTo(inner)
	}
}

func (f *field) flag(name string, set bool) {
	if set {
		f.flags = append(f.flags, name)
	}
}

func (f *field) setType(s *shapes, t cty.Type, readOnly bool) {
	f.goType = s.valueType(t, readOnly)
	if t.IsObjectType() && f.nested != nil {
		f.goType = pointerTo(f.nested)
	}
	f.flag("set", t.IsSetType())
}

func (s *shapes) valueType(t cty.Type, readOnly bool) goType {
	switch {
	case t == cty.String:
		return goType{before: "infra.String"}
	case t == cty.Number:
		return goType{before: "infra.Number"}
	case t == cty.Bool:
		return goType{before: "infra.Bool"}
	case t.IsListType() || t.IsSetType():
		return s.valueType(t.ElementType(), readOnly).within("List")
	case t.IsMapType():
		return s.valueType(t.ElementType(), readOnly).within("Map")
	case t.IsObjectType():
		return s.objectType(t.AttributeTypes(), readOnly)
	default:
		return goType{before: "infra.Any"}
	}
}

// objectType falls back on Any for an object with a key that no tag can hold.
func (s *shapes) objectType(members map[string]cty.Type, readOnly bool) goType {
	fields := make(map[string]field, len(members))
	for _, wire := range slices.Sorted(maps.Keys(members)) {
		if !fitsTag(wire) {
			return goType{before: "infra.Any"}
		}
		var f field
		f.flag("optional", !readOnly)
		f.flag("computed", readOnly)
		f.setType(s, members[wire], readOnly)
		fields[wire] = f
	}
	return goType{nested: s.intern(fields)}
}
