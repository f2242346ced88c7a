package applier

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// The stored dependencies and the program can contradict each other. The weakest rule of a cycle then gives way.
const (
	// oldTypeFirst deletes the dropped objects of a type before it creates new ones.
	oldTypeFirst schedule.Strength = iota
	// oldKeysFirst does the same within one resource.
	oldKeysFirst
	// writeBeforeLateDelete keeps a CreateBeforeDestroy object until its neighbours are written.
	writeBeforeLateDelete
	// declaredOnly comes from a dependency that the program has and the state lacks.
	declaredOnly
	// acrossProviders joins objects of two configurations, one of which may wait for the other's write.
	acrossProviders
	deleteBeforeWrite
	dependentFirst
	// upstreamLast keeps what a provider is configured from until that provider's deletes are done.
	upstreamLast
)

// late reports whether a delete follows the writes around it.
func (o *ordering) late(t *task) bool {
	if _, prior := o.plan.PriorProviders[t.provider.Addr]; prior || t.change.Action == plan.DeleteThenCreate {
		return false
	}
	return t.addr().Deposed != "" || o.plan.State.Objects[t.change.Addr].CreateBeforeDestroy
}

// orderDeletes places each delete among the other deletes and the writes.
func (o *ordering) orderDeletes() {
	if len(o.deletes) == 0 {
		return
	}
	written := make(map[addrs.Instance]schedule.ID, len(o.writes))
	for _, id := range o.writes {
		o.enrolAs(id, func(g *groups) *[]*group { return &g.writes })
		written[o.tasks[id].change.Addr.Instance] = id
	}
	for _, id := range o.deletes {
		t := o.tasks[id]
		if o.late(t) {
			o.enrolAs(id, func(g *groups) *[]*group { return &g.late })
		} else {
			o.enrolAs(id, func(g *groups) *[]*group { return &g.early })
		}
		if write, ok := written[t.change.Addr.Instance]; ok && t.change.Addr.Deposed != "" {
			o.graph.Prefer(write, id, writeBeforeLateDelete)
		}
	}
	for _, id := range o.deletes {
		o.orderDelete(id)
	}
	for _, id := range o.writes {
		o.eachDependency(o.tasks[id], func(g *groups, limit schedule.Strength) {
			o.after(id, min(limit, deleteBeforeWrite), g.early...)
			o.before(id, writeBeforeLateDelete, g.late...)
		})
	}
	o.orderProviderUpstream()
	o.orderKeys()
	o.orderRenames()
}

// orderKeys treats a change of keys as a replacement: the new instance may be the same remote
// object, which a later delete would take away. A failed delete does not hold up the create.
func (o *ordering) orderKeys() {
	for _, id := range o.deletes {
		t := o.tasks[id]
		if g := o.groupsOf(t); t.change.Action == plan.Delete && len(g.writes) > 0 && !o.late(t) {
			if g.dropped == 0 {
				g.dropped = o.add(schedule.Turn, nil)
			}
			o.graph.Order(id, g.dropped)
		}
	}
	for _, id := range o.writes {
		if t := o.tasks[id]; t.change.Action == plan.Create && o.groupsOf(t).dropped != 0 {
			o.graph.Prefer(o.groupsOf(t).dropped, id, oldKeysFirst)
		}
	}
}

func (o *ordering) orderDelete(id schedule.ID) {
	t, late := o.tasks[id], o.late(o.tasks[id])
	o.eachDependency(t, func(g *groups, limit schedule.Strength) {
		precede := func(others []*group, strength schedule.Strength) {
			for _, other := range others {
				if o.tasks[other.members[0]].provider == t.provider {
					o.before(id, min(limit, strength), other)
				} else {
					o.before(id, min(limit, acrossProviders), other)
				}
			}
		}
		precede(g.early, dependentFirst)
		precede(g.late, dependentFirst)
		if late {
			o.after(id, writeBeforeLateDelete, g.writes...)
		} else {
			precede(g.writes, deleteBeforeWrite)
		}
	})
}

// eachDependency visits the resources with steps that an object depends on, in the state or in the program.
func (o *ordering) eachDependency(t *task, visit func(g *groups, limit schedule.Strength)) {
	own := t.resource()
	each := func(set *state.Dependencies, limit schedule.Strength) {
		for _, dependency := range set.Closure() {
			if g := o.groupsFor(t, dependency); g != nil && dependency != own {
				visit(g, limit)
			}
		}
	}
	stored := o.storedDependencies(t)
	each(stored, dependentFirst)
	if r := o.Config.ByAddr[t.change.Addr.Instance.Declaration()]; r != nil && t.change.Addr.Deposed == "" && !stored.Equal(o.Dependencies(r.Node)) {
		limit := declaredOnly
		if stored == nil && t.action != plan.Delete {
			limit = dependentFirst
		}
		each(o.Dependencies(r.Node), limit)
	}
}

// orderProviderUpstream runs the deletes of a provider that is configured from the prior state while that state still holds.
func (o *ordering) orderProviderUpstream() {
	done := map[*job.Provider]schedule.ID{}
	for _, id := range o.deletes {
		p := o.tasks[id].provider
		if _, prior := o.plan.PriorProviders[p.Addr]; !prior {
			continue
		}
		if _, ok := done[p]; !ok {
			done[p] = o.add(schedule.Join, nil)
			for _, dependency := range o.Upstream(p).Closure() {
				if g := o.groups[dependency]; g != nil {
					o.before(done[p], upstreamLast, g.early...)
					o.before(done[p], upstreamLast, g.late...)
					o.before(done[p], upstreamLast, g.writes...)
				}
			}
		}
		o.graph.Order(id, done[p])
	}
}
