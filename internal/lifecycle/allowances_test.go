//go:build acceptance

package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/corbel-iac/corbel/internal/testprovider"
)

// Each allowance here is listed in docs/differences.md.

// departure names what keeps OpenTofu from judging the step, if the step does have what it takes.
func (v *verdict) departure() string {
	said := func(text string) bool { return v.theirs.err != nil && strings.Contains(v.theirs.err.Error(), text) }
	switch {
	// A cycle without a delete would be one in the export.
	case said("Cycle:") && said("(destroy"):
		return "a cycle among deletes"
	case said("Moved resource instances excluded by targeting") && v.run.target != "":
		return "a move outside the target"
	case said("no change found") && v.design.hasEmptyTrigger():
		return "a trigger without instances"
	case v.run.mode == destroy && v.design.forgets != nil:
		return "a forget in a destroy"
	case slices.ContainsFunc(stepsOf(v.ours.plan, v.prior), v.leavesDeposed):
		return "a deposed object beside the target"
	case slices.ContainsFunc(v.design.items, v.readsLate):
		return "a data source that waits for more"
	default:
		return ""
	}
}

// readsLate reports whether only OpenTofu postpones a read, for a change further up than what it links to in another module.
func (v *verdict) readsLate(it *item) bool {
	read := action("read", v.design.address(it), "", "read_because_dependency_pending")
	if v.ours.plan == nil || !slices.Contains(v.theirs.actions, read) ||
		slices.ContainsFunc(v.ours.plan.ResourceChanges, func(c *tfjson.ResourceChange) bool { return c.Address == v.design.address(it) }) {
		return false
	}
	return slices.ContainsFunc(v.design.liveLinks(it), func(l link) bool {
		upstream := v.design.dependencies()[v.design.address(l.to)]
		return l.to.module != it.module && slices.ContainsFunc(v.ours.plan.ResourceChanges, func(c *tfjson.ResourceChange) bool {
			return !c.Change.Actions.NoOp() && slices.Contains(upstream, instanceKey.ReplaceAllString(c.Address, ""))
		})
	})
}

func (d *design) hasEmptyTrigger() bool {
	return slices.ContainsFunc(d.items, func(it *item) bool {
		return slices.ContainsFunc(d.liveLinks(it), func(l link) bool { return l.via == trigger && len(l.to.instanceNames()) == 0 })
	})
}

// theirViolations leaves out that OpenTofu configures providers with unknown values, and the
// rules that it overlooks. excused tells that it broke one of those, or that the rules allow no single order.
func (v *verdict) theirViolations() (broken []string, excused bool) {
	steps := stepsOf(v.ours.plan, v.prior)
	rules, contradictory := rulesFor(steps, v.design.dependencies())
	calls := slices.DeleteFunc(slices.Clone(v.theirs.calls), func(call testprovider.Call) bool { return call.Op == testprovider.Configure })
	all := violations(steps, rules, calls)
	broken = violations(steps, slices.DeleteFunc(rules, func(r rule) bool { return r.overlooked }), calls)
	return broken, contradictory || len(all) > len(broken)
}

// leavesDeposed reports whether OpenTofu never tried to delete the old object of a resource that the target only pulls in.
func (v *verdict) leavesDeposed(s *step) bool {
	_, old := v.theirs.state.find(s.subject)
	return v.run.mode == normal && v.run.target != "" && s.resource != v.run.target && s.op == testprovider.Delete &&
		old != nil && old.Deposed != "" && !v.theirs.failed(testprovider.Delete, s.subject)
}

func isObject(line string, id any) bool { return strings.Contains(line, fmt.Sprintf(`"ID":%q`, id)) }

// destroysRewired reports whether the step destroys objects whose dependencies the program
// has changed since. OpenTofu may then order them by the program, and Corbel keeps to the state.
func (v *verdict) destroysRewired() bool {
	configured := v.design.dependencies()
	return v.run.mode == destroy && slices.ContainsFunc(v.prior.Resources, func(r *storedResource) bool {
		now, declared := configured[r.address()]
		return r.Mode == "managed" && slices.ContainsFunc(r.Instances, func(o *storedObject) bool { return !declared || !slices.Equal(now, o.Dependencies) })
	})
}

// settlesOutputs reports whether the step is one after which outputs and data sources must be up to date.
func (v *verdict) settlesOutputs() bool {
	return v.ours.err == nil && v.run.target == "" && v.run.mode != refreshOnly
}

