package objchange

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// ProposedNew is the state that the engine suggests to a provider: the
// configuration, with the prior's values in the computed attributes that it leaves null.
func ProposedNew(b *schema.Block, prior, config cty.Value) cty.Value {
	if prior.IsNull() || !present(config) {
		return config
	}
	members := make(map[string]cty.Value, len(b.Attributes)+len(b.Blocks))
	for name, attribute := range b.Attributes {
		before, written := prior.GetAttr(name), config.GetAttr(name)
		switch {
		case keepsPrior(attribute, before, written):
			members[name] = before
		case attribute.Nested != nil:
			members[name] = proposeNested(attribute.Nested, before, written)
		default:
			members[name] = written
		}
	}
	for name, nested := range b.Blocks {
		members[name] = proposeNested(nested, prior.GetAttr(name), config.GetAttr(name))
	}
	return cty.ObjectVal(members)
}

// PlannedData is the value of a data source whose read has to wait for apply:
// its configuration, with the computed attributes that it leaves null unknown.
func PlannedData(b *schema.Block, config cty.Value) cty.Value {
	return mapAttributes(b, config, func(attribute *schema.Attribute, value cty.Value) cty.Value {
		if attribute.Computed && value.IsNull() {
			return cty.UnknownVal(attribute.ValueType())
		}
		return value
	})
}

func isComputed(attribute *schema.Attribute) bool { return attribute.Computed }

// keepsPrior tells whether an attribute is the provider's to fill. A nested one
// is not if it holds what only a configuration can set: the user removed it.
func keepsPrior(attribute *schema.Attribute, prior, config cty.Value) bool {
	if !attribute.Computed || !config.IsNull() {
		return false
	}
	return !attribute.Optional || attribute.Nested == nil || !holdsWritten(attribute.Nested, prior)
}

func holdsWritten(n *schema.NestedBlock, v cty.Value) bool {
	for _, object := range objects(n, v) {
		for name, attribute := range n.Block.Attributes {
			value := member(object, name, attribute.ValueType())
			if !value.IsNull() && (!attribute.Computed || attribute.Nested != nil && holdsWritten(attribute.Nested, value)) {
				return true
			}
		}
	}
	return false
}

func proposeNested(n *schema.NestedBlock, prior, config cty.Value) cty.Value {
	if !present(prior) || !present(config) || !holds(n.Block, isComputed) {
		return config
	}
	if n.Nesting == schema.Set {
		return proposeSet(n, prior, config)
	}
	return mapObjects(n, config, func(key, object cty.Value) cty.Value {
		return ProposedNew(n.Block, counterpart(n, prior, key), object)
	})
}

// proposeSet pairs each written element with the first unused prior one that could have come from it.
func proposeSet(n *schema.NestedBlock, prior, config cty.Value) cty.Value {
	fingerprint := fingerprinter(n.Block)
	unused := map[int][]cty.Value{}
	for _, object := range objects(n, prior) {
		key := fingerprint(object)
		unused[key] = append(unused[key], object)
	}
	return mapObjects(n, config, func(_, written cty.Value) cty.Value {
		key := fingerprint(written)
		for i, candidate := range unused[key] {
			if cameFrom(n.Block, candidate, written) {
				unused[key] = slices.Delete(unused[key], i, i+1)
				return ProposedNew(n.Block, candidate, written)
			}
		}
		return written
	})
}

// fingerprinter hashes the attributes that must be equal in a pair, so that
// pairing a large set does not compare each element with every other.
func fingerprinter(b *schema.Block) func(cty.Value) int {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(b.Attributes)), func(name string) bool {
		return b.Attributes[name].Computed || b.Attributes[name].Nested != nil
	})
	return func(object cty.Value) int {
		values := make([]cty.Value, len(names))
		for i, name := range names {
			values[i] = member(object, name, b.Attributes[name].Type)
		}
		return cty.TupleVal(values).Hash()
	}
}

// cameFrom reports whether prior differs from config only in what the provider fills.
func cameFrom(b *schema.Block, prior, config cty.Value) bool {
	if !present(prior) || !present(config) {
		return prior.RawEquals(config)
	}
	for name, attribute := range b.Attributes {
		before, written := prior.GetAttr(name), config.GetAttr(name)
		if !before.RawEquals(written) && !keepsPrior(attribute, before, written) &&
			(attribute.Nested == nil || !nestedCameFrom(attribute.Nested, before, written)) {
			return false
		}
	}
	for name, nested := range b.Blocks {
		if !nestedCameFrom(nested, prior.GetAttr(name), config.GetAttr(name)) {
			return false
		}
	}
	return true
}

func nestedCameFrom(n *schema.NestedBlock, prior, config cty.Value) bool {
	if n.Nesting == schema.Set || !present(prior) || !present(config) {
		return prior.RawEquals(config)
	}
	for key, written := range objects(n, config) {
		if !cameFrom(n.Block, counterpart(n, prior, key), written) {
			return false
		}
	}
	return prior.LengthInt() == config.LengthInt()
}
