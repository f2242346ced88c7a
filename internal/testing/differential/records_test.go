//go:build acceptance

package differential

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
)

// record is one object of a state.
type record struct {
	*storedResource
	*storedObject
}

func (r record) id() string {
	id, _ := r.Attributes["id"].(string)
	return id
}

// records is by address and ID, so that it leaves out the random keys of deposed objects.
func (s *stateFile) records() map[string]record {
	all := map[string]record{}
	for _, resource := range s.Resources {
		for _, o := range resource.Instances {
			all[fmt.Sprintf("%s (%s)", resource.instance(o), o.label())] = record{resource, o}
		}
	}
	return all
}

// facts spells all that a record holds, apart from its identity, which OpenTofu does not store.
func (r record) facts() map[string]string {
	return map[string]string{
		"provider": r.Provider, "version": fmt.Sprint(r.SchemaVersion), "attributes": compact(r.Attributes),
		"sensitive": fmt.Sprint(spellEach(r.Sensitive)), "private": string(r.Private),
		"dependencies": fmt.Sprint(slices.Sorted(slices.Values(r.Dependencies))), "create_before_destroy": fmt.Sprint(r.CreateFirst),
	}
}

// compareStates lists the differences that no allowance covers. It changes neither state.
func (v *verdict) compareStates() (found []string) {
	if v.settlesOutputs() {
		found = differ("state", v.ours.state.outputs(), v.theirs.state.outputs())
	}
	ours, theirs := v.ours.state.records(), v.theirs.state.records()
	both := maps.Clone(ours)
	maps.Copy(both, theirs)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		mine, inOurs := ours[name]
		other, inTheirs := theirs[name]
		switch r := both[name]; {
		case r.Mode == "data" && !v.settlesOutputs():
		case inOurs && inTheirs:
			found = append(found, v.compareRecords(name, mine, other)...)
		case inOurs && v.run.mode == refreshOnly && v.forgetsGone(r.address(), r.id()):
			v.allowed = append(v.allowed, "a forgotten object that is gone")
		case inOurs && v.refreshesWhatItLeaves() && !v.ours.has(r.id()):
			v.allowed = append(v.allowed, refreshedBeside)
		case inOurs:
			found = append(found, "state, only Corbel:   "+name)
		// OpenTofu's forget waits for other steps.
		case v.theirs.err != nil && v.theirs.actions != nil && v.run.target == "" && slices.Contains(v.design.forgets, r.declaration()):
			v.allowed = append(v.allowed, "a forget after a failure")
		default:
			found = append(found, "state, only OpenTofu: "+name)
		}
	}
	return found
}

func (s *stateFile) outputs() (lines []string) {
	for name, output := range s.Outputs {
		lines = append(lines, "output "+name+": "+compact(output))
	}
	return lines
}

const refreshedBeside = "an object that a targeted destroy leaves"

func (v *verdict) refreshesWhatItLeaves() bool { return v.run.mode == destroy && v.run.target != "" }

// allowance is a way in which one fact of one object differs on purpose.
type allowance struct {
	name, fact string
	// oursIsRight compares Corbel's record with the program or the prior state. It must hold even if the engines agree.
	oursIsRight bool
	// theirsIsKnown tells that OpenTofu's record is one that it is known to store.
	theirsIsKnown bool
}

func (v *verdict) compareRecords(name string, ours, theirs record) (found []string) {
	var allowances []allowance
	if ours.Mode == "managed" {
		allowances = v.allowancesFor(ours, theirs)
	}
	other := theirs.facts()
	for fact, mine := range ours.facts() {
		if i := slices.IndexFunc(allowances, func(a allowance) bool { return a.fact == fact && !a.oursIsRight }); i >= 0 {
			found = append(found, fmt.Sprintf("state, Corbel: %s %s: %s is wrong for %s", name, fact, mine, allowances[i].name))
		}
		if mine == other[fact] {
			continue
		}
		if i := slices.IndexFunc(allowances, func(a allowance) bool { return a.fact == fact && a.theirsIsKnown }); i >= 0 {
			v.allowed = append(v.allowed, allowances[i].name)
		} else {
			found = append(found, fmt.Sprintf("state: %s %s: Corbel has %s, and OpenTofu %s", name, fact, mine, other[fact]))
		}
	}
	return found
}

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}

func sameSet(a, b []string) bool { return subset(a, b) && subset(b, a) }

