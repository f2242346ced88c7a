package bindings

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Shape is the fields of a struct. Within one resource, equal shapes are the same pointer.
type Shape struct {
	id     int
	Fields []Field
	// paths counts the nested structs below this one, as if none were shared.
	paths int
	// Trailer declares further fields, which synth does not take for values.
	Trailer string
}

// Field is one member of a struct.
type Field struct {
	Name, Wire string
	GoType
	Flags       []string
	Deprecated  bool
	Description string
	// Note takes the place of the words for the first flag.
	Note string
}

// GoType is spelled Before + the name of Nested + After. Only structs have Nested.
type GoType struct {
	Before, After string
	Nested        *Shape
}

// Within is the type of a List or a Map of t.
func (t GoType) Within(collection string) GoType {
	return GoType{"infra." + collection + "[" + t.Before, t.After + "]", t.Nested}
}

// PointerTo is the type of a field that holds one struct.
func PointerTo(s *Shape) GoType { return GoType{Before: "*", Nested: s} }

// Shapes finds the shapes of one resource.
type Shapes struct {
	byKey map[string]*Shape
	// Err is set by a name that no tag can hold.
	Err error
}

// ShapeOf is that of a resource, a data source or a provider.
func ShapeOf(block *schema.Block) (*Shape, error) {
	var s Shapes
	return s.block(block, false), s.Err
}

// Intern names the fields and returns the one shape that has them.
// Descriptions do not count, so that leaving them out changes no type.
func (s *Shapes) Intern(byWire map[string]Field) *Shape {
	wires := slices.Sorted(maps.Keys(byWire))
	made := &Shape{id: len(s.byKey)}
	var key []byte
	for _, wire := range wires {
		f := byWire[wire]
		key = fmt.Appendln(key, strconv.Quote(wire), f.Before, f.Flags, f.Deprecated, strconv.Quote(f.Note))
		if f.Nested != nil {
			key = fmt.Appendln(key, f.Nested.id)
			made.paths += 1 + f.Nested.paths
		}
	}
	if known, ok := s.byKey[string(key)]; ok {
		return known
	}
	names := Namespace{}
	for _, wire := range PlainFirst(wires) {
		if !FitsTag(wire) {
			s.Err = fmt.Errorf("%q is not a valid name for an attribute or a block; report it to the provider's authors", wire)
		}
		f := byWire[wire]
		f.Wire, f.Name = wire, names.Claim(Exported(Words(wire)))
		made.Fields = append(made.Fields, f)
	}
	slices.SortFunc(made.Fields, func(a, b Field) int { return strings.Compare(a.Wire, b.Wire) })
	if s.byKey == nil {
		s.byKey = map[string]*Shape{}
	}
	s.byKey[string(key)] = made
	return made
}

// FitsTag reports whether a struct tag can hold a name.
func FitsTag(wire string) bool { return wire != "" && !strings.Contains(wire, ",") }

// block makes the shape of a block, or of a nested attribute's objects. Nothing
// Within an attribute that is only computed can be set, whatever its own flags say.
func (s *Shapes) block(b *schema.Block, readOnly bool) *Shape {
	fields := make(map[string]Field, len(b.Attributes)+len(b.Blocks))
	for _, wire := range slices.Sorted(maps.Keys(b.Attributes)) {
		fields[wire] = s.attribute(b.Attributes[wire], readOnly)
	}
	for _, wire := range slices.Sorted(maps.Keys(b.Blocks)) {
		fields[wire] = s.nestedBlock(b.Blocks[wire])
	}
	return s.Intern(fields)
}

func (s *Shapes) attribute(a *schema.Attribute, readOnly bool) Field {
	readOnly = readOnly || a.Computed && !a.Optional && !a.Required
	f := Field{Deprecated: a.Deprecated, Description: a.Description}
	f.Flag("required", a.Required && !readOnly)
	f.Flag("optional", !a.Required && !readOnly)
	f.Flag("computed", a.Computed || readOnly)
	f.Flag("sensitive", a.Sensitive)
	f.Flag("writeonly", a.WriteOnly)
	if a.Nested == nil {
		f.setType(s, a.Type, readOnly)
		return f
	}
	f.GoType = nest(s.block(a.Nested.Block, readOnly), a.Nested.Nesting)
	f.Flag("set", a.Nested.Nesting == schema.Set)
	return f
}

func (s *Shapes) nestedBlock(b *schema.NestedBlock) Field {
	f := Field{Flags: []string{"block"}, Deprecated: b.Block.Deprecated, Description: b.Block.Description}
	inner := s.block(b.Block, false)
	several := b.Nesting == schema.List || b.Nesting == schema.Set
	f.GoType = nest(inner, b.Nesting)
	if several && b.MaxItems == 1 {
		f.GoType = PointerTo(inner)
		f.Flag("list", b.Nesting == schema.List)
	}
	f.Flag("set", b.Nesting == schema.Set)
	f.Flag("group", b.Nesting == schema.Group)
	f.Flag("min="+strconv.Itoa(b.MinItems), b.MinItems > 0)
	f.Flag("max="+strconv.Itoa(b.MaxItems), several && b.MaxItems > 1)
	return f
}

func nest(inner *Shape, nesting schema.Nesting) GoType {
	switch nesting {
	case schema.List, schema.Set:
		return GoType{Nested: inner}.Within("List")
	case schema.Map:
		return GoType{Nested: inner}.Within("Map")
	default:
		return PointerTo(inner)
	}
}

// Flag adds one, if set is true.
func (f *Field) Flag(name string, set bool) {
	if set {
		f.Flags = append(f.Flags, name)
	}
}

func (f *Field) setType(s *Shapes, t cty.Type, readOnly bool) {
	f.GoType = s.ValueType(t, readOnly)
	if t.IsObjectType() && f.Nested != nil {
		f.GoType = PointerTo(f.Nested)
	}
	f.Flag("set", t.IsSetType())
}

// ValueType is the Go type of an attribute's value.
func (s *Shapes) ValueType(t cty.Type, readOnly bool) GoType {
	switch {
	case t == cty.String:
		return GoType{Before: "infra.String"}
	case t == cty.Number:
		return GoType{Before: "infra.Number"}
	case t == cty.Bool:
		return GoType{Before: "infra.Bool"}
	case t.IsListType() || t.IsSetType():
		return s.ValueType(t.ElementType(), readOnly).Within("List")
	case t.IsMapType():
		return s.ValueType(t.ElementType(), readOnly).Within("Map")
	case t.IsObjectType():
		return s.objectType(t.AttributeTypes(), readOnly)
	default:
		return GoType{Before: "infra.Any"}
	}
}

// objectType falls back on Any for an object with a key that no tag can hold.
func (s *Shapes) objectType(members map[string]cty.Type, readOnly bool) GoType {
	fields := make(map[string]Field, len(members))
	for _, wire := range slices.Sorted(maps.Keys(members)) {
		if !FitsTag(wire) {
			return GoType{Before: "infra.Any"}
		}
		var f Field
		f.Flag("optional", !readOnly)
		f.Flag("computed", readOnly)
		f.setType(s, members[wire], readOnly)
		fields[wire] = f
	}
	return GoType{Nested: s.Intern(fields)}
}
