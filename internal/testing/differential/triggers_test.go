//go:build acceptance

package differential

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// firedOnlyByCorbel lists the instances that Corbel replaces for a cause which OpenTofu does not heed:
// the prior state owes the replacement, or what a trigger watches is gone.
func (v *verdict) firedOnlyByCorbel() (addresses []string) {
	if v.ours.plan == nil {
		return nil
	}
	for _, c := range v.ours.plan.ResourceChanges {
		if c.ActionReason != "replace_by_triggers" {
			continue
		}
		_, prior := v.prior.find(c.Change.Before.(map[string]any)["id"].(string))
		if prior != nil && prior.Owed != "" || v.watches(c.Address, v.ours.plan.ResourceDrift, func(change *tfjson.Change) bool { return change.Actions.Delete() }) {
			addresses = append(addresses, c.Address)
		}
	}
	return addresses
}

// firedOnMarks lists the instances that only OpenTofu replaces, for a trigger that watches an update which changes no value.
func (v *verdict) firedOnMarks() (addresses []string) {
	if v.ours.plan == nil {
		return nil
	}
	onlyMarks := func(change *tfjson.Change) bool {
		return change.Actions.Update() && compact(change.Before) == compact(change.After)
	}
	for _, line := range without(v.theirs.actions, v.actionsOf(v.ours.plan)) {
		if address := strings.Fields(line)[1]; strings.HasSuffix(line, " replace_triggered_by") && v.watches(address, v.ours.plan.ResourceChanges, onlyMarks) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// watches reports whether a trigger of an instance names the resource of a change that matches.
func (v *verdict) watches(address string, changes []*tfjson.ResourceChange, matches func(*tfjson.Change) bool) bool {
	return slices.ContainsFunc(changes, func(c *tfjson.ResourceChange) bool {
		return slices.Contains(v.design.watchedBy(address), declaration(c.Address)) && matches(c.Change)
	})
}
