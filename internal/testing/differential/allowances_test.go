//go:build acceptance

package differential

import (
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
)

// Each allowance here is listed in docs/differences.md.

// theirCalls leaves out that OpenTofu configures providers with unknown values.
func (v *verdict) theirCalls() []recorder.Call {
	return slices.DeleteFunc(slices.Clone(v.theirs.calls), func(call recorder.Call) bool {
		return call.Op == recorder.Configure || call.Op == recorder.Lookup && v.run.mode == refreshOnly
	})
}

func (v *verdict) mayOverlook(r rule) bool {
	return r.overlooked || v.destroysRewired(r.first) || v.destroysRewired(r.then) || v.leadsThroughIdleModule(r)
}

// leadsThroughIdleModule reports whether a rule between two writes comes by way of a module's resource that has no step.
func (v *verdict) leadsThroughIdleModule(r rule) bool {
	dependencies := v.design.dependencies()
	return r.first.op != recorder.Delete && r.then.op != recorder.Delete && slices.ContainsFunc(dependencies[r.then.resource], func(between string) bool {
		return strings.HasPrefix(between, "module.") && slices.Contains(dependencies[between], r.first.resource) &&
			!slices.ContainsFunc(v.steps, func(s *step) bool { return s.resource == between })
	})
}

func (v *verdict) theirViolations() []string {
	rules, _ := rulesFor(v.steps, v.design.dependencies())
	return violations(v.steps, slices.DeleteFunc(rules, v.mayOverlook), v.theirCalls())
}

// overlookedRules lists those that OpenTofu may lack, and did break.
func (v *verdict) overlookedRules() []rule {
	rules, _ := rulesFor(v.steps, v.design.dependencies())
	others := len(violations(v.steps, nil, v.theirCalls()))
	return slices.DeleteFunc(rules, func(r rule) bool {
		return !v.mayOverlook(r) || len(violations(v.steps, []rule{r}, v.theirCalls())) == others
	})
}

// isOrderedLoosely reports whether the engines may place a delete by different rules.
func (v *verdict) isOrderedLoosely(s *step) bool {
	return s.hasNamesake || v.changesUnread(s) || v.destroysRewired(s) || v.outlastsSiblings(s)
}

// outlastsSiblings reports whether a step deletes a dropped instance with create_before_destroy, while its resource gains another.
func (v *verdict) outlastsSiblings(s *step) bool {
	return s.op == recorder.Delete && s.createFirst && s.replacement == nil &&
		slices.ContainsFunc(v.steps, func(other *step) bool { return other.op == recorder.Create && other.resource == s.resource })
}

// changesUnread reports whether a step updates or deletes an object that was not refreshed and that the program gives
// more dependencies than the state does. OpenTofu learns of those only in a refresh.
func (v *verdict) changesUnread(s *step) bool {
	imported := s.wasAt == ""
	return s.op != recorder.Create && (v.run.skipRefresh || imported) && len(without(v.design.dependencies()[s.resource], s.stored)) > 0
}

// forgetsGone reports whether a Forget names an object that is gone. Only OpenTofu reads it, and so finds that out.
func (v *verdict) forgetsGone(address string, id any) bool {
	return slices.Contains(v.design.forgets, declaration(address)) && !v.run.skipRefresh && !v.ours.has(id)
}

// theirActions lists a move once, where OpenTofu repeats it for a deposed object that is gone.
func (v *verdict) theirActions() (actions []string) {
	for _, line := range v.theirs.actions {
		if v.isIdle(strings.Fields(line)[0], strings.Fields(line)[1]) {
			continue
		}
		if !strings.HasPrefix(line, "move ") || !slices.Contains(actions, line) {
			actions = append(actions, line)
		}
	}
	return actions
}

// isIdle reports whether an action lies outside the target, in a module instance that is gone or in another than the
// target's, and only OpenTofu plans it. The states show whether it makes it.
func (v *verdict) isIdle(verb, address string) bool {
	_, named := below(address, v.run.target)
	return v.run.target != "" && !named && (verb == "delete" && strings.HasPrefix(address, "module.") || elsewhere(address, v.run.target)) &&
		!slices.ContainsFunc(v.ours.plan.ResourceChanges, func(c *tfjson.ResourceChange) bool { return c.Address == address })
}

