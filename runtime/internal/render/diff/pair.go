package diff

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// pair is the old and the new value of one thing. A side on which it does not exist is cty.NilVal.
type pair struct {
	before, after cty.Value
	// forced holds the paths, from here, that force a replacement.
	forced []cty.Path
}

// here is the forced paths of a value that itself forces a replacement.
var here = []cty.Path{{}}

func present(v cty.Value) bool { return v != cty.NilVal }

// solid reports whether v is there to be looked into.
func solid(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

func (p pair) symbol() Symbol {
	switch {
	case !present(p.before):
		return Create
	case !present(p.after):
		return Delete
	case p.before.RawEquals(p.after):
		return Same
	default:
		return Update
	}
}

// either is the new value if there is one to look into, and otherwise the old.
func (p pair) either() cty.Value {
	if solid(p.after) || !present(p.before) {
		return p.after
	}
	return p.before
}

func (p pair) marked() bool { return p.before.IsMarked() || p.after.IsMarked() }

func (p pair) forcedHere() bool {
	return slices.ContainsFunc(p.forced, func(path cty.Path) bool { return len(path) == 0 })
}

// withoutNulls treats null as absent, as it is in an attribute.
func (p pair) withoutNulls() pair {
	if p.before.IsNull() {
		p.before = cty.NilVal
	}
	if p.after.IsNull() {
		p.after = cty.NilVal
	}
	return p
}

// member steps into an attribute or a map key of both sides, which are not marked.
func (p pair) member(name string) pair {
	return pair{memberOf(p.before, name), memberOf(p.after, name), p.forcedBelow(cty.StringVal(name))}
}

func memberOf(v cty.Value, name string) cty.Value {
	switch {
	case !solid(v):
	case v.Type().IsObjectType():
		if v.Type().HasAttribute(name) {
			return v.GetAttr(name)
		}
	case v.HasIndex(cty.StringVal(name)).True():
		return v.Index(cty.StringVal(name))
	}
	return cty.NilVal
}

// forcedBelow takes attribute names and map keys for each other, as providers do.
func (p pair) forcedBelow(key cty.Value) []cty.Path {
	var below []cty.Path
	for _, path := range p.forced {
		if len(path) == 0 {
			continue
		}
		name, isName := path[0].(cty.GetAttrStep)
		index, isIndex := path[0].(cty.IndexStep)
		if (isName && key.RawEquals(cty.StringVal(name.Name))) || (isIndex && key.RawEquals(index.Key)) {
			below = append(below, path[1:])
		}
	}
	return below
}

// names lists the attributes or keys of both sides.
func (p pair) names() []string {
	var names []string
	for _, side := range []cty.Value{p.before, p.after} {
		switch {
		case !solid(side):
		case side.Type().IsObjectType():
			names = slices.AppendSeq(names, maps.Keys(side.Type().AttributeTypes()))
		default:
			for key := range side.Elements() {
				names = append(names, key.AsString())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// shape is how a value is laid out. Values of one shape can be compared part by part.
type shape uint8

const (
	scalarShape shape = iota
	keyedShape
	sequenceShape
)

func shapeOf(v cty.Value) shape {
	switch t := v.Type(); {
	case !solid(v) || t.IsPrimitiveType():
		return scalarShape
	case t.IsObjectType() || t.IsMapType():
		return keyedShape
	default:
		return sequenceShape
	}
}
