package objchange

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// CheckCompatible reports where actual contradicts what was known in planned.
// It judges a final plan against the reviewed one, from which no provider is
// exempt, and an applied result against its plan, from which a reply that has
// legacy_type_system is.
func CheckCompatible(b *schema.Block, planned, actual cty.Value) diag.List {
	var found problems
	found.keptObject(b, planned, actual, nil)
	return found.list()
}

func (p *problems) keptObject(b *schema.Block, planned, actual cty.Value, path cty.Path) {
	if !present(planned) || !present(actual) {
		p.keptValue(planned, actual, path)
		return
	}
	for name := range b.Attributes {
		if before, after := planned.GetAttr(name), actual.GetAttr(name); !before.RawEquals(after) {
			p.keptValue(before, after, path.GetAttr(name))
		}
	}
	for name, nested := range b.Blocks {
		p.keptBlocks(nested, planned.GetAttr(name), actual.GetAttr(name), path.GetAttr(name))
	}
}

// keptValue names the attribute but nothing within it, where keys may be secret.
func (p *problems) keptValue(planned, actual cty.Value, path cty.Path) {
	if what := contradiction(planned, actual); what != "" {
		p.add(path, "did not keep to its plan: "+what)
	}
}

func (p *problems) keptBlocks(n *schema.NestedBlock, planned, actual cty.Value, path cty.Path) {
	switch {
	case single(n):
		p.keptObject(n.Block, planned, actual, path)
	case !present(planned) || !present(actual):
		// The legacy SDK does not tell null from empty here, even between two plans.
	case n.Nesting == schema.Set:
		if !setKept(planned, actual, func(before, after cty.Value) bool { return len(CheckCompatible(n.Block, before, after)) == 0 }) {
			p.add(path, "did not keep to its plan: the blocks changed")
		}
	case planned.LengthInt() != actual.LengthInt():
		p.add(path, "did not keep to its plan: the number of blocks changed")
	default:
		for key, object := range objects(n, planned) {
			p.keptObject(n.Block, object, counterpart(n, actual, key), into(path, planned, key))
		}
	}
}

// contradiction says how actual departs from planned, or is empty if it does not.
func contradiction(planned, actual cty.Value) string {
	switch t := planned.Type(); {
	case planned.IsNull() && actual.IsNull():
		return ""
	case t != cty.DynamicPseudoType && len(actual.Type().TestConformance(t)) > 0:
		return "the type changed"
	case !planned.IsKnown():
		if planned.Range().Includes(actual).RawEquals(cty.False) {
			return "the value is outside the range that was planned"
		}
	case !actual.IsKnown():
		return "a known value became unknown"
	case planned.IsNull():
		return "a null was given a value"
	case actual.IsNull():
		return "a value became null"
	case t.IsPrimitiveType():
		if !Equal(planned, actual) {
			return "a value changed"
		}
	case t.IsSetType():
		if !setKept(planned, actual, func(before, after cty.Value) bool { return contradiction(before, after) == "" }) {
			return "the elements of a set changed"
		}
	default:
		return elementContradiction(planned, actual)
	}
	return ""
}

func elementContradiction(planned, actual cty.Value) string {
	if planned.LengthInt() != actual.LengthInt() {
		return "the number of elements changed"
	}
	for key, before := range planned.Elements() {
		after, found := child(actual, key)
		if !found {
			return "a key vanished"
		}
		if what := contradiction(before, after); what != "" {
			return what
		}
	}
	return ""
}

// setKept reports whether each element on either side has a partner on the
// other. Unknown elements may turn out equal, so a set can shrink but not grow.
func setKept(planned, actual cty.Value, fits func(before, after cty.Value) bool) bool {
	if actual.LengthInt() > planned.LengthInt() {
		return false
	}
	plannedSet, actualSet := planned.AsValueSet(), actual.AsValueSet()
	sameType := planned.Type().Equals(actual.Type())
	befores, afters := plannedSet.Values(), actualSet.Values()
	for _, before := range befores {
		if (!sameType || !actualSet.Has(before)) && !slices.ContainsFunc(afters, func(after cty.Value) bool { return fits(before, after) }) {
			return false
		}
	}
	for _, after := range afters {
		if (!sameType || !plannedSet.Has(after)) && !slices.ContainsFunc(befores, func(before cty.Value) bool { return fits(before, after) }) {
			return false
		}
	}
	return true
}