// listsLateRead reports whether a difference is just OpenTofu's entry for a read that Corbel has made while planning.
// What the read finds is compared in the states.
func (v *verdict) listsLateRead(difference string) bool {
	entry := strings.HasPrefix(difference, "actions, only OpenTofu: read ") || strings.HasPrefix(difference, "plan, only OpenTofu: ")
	return entry && slices.ContainsFunc(v.design.items, func(it *item) bool {
		return it.data && it.name == itemOf(difference) && strings.Contains(difference, "data.rec_lookup.") && v.readsLate(it)
	})
}

// elsewhere reports whether two addresses lie in different instances of one module.
func elsewhere(a, b string) bool {
	x, y := strings.Split(a, "."), strings.Split(b, ".")
	for i := 1; i < min(len(x), len(y)) && x[i-1] == "module" && y[i-1] == "module" && declaration(x[i]) == declaration(y[i]); i += 2 {
		if x[i] != y[i] && x[i] != declaration(x[i]) && y[i] != declaration(y[i]) {
			return true
		}
	}
	return false
}

// has reports whether an object exists after the step.
func (o *outcome) has(id any) bool {
	return slices.ContainsFunc(o.world, func(line string) bool { return strings.Contains(line, fmt.Sprintf(`"ID":%q`, id)) })
}

// destroysRewired reports whether a step destroys an object whose dependencies the program
// has changed since. OpenTofu may then order it by the program, and Corbel keeps to the state.
func (v *verdict) destroysRewired(s *step) bool {
	now, declared := v.design.dependencies()[s.resource]
	return v.run.mode == destroy && (!declared || !slices.Equal(now, s.stored))
}

// settlesOutputs reports whether the step is one after which outputs and data sources must be up to date.
func (v *verdict) settlesOutputs() bool {
	return v.ours.err == nil && v.run.target == "" && v.run.mode != refreshOnly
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
	return slices.ContainsFunc(v.steps, func(s *step) bool {
		return s.op == recorder.Delete && s.replacement == nil && s.createFirst && slices.Contains(s.stored, address)
	})
}

func (d *design) asksToCreateFirst(address string) bool {
	return slices.ContainsFunc(d.items, func(it *item) bool { return it.createFirst && d.address(it) == address })
}

func (v *verdict) updatesNothing(id string) bool {
	return slices.ContainsFunc(v.steps, func(s *step) bool { return s.op == recorder.Update && s.subject == id }) &&
		!slices.ContainsFunc(v.theirs.calls, func(call recorder.Call) bool { return call.Op == recorder.Update && call.ID == id })
}

func (d *design) inheritsCreateFirst(address string) bool {
	dependencies := d.dependencies()
	return slices.ContainsFunc(d.items, func(it *item) bool {
		return it.createFirst && !it.data && slices.Contains(dependencies[d.address(it)], address)
	})
}

// followMoves replaces each dependency with the declarations that hold its objects after the step's moves.
func (v *verdict) followMoves(dependencies []string) (renamed []string) {
	renamed = without(dependencies, v.prior.onlyPresent(dependencies))
	for _, r := range v.prior.Resources {
		for _, o := range r.Instances {
			if slices.Contains(dependencies, r.declaration()) {
				renamed = append(renamed, declaration(v.design.destination(r.instance(o))))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(renamed)))
}

func (d *design) destination(instance string) string {
	for _, m := range d.moves {
		parts := strings.SplitAfterN(instance, ".", 2*m.level+1)
		start, relative := strings.Join(parts[:len(parts)-1], ""), parts[len(parts)-1]
		if rest, ok := below(relative, m.from); ok && strings.TrimSuffix(declaration(start), ".") == declaration(d.modulePath(0, m.level)) {
			return start + m.to + rest
		}
	}
	return instance
}

func (s *stateFile) onlyPresent(addresses []string) []string {
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool {
		return !slices.ContainsFunc(s.Resources, func(r *storedResource) bool { return r.declaration() == address })
	})
}

func (o *outcome) failed(op recorder.Op, id string) bool {
	return slices.ContainsFunc(o.calls, func(call recorder.Call) bool { return call.Failed && call.Op == op && call.ID == id })
}
