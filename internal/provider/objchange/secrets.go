package objchange

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

func isWriteOnly(attribute *schema.Attribute) bool { return attribute.WriteOnly }

// SensitivePaths lists, in a stable order, the parts of v that the schema calls
// sensitive, null ones too. A set that holds any is sensitive as a whole.
func SensitivePaths(b *schema.Block, v cty.Value) []cty.Path {
	if !b.HoldsSensitive() {
		return nil
	}
	return sortPaths(pathsWhere(b, v, nil, func(attribute *schema.Attribute, _ cty.Value) bool { return attribute.Sensitive }))
}

// pathsWhere lists the outermost attributes that match, or the sets that hold them.
func pathsWhere(b *schema.Block, v cty.Value, path cty.Path, match func(*schema.Attribute, cty.Value) bool) []cty.Path {
	if v.IsNull() {
		return nil
	}
	var paths []cty.Path
	for name, attribute := range b.Attributes {
		if match(attribute, v.GetAttr(name)) {
			paths = append(paths, path.GetAttr(name))
		}
	}
	for name, nested := range nestings(b) {
		value := v.GetAttr(name)
		if attribute := b.Attributes[name]; attribute != nil && match(attribute, value) {
			continue
		}
		for key, object := range objects(nested, value) {
			inner := pathsWhere(nested.Block, object, into(path.GetAttr(name), value, key), match)
			if nested.Nesting == schema.Set && len(inner) > 0 {
				paths = append(paths, path.GetAttr(name))
				break
			}
			paths = append(paths, inner...)
		}
	}
	return paths
}

func sortPaths(paths []cty.Path) []cty.Path {
	set, sorted := setOf(paths), paths[:0]
	for _, text := range slices.Sorted(maps.Keys(set)) {
		sorted = append(sorted, set[text]...)
	}
	return sorted
}

// pathSet holds paths by their text. The one in cty gives all the elements of a map one hash.
type pathSet map[string][]cty.Path

func setOf(paths []cty.Path) pathSet {
	set := make(pathSet, len(paths))
	for _, path := range paths {
		text := FormatPath(path)
		set[text] = append(set[text], path)
	}
	return set
}

func (s pathSet) has(path cty.Path) bool {
	return slices.ContainsFunc(s[FormatPath(path)], path.Equals)
}

func (s pathSet) lacks(path cty.Path) bool { return !s.has(path) }

// Mark marks v sensitive at those of the paths that it has.
func Mark(v cty.Value, paths []cty.Path) cty.Value { return MarkAs(marks.Sensitive, v, paths) }

// MarkAs is Mark for any mark.
func MarkAs(mark marks.Mark, v cty.Value, paths []cty.Path) cty.Value {
	if len(paths) == 0 {
		return v
	}
	// A few paths are quicker to compare than one is to spell.
	const few = 8
	wanted := func(path cty.Path) bool { return slices.ContainsFunc(paths, path.Equals) }
	if len(paths) > few {
		wanted = setOf(paths).has
	}
	v, _ = cty.Transform(v, func(path cty.Path, part cty.Value) (cty.Value, error) {
		if wanted(path) {
			return part.Mark(mark), nil
		}
		return part, nil
	})
	return v
}

// Paths lists, for each mark, the parts of a value that have it, in a stable order.
type Paths map[marks.Mark][]cty.Path

// Split takes all marks off v.
func Split(v cty.Value) (cty.Value, Paths) {
	if !marks.Within(v) {
		return v, nil
	}
	bare, marked := v.UnmarkDeepWithPaths()
	paths := Paths{}
	for _, part := range marked {
		for mark := range part.Marks {
			paths[mark.(marks.Mark)] = append(paths[mark.(marks.Mark)], part.Path)
		}
	}
	for mark := range paths {
		paths[mark] = sortPaths(paths[mark])
	}
	return bare, paths
}

// Mark undoes Split.
func (p Paths) Mark(v cty.Value) cty.Value {
	for mark, paths := range p {
		v = MarkAs(mark, v, paths)
	}
	return v
}

// Unmark returns v without marks and, in a stable order, the paths that were sensitive.
func Unmark(v cty.Value) (cty.Value, []cty.Path) {
	bare, paths := Split(v)
	return bare, paths[marks.Sensitive]
}

// SamePaths reports whether two lists hold the same paths, order and repeats aside.
func SamePaths(a, b []cty.Path) bool {
	return slices.EqualFunc(a, b, cty.Path.Equals) || !slices.ContainsFunc(a, setOf(b).lacks) && !slices.ContainsFunc(b, setOf(a).lacks)
}

// NullWriteOnly returns v without the values that must never be stored.
func NullWriteOnly(b *schema.Block, v cty.Value) cty.Value {
	if !b.HoldsWriteOnly() {
		return v
	}
	return nullWhere(b, v, isWriteOnly)
}

// CheckWriteOnly reports the write-only attributes for which a provider returned a value.
func CheckWriteOnly(b *schema.Block, v cty.Value) diag.List {
	if !v.IsKnown() || !b.HoldsWriteOnly() {
		return nil
	}
	var found problems
	for _, path := range pathsWhere(b, v, nil, func(attribute *schema.Attribute, value cty.Value) bool {
		return attribute.WriteOnly && !value.IsNull()
	}) {
		found.add(path, "returned a value for a write-only attribute")
	}
	return found.list()
}
