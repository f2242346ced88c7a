package planner

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

type resourceSet = map[state.Dependency]bool

// postponement decides which deletes of a round wait for its deferred work.
type postponement struct {
	*planner
	stored map[addrs.Object]*state.Object
	// createdTypes holds the types that get a new object in this round.
	createdTypes map[string]bool
}

// postponeDeletes keeps what deferred objects depend on until they are planned, wherever this round can do without the delete.
func (p *planner) postponeDeletes() {
	w := postponement{p, make(map[addrs.Object]*state.Object, len(p.objects)), map[string]bool{}}
	for _, o := range p.objects {
		w.stored[o.addr] = o.stored
	}
	for _, change := range p.plan.Changes {
		if change.Action == plan.Create || change.Action.Replaces() {
			w.createdTypes[change.Addr.Instance.Resource.Type] = true
		}
	}
	candidates, needed := w.deletesThatCanWait(), w.usedByDeferredObjects()
	w.addThoseDeletedAfterDeferredWrites(candidates, needed)
	for _, change := range candidates {
		change.DeleteWaits = needed[resourceOf(change)]
	}
}

func resourceOf(c *plan.Change) state.Dependency { return state.On(c.Addr.Instance.Declaration()) }

// followsWrites reports whether the delete comes after the writes around it, as under CreateBeforeDestroy.
func (w postponement) followsWrites(c *plan.Change) bool {
	return c.Action == plan.CreateThenDelete || c.Addr.Deposed != "" || w.stored[c.Addr].CreateBeforeDestroy
}

// urgent reports whether a delete must be done in this round for its own sake.
func (w postponement) urgent(c *plan.Change) bool {
	if c.Action != plan.Delete {
		return c.Action == plan.DeleteThenCreate
	}
	_, providerIsAboutToChange := w.plan.PriorProviders[c.Provider]
	// A new object of the same type may be the same remote one, which a later delete would take away.
	mayHaveSuccessor := w.createdTypes[c.Addr.Instance.Resource.Type] && !w.followsWrites(c)
	return providerIsAboutToChange || mayHaveSuccessor
}

// deletesThatCanWait leaves out the urgent ones, and those that a step of this round has to follow.
func (w postponement) deletesThatCanWait() []*plan.Change {
	deletedNow, written := w.resourcesWhere(w.urgent), w.resourcesWhere(func(c *plan.Change) bool { return c.Action.Writes() })
	var candidates []*plan.Change
	for _, change := range w.plan.Changes {
		if !change.Action.Deletes() || w.urgent(change) {
			continue
		}
		dependencies := w.stored[change.Addr].Dependencies
		precedesDelete := dependsOnAny(dependencies, deletedNow)
		precedesWrite := !w.followsWrites(change) && dependsOnAny(dependencies, written)
		if !precedesDelete && !precedesWrite {
			candidates = append(candidates, change)
		}
	}
	return candidates
}

// usedByDeferredObjects goes by both the state and the program.
func (w postponement) usedByDeferredObjects() resourceSet {
	used := resourceSet{}
	for _, o := range w.objects {
		if o.stored == nil || o.planned || o.resource == nil || !w.nodes[o.resource.Node.Index].deferred {
			continue
		}
		for _, dependency := range slices.Concat(o.stored.Dependencies.Closure(), w.Dependencies(o.resource.Node).Closure()) {
			used[dependency] = true
		}
	}
	return used
}

// addThoseDeletedAfterDeferredWrites adds the objects whose delete follows a write that is deferred, and all that they use.
func (w postponement) addThoseDeletedAfterDeferredWrites(candidates []*plan.Change, needed resourceSet) {
	deferred := resourceSet{}
	for _, d := range w.plan.Deferred {
		deferred[state.On(d.Addr)] = true
	}
	for _, change := range candidates {
		if dependencies := w.stored[change.Addr].Dependencies; w.followsWrites(change) && dependsOnAny(dependencies, deferred) {
			needed[resourceOf(change)] = true
			for _, dependency := range dependencies.Closure() {
				needed[dependency] = true
			}
		}
	}
}
