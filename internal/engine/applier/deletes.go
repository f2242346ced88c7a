package applier

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/engine/job"
	"github.com/corbel-iac/corbel/internal/engine/moves"
	"github.com/corbel-iac/corbel/internal/engine/schedule"
	"github.com/corbel-iac/corbel/internal/plan"
	"github.com/corbel-iac/corbel/internal/state"
)

// The stored dependencies and the program can contradict each other. The weakest rule of a cycle then gives way.
const (
	// oldKeysFirst deletes the dropped instances of a resource before it creates new ones.
	oldKeysFirst schedule.Strength = iota
	// writeBeforeLateDelete keeps a CreateBeforeDestroy object until its neighbours are written.
	writeBeforeLateDelete
	// declaredOnly comes from a dependency that the program has and the state lacks.
	declaredOnly
	// acrossProviders joins objects of two configurations, one of which may wait for the other's write.
	acrossProviders
	deleteBeforeWrite
	dependentFirst
	// groundLast keeps what a provider is configured from until that provider's deletes are done.
	groundLast
)

// groups are the steps of one resource.
type groups struct {
	writes group
	// late deletes are those of CreateBeforeDestroy objects.
	early, late group
	// dropped ends with the early deletes of the instances that are no longer declared. It is zero without any.
	dropped schedule.ID
}

// group stands for its steps through two joins, so that two groups need no edge for each pair.
type group struct {
	members    []schedule.ID
	start, end schedule.ID
	joined     bool
}

func (o *ordering) join(g *group) {
	if g.joined {
		return
	}
	if g.joined, g.start, g.end = true, g.members[0], g.members[0]; len(g.members) > 1 {
		g.start, g.end = o.add(schedule.Join, nil), o.add(schedule.Join, nil)
		for _, id := range g.members {
			o.graph.Order(g.start, id)
			o.graph.Order(id, g.end)
		}
	}
}

func (o *ordering) before(id schedule.ID, g *group, strength schedule.Strength) {
	if len(g.members) > 0 {
		o.join(g)
		o.graph.Prefer(id, g.start, strength)
	}
}

func (o *ordering) after(id schedule.ID, g *group, strength schedule.Strength) {
	if len(g.members) > 0 {
		o.join(g)
		o.graph.Prefer(g.end, id, strength)
	}
}

func (o *ordering) groupsOf(t *task) *groups {
	key := state.On(moves.Declared(t.change.Addr.Instance.Resource))
	if o.groups[key] == nil {
		o.groups[key] = &groups{}
	}
	return o.groups[key]
}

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
		g := &o.groupsOf(o.tasks[id]).writes
		g.members, written[o.tasks[id].change.Addr.Instance] = append(g.members, id), id
	}
	for _, id := range o.deletes {
		t := o.tasks[id]
		g := &o.groupsOf(t).early
		if o.late(t) {
			g = &o.groupsOf(t).late
		}
		g.members = append(g.members, id)
		if write, ok := written[t.change.Addr.Instance]; ok && t.change.Addr.Deposed != "" {
			o.graph.Prefer(write, id, writeBeforeLateDelete)
		}
	}
	for _, id := range o.deletes {
		o.orderDelete(id)
	}
	for _, id := range o.writes {
		o.eachDependency(o.tasks[id], func(g *groups, limit schedule.Strength) {
			o.after(id, &g.early, min(limit, deleteBeforeWrite))
			o.before(id, &g.late, writeBeforeLateDelete)
		})
	}
	o.orderGround()
	o.orderKeys()
}

// orderKeys treats a change of keys as a replacement: the new instance may be the same remote
// object, which a later delete would take away. A failed delete does not hold up the create.
func (o *ordering) orderKeys() {
	for _, id := range o.deletes {
		t := o.tasks[id]
		if g := o.groupsOf(t); t.change.Action == plan.Delete && len(g.writes.members) > 0 && !o.late(t) {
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
		precede := func(other *group, strength schedule.Strength) {
			if len(other.members) > 0 && o.tasks[other.members[0]].provider != t.provider {
				strength = acrossProviders
			}
			o.before(id, other, min(limit, strength))
		}
		precede(&g.early, dependentFirst)
		precede(&g.late, dependentFirst)
		if late {
			o.after(id, &g.writes, writeBeforeLateDelete)
		} else {
			precede(&g.writes, deleteBeforeWrite)
		}
	})
}

// eachDependency visits the resources with steps that an object depends on, in the state or in the program.
func (o *ordering) eachDependency(t *task, visit func(g *groups, limit schedule.Strength)) {
	own := o.groupsOf(t)
	each := func(set *state.Dependencies, limit schedule.Strength) {
		for _, dependency := range set.Closure() {
			if g := o.groups[dependency]; g != nil && g != own {
				visit(g, limit)
			}
		}
	}
	var stored *state.Dependencies
	if object := o.plan.State.Objects[t.change.Addr]; object != nil {
		stored = object.Dependencies
	}
	each(stored, dependentFirst)
	if r := o.Config.ByAddr[t.change.Addr.Instance.Resource]; r != nil && t.change.Addr.Deposed == "" && !stored.Equal(o.Dependencies(r.Node)) {
		limit := declaredOnly
		if stored == nil && t.action != plan.Delete {
			limit = dependentFirst
		}
		each(o.Dependencies(r.Node), limit)
	}
}

// orderGround runs the deletes of a provider that is configured from the prior state while that state still holds.
func (o *ordering) orderGround() {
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
					o.before(done[p], &g.early, groundLast)
					o.before(done[p], &g.late, groundLast)
					o.before(done[p], &g.writes, groundLast)
				}
			}
		}
		o.graph.Order(id, done[p])
	}
}