func (v *verdict) allowancesFor(ours, theirs record) (all []allowance) {
	allow := func(applies bool, a allowance) {
		if applies {
			all = append(all, a)
		}
	}
	id, address := ours.id(), ours.declaration()
	_, prior := v.prior.find(id)
	prior = cmp.Or(prior, &storedObject{})
	stored, declared := v.followMoves(prior.Dependencies), v.design.dependencies()[address]
	either := slices.Concat(prior.Dependencies, stored, declared)
	const flag, dependencies = "create_before_destroy", "dependencies"

	// OpenTofu stores an inherited flag only if the object that it comes from changes too, and an imported object's only later.
	asks, inherits := v.design.asksToCreateFirst(address), v.design.inheritsCreateFirst(address)
	imported := slices.ContainsFunc(v.design.imports, func(it *item) bool { return v.design.address(it) == address })
	allow(inherits || asks && imported, allowance{"an inherited flag", flag, true, ours.CreateFirst})
	allow(!asks && !inherits && v.isUsedByLateDelete(address), allowance{"a flag from a dropped object", flag, true, theirs.CreateFirst})

	namesake := slices.ContainsFunc(v.steps, func(s *step) bool { return s.subject == id && s.hasNamesake && s.replacement == nil })
	allow(namesake, allowance{"a dropped object with a namesake", flag, !ours.CreateFirst, true})

	// To OpenTofu, what a module has held is still part of the module while it is in the state.
	leftovers := slices.DeleteFunc(slices.Clone(theirs.Dependencies), func(d string) bool {
		_, declared := v.design.dependencies()[d]
		return declared || !strings.HasPrefix(d, "module.") || slices.Contains(ours.Dependencies, d)
	})
	current := without(theirs.Dependencies, leftovers)
	allow(len(leftovers) > 0, allowance{"a dependency on what a module no longer declares", dependencies, true, sameSet(ours.Dependencies, current)})

	switch {
	// OpenTofu's destroy takes both from the program first.
	case v.run.mode == destroy:
		allow(true, allowance{"dependencies in a destroy", dependencies, sameSet(ours.Dependencies, stored), subset(current, either)})
		allow(true, allowance{"a flag in a destroy", flag, ours.CreateFirst == prior.CreateFirst, true})
	// OpenTofu keeps the old dependencies too.
	case v.settlesOutputs() && v.updatesNothing(id):
		allow(true, allowance{"an update that changes nothing", dependencies, sameSet(ours.Dependencies, declared), subset(current, either)})
	// Short of a whole apply, Corbel may keep dependencies of the state and add those of the program.
	case !v.settlesOutputs():
		needed := v.theirs.state.onlyPresent(current)
		if v.updatesNothing(id) {
			needed = declared
		}
		allow(true, allowance{
			"dependencies after a partial run", dependencies,
			subset(ours.Dependencies, slices.Concat(stored, declared, theirs.Dependencies)), subset(needed, ours.Dependencies),
		})
	}

	ourMarks, theirMarks, oldMarks := spellEach(ours.Sensitive), spellEach(theirs.Sensitive), spellEach(prior.Sensitive)
	if v.refreshesWhatItLeaves() && !v.ours.failed(recorder.Delete, id) {
		unread := compact(ours.Attributes) == compact(prior.Attributes)
		allow(unread, allowance{refreshedBeside, "attributes", true, true})
		allow(unread, allowance{refreshedBeside, "sensitive", sameSet(ourMarks, oldMarks), true})
	}
	// OpenTofu loses the marks and the flag of an object that it fails to delete, and a tainted one's private data.
	if v.theirs.failed(recorder.Delete, id) {
		const name = "a failed delete"
		allow(prior.CreateFirst || ours.Deposed != "", allowance{name, flag, true, ours.CreateFirst})
		allow(true, allowance{name, "sensitive", true, subset(theirMarks, ourMarks)})
		allow(prior.Status == "tainted", allowance{name, "private", bytes.Equal(ours.Private, prior.Private), theirs.Private == nil})
	}
	// A failed update may have left the old secrets in place, so Corbel keeps their marks too.
	kept := spellEach(slices.DeleteFunc(slices.Clone(prior.Sensitive), func(path any) bool { return !ours.holds(path) }))
	allow(v.theirs.failed(recorder.Update, id), allowance{"a failed update", "sensitive", sameSet(ourMarks, slices.Concat(theirMarks, kept)), true})
	return all
}
