//go:build acceptance

package differential

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
)

// Each departure here is listed in docs/differences.md.

// refused names what keeps one engine from taking a step that the other takes, if the step does have it.
func (v *verdict) refused() string {
	said := func(text string) bool { return v.theirs.err != nil && strings.Contains(v.theirs.err.Error(), text) }
	switch {
	// A cycle without a delete would be one in the export.
	case said("Cycle:") && said("(destroy"):
		return "a cycle among deletes"
	case said("Moved resource instances excluded by targeting") && v.run.target != "":
		return "a move outside the target"
	case said("no change found") && v.design.hasEmptyTrigger():
		return "a trigger without instances"
	case (said("Invalid for_each argument") || said("Invalid count argument")) && v.run.mode != normal && slices.ContainsFunc(v.design.keySources(2), v.lacks):
		return "keys from an object that does not exist"
	// With one declared move, the other is an implied one.
	case said("Ambiguous move statements") && len(v.design.moves) == 1:
		return "a move that ends where an implied one would"
	case v.strands(v.ours.err):
		return "a provider's settings from an object that does not exist"
	case v.stopsForProtected():
		return "a protected object that is not found"
	default:
		return ""
	}
}

// lacks reports whether an instance of an item was missing or gone.
func (v *verdict) lacks(it *item) bool {
	var stored []string
	for _, r := range v.prior.Resources {
		for _, o := range r.Instances {
			if id, _ := o.Attributes["id"].(string); o.Deposed == "" && !slices.Contains(v.run.removed, id) {
				stored = append(stored, fmt.Sprint(o.Attributes["name"]))
			}
		}
	}
	return len(without(v.design.instanceNames(it), stored)) > 0
}

// strands reports whether an error says that the anchor, which gives a provider its host, is gone and will not be made.
func (v *verdict) strands(err error) bool {
	return v.run.mode != normal && v.lacks(v.design.items[0]) &&
		err != nil && strings.Contains(err.Error(), "its settings come from an object that does not exist")
}

// stopsForProtected reports whether Corbel has stopped because an object of the protected item is gone.
func (v *verdict) stopsForProtected() bool {
	if v.design.protected == nil || v.ours.err == nil || !strings.Contains(v.ours.err.Error(), "PreventDestroy is set") {
		return false
	}
	return slices.ContainsFunc(v.prior.Resources, func(r *storedResource) bool {
		return itemOf(r.Name) == v.design.protected.name &&
			slices.ContainsFunc(r.Instances, func(o *storedObject) bool { return !v.ours.has(o.Attributes["id"]) })
	})
}

// findDepartures notes the items that the engines treat differently on purpose, and those that this can reach.
func (v *verdict) findDepartures() {
	concern := func(departure, about string) {
		v.departure, v.concerned[itemOf(about)] = cmp.Or(v.departure, departure), true
	}
	for _, address := range v.design.forgets {
		if v.run.mode == destroy {
			concern("a forget in a destroy", address)
		}
	}
	if v.ours.plan != nil {
		for _, deferred := range v.ours.plan.DeferredChanges {
			concern("a trigger that is not known until apply", deferred.ResourceChange.Address)
		}
	}
	for _, address := range v.firedOnMarks() {
		concern("a trigger whose object only changes its marks", address)
	}
	for _, it := range v.design.items {
		if v.readsLate(it) {
			concern("a data source that waits for more", it.name)
		}
	}
	for _, line := range v.theirs.actions {
		if v.treatsLeftoverAsMember(line) {
			concern("an object that its module no longer has", strings.Fields(line)[1])
		}
	}
	for _, address := range v.reachedElsewhere() {
		concern("another module instance than the target's", address)
	}
	for _, s := range v.steps {
		switch {
		case v.leavesDeposed(s):
			concern("a deposed object beside the target", s.subject)
		case v.skipsPlanned(s):
			concern("a planned change beside the target", s.subject)
		case v.waitsForOtherInstance(s):
			concern("a failure in another module instance", s.subject)
		case v.waitsForLeftover(s):
			concern("an object that its module no longer has", s.subject)
		case v.dropsInheritance(s):
			concern("create_before_destroy from outside the target", s.subject)
		}
	}
	for _, s := range v.steps {
		if v.sparedByOrder(s) {
			concern("a failure in another order", s.subject)
		}
	}
	v.concernDependents()
}

