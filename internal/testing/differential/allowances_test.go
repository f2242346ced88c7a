//go:build acceptance

package differential

import (
	"fmt"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
)

// Each allowance here is listed in docs/differences.md.

// theirViolations leaves out that OpenTofu configures providers with unknown values, and the
// rules that it overlooks. excused tells that it broke one of those, or that the rules allow no single order.
func (v *verdict) theirViolations() (broken []string, excused bool) {
	steps := stepsOf(v.ours.plan, v.prior)
	rules, contradictory := rulesFor(steps, v.design.dependencies())
	calls := slices.DeleteFunc(slices.Clone(v.theirs.calls), func(call recorder.Call) bool {
		return call.Op == recorder.Configure || call.Op == recorder.Lookup && v.run.mode == refreshOnly
	})
	all := violations(steps, rules, calls)
	broken = violations(steps, slices.DeleteFunc(rules, func(r rule) bool { return r.overlooked }), calls)
	return broken, contradictory || len(all) > len(broken) || slices.ContainsFunc(steps, v.deletesUnread)
}

// deletesUnread reports whether a step deletes an object that was not refreshed and that the program gives
// more dependencies than the state does. OpenTofu learns of those only in a refresh.
func (v *verdict) deletesUnread(s *step) bool {
	imported := s.wasAt == ""
	return s.op == recorder.Delete && (v.run.skipRefresh || imported) && len(without(v.design.dependencies()[s.resource], s.stored)) > 0
}

// forgetsGone reports whether a Forget names an object that is gone. Only OpenTofu reads it, and so finds that out.
func (v *verdict) forgetsGone(address string, id any) bool {
	return slices.Contains(v.design.forgets, instanceKey.ReplaceAllString(address, "")) && !v.run.skipRefresh && !v.ours.has(id)
}

// theirActions lists a move once, where OpenTofu repeats it for a deposed object that is gone.
func (v *verdict) theirActions() (actions []string) {
	for _, line := range v.theirs.actions {
		if !strings.HasPrefix(line, "move ") || !slices.Contains(actions, line) {
			actions = append(actions, line)
		}
	}
	return actions
}

// has reports whether an object exists after the step.
func (o *outcome) has(id any) bool {
	return slices.ContainsFunc(o.world, func(line string) bool { return strings.Contains(line, fmt.Sprintf(`"ID":%q`, id)) })
}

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
		if v.run.mode == refreshOnly {
			resource.Instances = slices.DeleteFunc(resource.Instances, func(o *storedObject) bool { return v.forgetsGone(resource.address(), o.Attributes["id"]) })
		}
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
	if ours.CreateFirst && (imported || v.design.inheritsCreateFirst(address)) {
		theirs.CreateFirst = true
	}
	// It also lets the flag spread from an object that the program has dropped.
	if !ours.CreateFirst && v.isUsedByLateDelete(address) && !v.design.asksToCreateFirst(address) && !v.design.inheritsCreateFirst(address) {
		theirs.CreateFirst = false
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
	// OpenTofu loses the marks and the flag of an object that it fails to delete, and a tainted one's private data.
	if v.theirs.failed(recorder.Delete, id) {
		theirs.CreateFirst = theirs.CreateFirst || ours.CreateFirst && (prior.CreateFirst || ours.Deposed != "")
		if len(without(spellEach(theirs.Sensitive), spellEach(ours.Sensitive))) == 0 {
			theirs.Sensitive = ours.Sensitive
		}
		if prior.Status == "tainted" && theirs.Private == nil {
			theirs.Private = prior.Private
		}
	}
	// A failed update may have left the old secrets in place, so Corbel keeps their marks too.
	if v.theirs.failed(recorder.Update, id) {
		theirs.Sensitive = append(theirs.Sensitive, slices.DeleteFunc(slices.Clone(prior.Sensitive), func(path any) bool {
			return slices.Contains(spellEach(theirs.Sensitive), compact(path)) || !theirs.holds(path)
		})...)
	}
}

// holds reports whether the attributes have a sensitive path, whose steps are names and map keys.
func (o *storedObject) holds(path any) bool {
	members := o.Attributes
	for _, step := range path.([]any) {
		key := step.(map[string]any)["value"]
		if typed, ok := key.(map[string]any); ok {
			key = typed["value"]
		}
		member, found := members[key.(string)]
		if !found {
			return false
		}
		members, _ = member.(map[string]any)
	}
	return true
}

// losesPrivateData reports whether OpenTofu failed to delete a tainted object.
func (v *verdict) losesPrivateData() bool {
	return slices.ContainsFunc(v.theirs.calls, func(call recorder.Call) bool {
		_, prior := v.prior.find(call.ID)
		return call.Failed && call.Op == recorder.Delete && prior != nil && prior.Status == "tainted"
	})
}

func (v *verdict) isUsedByLateDelete(address string) bool {
	return slices.ContainsFunc(stepsOf(v.ours.plan, v.prior), func(s *step) bool {
		return s.op == recorder.Delete && s.replacement == nil && s.createFirst && slices.Contains(s.stored, address)
	})
}

func (d *design) asksToCreateFirst(address string) bool {
	return slices.ContainsFunc(d.items, func(it *item) bool { return it.createFirst && d.address(it) == address })
}

func (v *verdict) updatesNothing(id string) bool {
	return slices.ContainsFunc(stepsOf(v.ours.plan, v.prior), func(s *step) bool { return s.op == recorder.Update && s.subject == id }) &&
		!slices.ContainsFunc(v.theirs.calls, func(call recorder.Call) bool { return call.Op == recorder.Update && call.ID == id })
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
			if resource.Mode == "managed" && o.has(object.Attributes["id"]) {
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

func (o *outcome) failed(op recorder.Op, id string) bool {
	return slices.ContainsFunc(o.calls, func(call recorder.Call) bool { return call.Failed && call.Op == op && call.ID == id })
}
