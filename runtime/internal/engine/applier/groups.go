package applier

import (
	"slices"

	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// groups are the steps of one resource.
type groups struct {
	writes []*group
	// late deletes are those of CreateBeforeDestroy objects.
	early, late []*group
	// dropped ends with the early deletes of the instances that are no longer declared. It is zero without any.
	dropped schedule.ID
}

// group stands for its steps through two joins, so that two groups need no edge for each pair.
// A rule that gives way does so for the whole group, so its steps must be subject to the same rules.
type group struct {
	members    []schedule.ID
	start, end schedule.ID
	joined     bool
}

func (o *ordering) groupsOf(t *task) *groups {
	return groupsAt(o.groups, t.resource())
}

func (t *task) resource() state.Dependency {
	if t.dependency == (state.Dependency{}) {
		t.dependency = state.On(t.change.Addr.Instance.Declaration())
	}
	return t.dependency
}

func groupsAt[K comparable](all map[K]*groups, key K) *groups {
	if all[key] == nil {
		all[key] = &groups{}
	}
	return all[key]
}

// groupsFor returns the steps of a dependency that concern a step. In its own module, those are the ones of its own instance.
func (o *ordering) groupsFor(t *task, dependency state.Dependency) *groups {
	own := t.change.Addr.Instance.Resource
	if own.Module.Keyed() && o.groups[dependency] != nil && !o.crossed[dependency] {
		if dependency.Resource().Module == own.Declaration().Module && !o.crossed[t.resource()] {
			return o.inModule[dependency.Resource().In(own.Module)]
		}
	}
	return o.groups[dependency]
}

// resourcesMovedAcross lists those with an object that has come from another module instance, where its neighbours may still be.
func resourcesMovedAcross(p *plan.Plan) map[state.Dependency]bool {
	crossed := map[state.Dependency]bool{}
	for _, change := range p.Changes {
		if change.Moved() && change.MovedFrom.Resource.Module != change.Addr.Instance.Resource.Module {
			crossed[state.On(change.Addr.Instance.Declaration())] = true
		}
	}
	return crossed
}

// enrolAs adds a step to one kind of its resource's steps.
func (o *ordering) enrolAs(id schedule.ID, kind func(*groups) *[]*group) {
	t := o.tasks[id]
	o.enrol(id, kind(o.groupsOf(t)))
	if r := t.change.Addr.Instance.Resource; r.Module.Keyed() {
		o.enrol(id, kind(groupsAt(o.inModule, r)))
	}
}

// enrol adds a step to the group of those like it.
func (o *ordering) enrol(id schedule.ID, among *[]*group) {
	i := slices.IndexFunc(*among, func(g *group) bool { return o.alike(o.tasks[g.members[0]], o.tasks[id]) })
	if i < 0 {
		i, *among = len(*among), append(*among, &group{})
	}
	(*among)[i].members = append((*among)[i].members, id)
}

func (o *ordering) alike(a, b *task) bool {
	return a.provider == b.provider && a.change.Action == b.change.Action &&
		(a.change.Addr.Deposed == "") == (b.change.Addr.Deposed == "") && o.storedDependencies(a).Equal(o.storedDependencies(b))
}

// storedDependencies is nil for an object that does not exist yet.
func (o *ordering) storedDependencies(t *task) *state.Dependencies {
	if object := o.plan.State.Objects[t.change.Addr]; object != nil {
		return object.Dependencies
	}
	return nil
}

func (o *ordering) join(g *group) *group {
	if g.joined {
		return g
	}
	if g.joined, g.start, g.end = true, g.members[0], g.members[0]; len(g.members) > 1 {
		g.start, g.end = o.add(schedule.Join, nil), o.add(schedule.Join, nil)
		for _, id := range g.members {
			o.graph.Order(g.start, id)
			o.graph.Order(id, g.end)
		}
	}
	return g
}

func (o *ordering) before(id schedule.ID, strength schedule.Strength, others ...*group) {
	for _, g := range others {
		o.graph.Prefer(id, o.join(g).start, strength)
	}
}

func (o *ordering) after(id schedule.ID, strength schedule.Strength, others ...*group) {
	for _, g := range others {
		o.graph.Prefer(o.join(g).end, id, strength)
	}
}
