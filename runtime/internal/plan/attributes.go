package plan

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/objchange"
)

// Attributes names, in order, the attributes and blocks that an update or a replacement
// changes, or whose sensitivity it does. Those that force a replacement are always among them.
func (c *Change) Attributes() []string {
	if c.Action != Update && !c.Action.Replaces() {
		return nil
	}
	before, wereSecret := objchange.Unmark(c.Before)
	after, areSecret := objchange.Unmark(c.After)
	if !before.Type().IsObjectType() || !after.Type().IsObjectType() {
		return nil
	}
	var names, slight []string
	for _, name := range slices.Sorted(maps.Keys(after.Type().AttributeTypes())) {
		path := cty.GetAttrPath(name)
		old, _ := objchange.At(before, path)
		switch planned := after.GetAttr(name); {
		case c.Forces(name) || Differs(old, planned):
			names = append(names, name)
		case !objchange.Equal(old, planned) || !objchange.SamePaths(below(wereSecret, path), below(areSecret, path)):
			slight = append(slight, name)
		}
	}
	if len(names) == 0 && c.Action == Update {
		return slight
	}
	return names
}

func below(paths []cty.Path, prefix cty.Path) []cty.Path {
	return slices.DeleteFunc(slices.Clone(paths), func(path cty.Path) bool { return !path.HasPrefix(prefix) })
}

// Forces reports whether an attribute, or a part of it, cannot be changed in place.
func (c *Change) Forces(attribute string) bool {
	return slices.ContainsFunc(c.ReplacePaths, func(path cty.Path) bool { return path.HasPrefix(cty.GetAttrPath(attribute)) })
}

// Differs compares values without marks. What is unknown differs. It overlooks nulls
// that turn into empty values and back, as they do on the legacy SDK's first read.
func Differs(a, b cty.Value) bool {
	switch t := a.Type(); {
	case !a.IsKnown() || !b.IsKnown():
		return true
	case a.IsNull() || b.IsNull():
		return !Vacant(a) || !Vacant(b)
	case t.IsPrimitiveType() || t.IsSetType() || !t.Equals(b.Type()) || a.LengthInt() != b.LengthInt():
		return !objchange.Equal(a, b)
	}
	for left, right := a.ElementIterator(), b.ElementIterator(); left.Next() && right.Next(); {
		leftKey, leftValue := left.Element()
		rightKey, rightValue := right.Element()
		if !leftKey.RawEquals(rightKey) || Differs(leftValue, rightValue) {
			return true
		}
	}
	return false
}

// Vacant reports whether a known value is null or empty.
func Vacant(v cty.Value) bool {
	return v.IsNull() || v.Type().IsCollectionType() && v.LengthInt() == 0 || v.RawEquals(cty.StringVal(""))
}