// makeAllowances evens out the states where they differ on purpose.
func (v *verdict) makeAllowances() {
	if !v.settlesOutputs() {
		for _, state := range []*stateFile{v.ours.state, v.theirs.state} {
			state.Outputs = nil
			state.Resources = slices.DeleteFunc(state.Resources, func(r *storedResource) bool { return r.Mode == "data" })
		}
	}
	// OpenTofu's forget waits for other steps, and so is skipped when they fail.
	if v.theirs.err != nil && v.theirs.actions != nil {
		v.theirs.state.Resources = slices.DeleteFunc(v.theirs.state.Resources, func(r *storedResource) bool {
			return slices.Contains(v.design.forgets, r.address()) && v.run.target == ""
		})
	}
	for _, resource := range v.ours.state.Resources {
		for _, ours := range resource.Instances {
			id, _ := ours.Attributes["id"].(string)
			_, theirs := v.theirs.state.find(id)
			if theirs == nil || resource.Mode == "data" {
				continue
			}
			v.allowFor(resource.address(), ours, theirs)
		}
	}
}

// allowFor gives OpenTofu's record what Corbel's is meant to have instead. That comes from
// the program or the prior state, so that a wrong value of Corbel's still shows.
func (v *verdict) allowFor(address string, ours, theirs *storedObject) {
	id, _ := ours.Attributes["id"].(string)
	_, prior := v.prior.find(id)
	if prior == nil {
		prior = &storedObject{}
	}
	// OpenTofu stores an inherited flag only if the object that it comes from changes too, and an imported object's only later.
	imported := slices.ContainsFunc(v.design.imports, func(it *item) bool { return it.createFirst && v.design.address(it) == address })
	if ours.CreateFirst && (imported && v.ours.err != nil || v.design.inheritsCreateFirst(address)) {
		theirs.CreateFirst = true
	}
	stored := v.followMoves(prior.Dependencies)
	switch {
	// OpenTofu's destroy takes both from the program first.
	case v.run.mode == destroy:
		theirs.Dependencies, theirs.CreateFirst = stored, prior.CreateFirst
	// After an update that turns out to change nothing, OpenTofu keeps the old dependencies too.
	case v.settlesOutputs() && v.updatesNothing(id):
		theirs.Dependencies = v.design.dependencies()[address]
	// Short of a whole apply, Corbel may keep dependencies of the state and add those of the program.
	case !v.settlesOutputs():
		allowed := slices.Concat(stored, v.design.dependencies()[address], theirs.Dependencies)
		needed := v.theirs.state.onlyPresent(theirs.Dependencies)
		if v.updatesNothing(id) {
			needed = v.design.dependencies()[address]
		}
		if len(without(needed, ours.Dependencies))+len(without(ours.Dependencies, allowed)) == 0 {
			theirs.Dependencies = ours.Dependencies
		}
	}
	// OpenTofu loses the marks and the flag of an object that it fails to delete.
	if v.theirs.failed(testprovider.Delete, id) {
		theirs.CreateFirst = theirs.CreateFirst || ours.CreateFirst && (prior.CreateFirst || ours.Deposed != "")
		if len(without(spellEach(theirs.Sensitive), spellEach(ours.Sensitive))) == 0 {
			theirs.Sensitive = ours.Sensitive
		}
	}
}

func (v *verdict) updatesNothing(id string) bool {
	return slices.ContainsFunc(stepsOf(v.ours.plan, v.prior), func(s *step) bool { return s.op == testprovider.Update && s.subject == id }) &&
		!slices.ContainsFunc(v.theirs.calls, func(call testprovider.Call) bool { return call.Op == testprovider.Update && call.ID == id })
}

func (d *design) inheritsCreateFirst(address string) bool {
	dependencies := d.dependencies()
	return slices.ContainsFunc(d.items, func(it *item) bool {
		return it.createFirst && !it.data && slices.Contains(dependencies[d.address(it)], address)
	})
}

// followMoves renames dependencies as the step's moves do.
func (v *verdict) followMoves(addresses []string) []string {
	addresses = slices.Clone(addresses)
	for _, move := range v.design.moves {
		from, to := instanceKey.ReplaceAllString(move[0], ""), instanceKey.ReplaceAllString(move[1], "")
		for i, address := range addresses {
			rest, moved := strings.CutPrefix(address, from)
			if moved && (rest == "" || rest[0] == '.') && len(v.prior.onlyPresent(addresses[i:i+1])) > 0 {
				addresses[i] = to + rest
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(addresses)))
}

// tracked spells the stored objects that exist, with their addresses.
func (o *outcome) tracked() (lines []string) {
	for _, resource := range o.state.Resources {
		for _, object := range resource.Instances {
			exists := slices.ContainsFunc(o.world, func(line string) bool { return isObject(line, object.Attributes["id"]) })
			if resource.Mode == "managed" && exists {
				lines = append(lines, fmt.Sprintf("%s[%s] (%s)", resource.address(), compact(object.Key), object.label()))
			}
		}
	}
	return lines
}

func (s *stateFile) onlyPresent(addresses []string) []string {
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool {
		return !slices.ContainsFunc(s.Resources, func(r *storedResource) bool { return r.address() == address })
	})
}

func (o *outcome) failed(op testprovider.Op, id string) bool {
	return slices.ContainsFunc(o.calls, func(call testprovider.Call) bool { return call.Failed && call.Op == op && call.ID == id })
}
