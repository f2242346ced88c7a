package objchange

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// problems collects the ways in which a provider broke the protocol.
type problems diag.List

func (p *problems) add(path cty.Path, what string) {
	*p = append(*p, diag.Diagnostic{Summary: what, Attribute: FormatPath(path)})
}

func (p *problems) list() diag.List {
	if len(*p) == 0 {
		return nil
	}
	return diag.List(*p).Sorted()
}

// CheckPlan reports where a plan strays from the configuration that it was
// made for. A reply that has legacy_type_system is exempt.
func CheckPlan(b *schema.Block, prior, config, planned cty.Value) diag.List {
	var found problems
	found.plannedObject(b, prior, config, planned, nil)
	return found.list()
}

// alike compares two values, but not what is known about their unknown parts.
func alike(a, b cty.Value) bool { return a.RawEquals(b) || unrefined(a).RawEquals(unrefined(b)) }

// unrefined forgets what is known about unknown values, as providers may.
func unrefined(v cty.Value) cty.Value {
	switch {
	case !v.IsKnown():
		return cty.UnknownVal(v.Type())
	case v.IsWhollyKnown():
		return v
	default:
		return mapElements(v, func(_, element cty.Value) cty.Value { return unrefined(element) })
	}
}

// plannedPresence reports whether both values are there to be compared. If only one is, that is a problem.
func (p *problems) plannedPresence(config, planned cty.Value, path cty.Path) bool {
	switch {
	case config.IsKnown() && !planned.IsKnown():
		p.add(path, "planned an unknown value where the configuration is known")
	case !config.IsKnown() && planned.IsKnown():
		p.add(path, "planned a known value where the configuration is unknown")
	case planned.IsNull() && !config.IsNull():
		p.add(path, "planned nothing where the configuration has something")
	case config.IsNull() && !planned.IsNull():
		p.add(path, "planned something where the configuration has nothing")
	}
	return present(config) && present(planned)
}

func (p *problems) plannedObject(b *schema.Block, prior, config, planned cty.Value, path cty.Path) {
	if !p.plannedPresence(config, planned, path) {
		return
	}
	for name, attribute := range b.Attributes {
		before, written, after := member(prior, name, attribute.ValueType()), config.GetAttr(name), planned.GetAttr(name)
		switch {
		case attribute.WriteOnly: // CheckWriteOnly judges these, for legacy providers too.
		case attribute.Computed && (!attribute.Optional || written.IsNull()):
		case alike(after, written):
		case after.RawEquals(before) && !before.IsNull() && !written.IsNull():
		case attribute.Nested != nil:
			p.plannedNested(attribute.Nested, before, written, after, path.GetAttr(name))
		case written.IsNull():
			p.add(path.GetAttr(name), "planned a value for an attribute that is neither set nor computed")
		default:
			p.add(path.GetAttr(name), "planned a value that is neither the configured nor the prior one")
		}
	}
	for name, nested := range b.Blocks {
		p.plannedNested(nested, member(prior, name, nested.Type()), config.GetAttr(name), planned.GetAttr(name), path.GetAttr(name))
	}
}

func (p *problems) plannedNested(n *schema.NestedBlock, prior, config, planned cty.Value, path cty.Path) {
	if !p.plannedPresence(config, planned, path) || alike(planned, config) {
		return
	}
	if n.Nesting == schema.Set {
		// Elements have no key to pair them by.
		for _, object := range objects(n, planned) {
			if !object.IsKnown() && config.IsWhollyKnown() {
				p.add(path, "planned an unknown element where the configuration is known")
			}
		}
		return
	}
	if planned.LengthInt() != config.LengthInt() {
		p.add(path, "planned another number of elements than the configuration has")
		return
	}
	for key, written := range objects(n, config) {
		p.plannedObject(n.Block, counterpart(n, prior, key), written, counterpart(n, planned, key), into(path, config, key))
	}
}
