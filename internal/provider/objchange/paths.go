package objchange

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// FormatPath spells a path as HCL does, such as ingress[0].tags["Name"].
// A step into a set is spelled [*], since its key is the element itself.
func FormatPath(path cty.Path) string {
	var text strings.Builder
	for _, step := range path {
		key := stepKey(step)
		_, isAttribute := step.(cty.GetAttrStep)
		switch {
		case isAttribute:
			text.WriteString("." + key.AsString())
		case key.IsMarked() || !present(key):
			text.WriteString("[*]")
		case key.Type() == cty.String:
			text.WriteString(addrs.StringKey(key.AsString()).String())
		case key.Type() == cty.Number:
			text.WriteString("[" + key.AsBigFloat().Text('f', -1) + "]")
		default:
			text.WriteString("[*]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

func stepKey(step cty.PathStep) cty.Value {
	if attribute, ok := step.(cty.GetAttrStep); ok {
		return cty.StringVal(attribute.Name)
	}
	return step.(cty.IndexStep).Key
}

// into extends the path of a nested value to its object with the key.
func into(path cty.Path, container, key cty.Value) cty.Path {
	switch {
	case key == cty.NilVal:
		return path
	case container.Type().IsObjectType():
		return path.GetAttr(key.AsString())
	default:
		return path.Index(key)
	}
}

// child takes one step into v. Names and keys serve for both maps and objects.
func child(v, key cty.Value) (cty.Value, bool) {
	switch t := v.Type(); {
	case !v.IsKnown():
		return cty.DynamicVal, true
	case v.IsNull():
	case t.IsObjectType():
		if key.Type() == cty.String && t.HasAttribute(key.AsString()) {
			return v.GetAttr(key.AsString()), true
		}
	case t.IsMapType() || t.IsListType() || t.IsTupleType():
		if v.HasIndex(key).RawEquals(cty.True) {
			return v.Index(key), true
		}
	case t.IsSetType():
		if v.HasElement(key).RawEquals(cty.True) {
			return key, true
		}
	}
	return cty.NullVal(cty.DynamicPseudoType), false
}

// At returns the part of v that the path leads to. Where there is none, it returns null and false.
func At(v cty.Value, path cty.Path) (cty.Value, bool) {
	found := true
	for _, step := range path {
		if v, found = child(v, stepKey(step)); !found {
			break
		}
	}
	return v, found
}

// RequiresReplace keeps those of a provider's candidate paths that do force a
// replacement: the ones whose value changes, and the write-only ones.
func RequiresReplace(b *schema.Block, prior, planned cty.Value, candidates []cty.Path) ([]cty.Path, diag.List) {
	if prior.IsNull() {
		return nil, nil
	}
	var kept []cty.Path
	var found problems
	for _, path := range candidates {
		before, inPrior := At(prior, path)
		after, inPlan := At(planned, path)
		switch {
		case !inPrior && !inPlan:
			found.add(path, "asked for a replacement because of an attribute that does not exist")
		case slices.ContainsFunc(kept, path.Equals):
		case !Equal(before, after) || IsWriteOnlyPath(b, path):
			kept = append(kept, path)
		}
	}
	return kept, found.list()
}

// IsWriteOnlyPath reports whether a path leads to or into a write-only attribute.
func IsWriteOnlyPath(b *schema.Block, path cty.Path) bool {
	for _, step := range path {
		name, ok := step.(cty.GetAttrStep)
		if !ok {
			continue
		}
		nested := b.Blocks[name.Name]
		if attribute := b.Attributes[name.Name]; attribute != nil {
			if attribute.WriteOnly {
				return true
			}
			nested = attribute.Nested
		}
		if nested == nil {
			return false
		}
		b = nested.Block
	}
	return false
}