// concernDependents adds the items whose arguments can differ in turn.
func (v *verdict) concernDependents() {
	dependencies := v.design.dependencies()
	for _, it := range v.design.items {
		if v.run.mode != destroy && slices.ContainsFunc(dependencies[v.design.address(it)], func(address string) bool { return v.concerned[itemOf(address)] }) {
			v.concerned[it.name] = true
		}
	}
}

// sparedByOrder reports whether a failure kept only one engine from a step, which is tied to one that the engines may order differently.
func (v *verdict) sparedByOrder(s *step) bool {
	if (v.ours.started(s) < 0) == (v.theirs.started(s) < 0) || v.failure(v.ours.err) != "injected" && v.failure(v.theirs.err) != "injected" {
		return false
	}
	tied := v.tiedTo(itemOf(s.subject))
	_, given := rulesFor(v.steps, v.design.dependencies())
	loose := slices.Concat(given, v.overlookedRules())
	return slices.ContainsFunc(loose, func(r rule) bool { return tied[itemOf(r.then.subject)] }) ||
		slices.ContainsFunc(v.steps, func(other *step) bool { return tied[itemOf(other.subject)] && v.isOrderedLoosely(other) }) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(tied)), func(name string) bool { return v.concerned[name] })
}

// tiedTo finds the items that dependencies join to one, in the state or the program and in either direction.
// Ties through the anchor do not count unless it has a step, since most items have one.
func (v *verdict) tiedTo(name string) map[string]bool {
	dependencies := v.design.dependencies()
	for _, r := range v.prior.Resources {
		for _, o := range r.Instances {
			dependencies[r.declaration()] = append(dependencies[r.declaration()], o.Dependencies...)
		}
	}
	active := func(name string) bool {
		return v.concerned[name] || slices.ContainsFunc(v.steps, func(s *step) bool { return itemOf(s.subject) == name })
	}
	tied := map[string]bool{name: true}
	for size := 0; size < len(tied); {
		size = len(tied)
		for address, all := range dependencies {
			for _, dependency := range all {
				if a, b := itemOf(address), itemOf(dependency); (tied[a] || tied[b]) && active(a) && active(b) {
					tied[a], tied[b] = true, true
				}
			}
		}
	}
	return tied
}

// onlyConcernedFailed reports whether calls failed, all of them about items that a departure concerns.
func (v *verdict) onlyConcernedFailed() bool {
	failed := slices.DeleteFunc(slices.Concat(v.ours.calls, v.theirs.calls), func(call recorder.Call) bool { return !call.Failed })
	return len(failed) > 0 && !slices.ContainsFunc(failed, func(call recorder.Call) bool { return !v.concerned[itemOf(call.Name)] })
}

// readsLate reports whether only OpenTofu postpones a read, for a change behind a link to another module:
// further up than what it links to, in what gives its own module keys, or in what a module no longer declares.
func (v *verdict) readsLate(it *item) bool {
	late := slices.ContainsFunc(v.theirs.actions, func(line string) bool {
		address := strings.Fields(line)[1]
		return v.ours.plan != nil && itemOf(address) == it.name && line == action("read", address, "", "read_because_dependency_pending") &&
			!slices.ContainsFunc(v.ours.plan.ResourceChanges, func(c *tfjson.ResourceChange) bool { return c.Address == address })
	})
	return late && slices.ContainsFunc(v.design.liveLinks(it), func(l link) bool {
		upstream := v.design.dependencies()[v.design.address(it)]
		return l.to.module != it.module && slices.ContainsFunc(v.ours.plan.ResourceChanges, func(c *tfjson.ResourceChange) bool {
			_, declared := v.design.dependencies()[declaration(c.Address)]
			leftover := !declared && c.ModuleAddress != ""
			return !c.Change.Actions.NoOp() && (leftover || slices.Contains(upstream, declaration(c.Address)))
		})
	})
}

func (d *design) hasEmptyTrigger() bool {
	return slices.ContainsFunc(d.items, func(it *item) bool {
		return slices.ContainsFunc(d.liveLinks(it), func(l link) bool { return l.via == trigger && l.to.keys() == 0 })
	})
}

// pulledIn reports whether a step is about something that the target only needs.
func (v *verdict) pulledIn(s *step) bool {
	_, named := below(s.address, v.run.target)
	return v.run.mode == normal && v.run.target != "" && !named
}

