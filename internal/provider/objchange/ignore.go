package objchange

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// IgnoreChanges returns config with the prior's values at the paths. A final
// map key that the prior lacks is dropped. Any other path that is missing on
// either side has no effect. For a legacy provider, apply it to the plan as well.
func IgnoreChanges(prior, config cty.Value, paths []cty.Path) cty.Value {
	if prior.IsNull() {
		return config
	}
	for _, path := range paths {
		config = ignore(prior, config, path)
	}
	return config
}

// IgnoreAll is the configuration that changes nothing: the prior without the
// attributes that only the provider sets. A legacy provider's plan is then the prior itself.
func IgnoreAll(b *schema.Block, prior, config cty.Value) cty.Value {
	if prior.IsNull() {
		return config
	}
	return nullWhere(b, prior, func(attribute *schema.Attribute) bool { return attribute.Computed && !attribute.Optional })
}

func ignore(prior, config cty.Value, path cty.Path) cty.Value {
	if len(path) == 0 {
		return prior
	}
	if !config.IsKnown() {
		return config
	}
	key := stepKey(path[0])
	if _, isKey := path[0].(cty.IndexStep); len(path) == 1 && key.Type() == cty.String &&
		(config.Type().IsMapType() || isKey && config.Type().IsObjectType()) {
		return ignoreKey(prior, config, key)
	}
	before, inPrior := child(prior, key)
	if _, inConfig := child(config, key); !inPrior || !inConfig {
		return config
	}
	return mapElements(config, func(at, element cty.Value) cty.Value {
		if at.RawEquals(key) {
			return ignore(before, element, path[1:])
		}
		return element
	})
}

func ignoreKey(prior, config, key cty.Value) cty.Value {
	before, inPrior := child(prior, key)
	if !inPrior && config.IsNull() {
		return config
	}
	members := map[string]cty.Value{}
	if !config.IsNull() && config.LengthInt() > 0 {
		members = config.AsValueMap()
	}
	if inPrior {
		members[key.AsString()] = before
	} else {
		delete(members, key.AsString())
	}
	return withMembers(config, members)
}