// below returns the rest of an address that starts with another.
func below(address, start string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(address, start)
	return rest, ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// leavesDeposed reports whether OpenTofu never tried to delete the old object of a resource that the target only pulls in.
func (v *verdict) leavesDeposed(s *step) bool {
	_, old := v.theirs.state.find(s.subject)
	return v.pulledIn(s) && s.op == recorder.Delete && old != nil && old.Deposed != "" && v.theirs.started(s) < 0 && v.ours.started(s) >= 0
}

// skipsPlanned reports whether OpenTofu planned a change to what the target only pulls in, and then succeeded without making it.
func (v *verdict) skipsPlanned(s *step) bool {
	planned := slices.ContainsFunc(v.theirs.actions, func(line string) bool { return strings.Fields(line)[1] == s.address })
	return v.pulledIn(s) && planned && v.theirs.err == nil && v.ours.started(s) >= 0 && v.theirs.started(s) < 0
}

// treatsLeftoverAsMember reports whether only OpenTofu plans this delete in a module: after a move in an
// instance that is gone, or because the target depends on the module that no longer declares the object.
func (v *verdict) treatsLeftoverAsMember(line string) bool {
	if v.ours.plan == nil || !strings.HasPrefix(line, "delete module.") || slices.Contains(v.actionsOf(v.ours.plan), line) {
		return false
	}
	_, named := below(strings.Fields(line)[1], v.run.target)
	return strings.Contains(line, " from ") && strings.HasSuffix(line, "delete_because_no_module") ||
		v.run.target != "" && !named && strings.HasSuffix(line, "delete_because_no_resource_config")
}

// waitsForLeftover reports whether only Corbel took a step that depends on a module, from which OpenTofu failed to delete an undeclared object.
func (v *verdict) waitsForLeftover(s *step) bool {
	dependencies := v.design.dependencies()
	return v.ours.started(s) >= 0 && v.theirs.started(s) < 0 &&
		slices.ContainsFunc(dependencies[s.resource], func(d string) bool { return strings.HasPrefix(d, "module.") }) &&
		slices.ContainsFunc(v.steps, func(other *step) bool {
			_, declared := dependencies[other.resource]
			return !declared && other.module != "" && v.theirs.failed(recorder.Delete, other.subject)
		})
}

// reachedElsewhere lists the objects in other module instances than the target's that only OpenTofu has read or changed.
func (v *verdict) reachedElsewhere() (addresses []string) {
	if v.run.target == "" || v.ours.plan == nil {
		return nil
	}
	before, ours, theirs := v.prior.records(), v.ours.state.records(), v.theirs.state.records()
	same := func(a, b map[string]record, name string) bool {
		x, y := a[name], b[name]
		return (x.storedObject == nil) == (y.storedObject == nil) && (x.storedObject == nil || maps.Equal(x.facts(), y.facts()))
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(theirs))) {
		address, old := strings.Fields(name)[0], before[name].storedObject
		touched := !same(before, theirs, name) || old != nil && v.theirs.failed(recorder.Delete, fmt.Sprint(old.Attributes["id"]))
		if elsewhere(address, v.run.target) && !strings.Contains(address, ".data.") && same(before, ours, name) && touched {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// waitsForOtherInstance reports whether only one engine took a step, after one had failed in another module instance
// whose resource it is tied to inside the module.
func (v *verdict) waitsForOtherInstance(s *step) bool {
	around := func(s *step) []string {
		return slices.Concat([]string{s.resource, s.wasAt}, s.stored, v.design.dependencies()[s.resource])
	}
	return (v.ours.started(s) < 0) != (v.theirs.started(s) < 0) && slices.ContainsFunc(v.steps, func(other *step) bool {
		tied := slices.ContainsFunc(around(s), func(r string) bool { return strings.HasPrefix(r, "module.") && slices.Contains(around(other), r) })
		return tied && elsewhere(s.address, other.address) &&
			slices.ContainsFunc(v.theirs.calls, func(call recorder.Call) bool { return call.Failed && stepOf(call).String() == other.String() })
	})
}

// dropsInheritance reports whether a targeted OpenTofu deleted an object first that only inherits create_before_destroy.
func (v *verdict) dropsInheritance(s *step) bool {
	if v.run.target == "" || s.replacement == nil || v.design.asksToCreateFirst(s.resource) || !v.design.inheritsCreateFirst(s.resource) {
		return false
	}
	deleted, created := v.theirs.started(s), v.theirs.started(s.replacement)
	return deleted >= 0 && (created < 0 || deleted < created)
}

// started is the place of a step in the log, or -1.
func (o *outcome) started(s *step) int {
	return slices.IndexFunc(o.calls, func(call recorder.Call) bool { return stepOf(call).String() == s.String() })
}
