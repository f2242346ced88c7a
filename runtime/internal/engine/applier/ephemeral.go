package applier

import (
	"context"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
)

// opening is an ephemeral resource that this round needs. closes is in the order of its instances, and may have gaps.
type opening struct {
	resource  *program.Resource
	instances []values.Instance
	closes    []func()
}

// addOpening has an ephemeral resource opened, unless it depends on deferred work, as all that uses it then does.
func (a *applier) addOpening(n *program.Node) {
	if a.openings == nil {
		deferred := map[addrs.Declaration]bool{}
		for _, d := range a.plan.Deferred {
			deferred[d.Addr] = true
		}
		a.openings = map[*program.Node]*opening{}
		a.afterDeferred = a.Config.WithDependents(func(n *program.Node) bool { return n.Resource != nil && deferred[n.Resource.Addr] })
	}
	if a.afterDeferred[n.Index] {
		return
	}
	p := a.ProviderOf(n.Resource)
	a.openings[n] = &opening{resource: n.Resource}
	id := a.add(schedule.Chore, &task{kind: openTask, provider: p, opening: a.openings[n]})
	a.follow(n, id)
	a.graph.Order(a.connectionOf(p), id)
	a.graph.Order(id, schedule.ID(n.Index))
}

// addClosings closes each ephemeral resource after its last user: whatever reads it, by way of values, other
// ephemeral resources or a provider's settings. After a failure or an interrupt the job closes what is left.
func (a *applier) addClosings() {
	// The data source of a check is read after all else.
	if len(a.openings) == 0 || slices.ContainsFunc(a.checks, func(c *program.Check) bool { return c.Data != nil }) {
		return
	}
	tasks, unused := a.tasks, map[*program.Node]schedule.ID{}
	for i, n := range a.Config.Nodes {
		done := schedule.ID(i)
		carries := slices.ContainsFunc(n.Edges, func(edge program.Edge) bool { return unused[edge.To] != 0 })
		if o := a.openings[n]; o != nil {
			done = a.add(schedule.Background, &task{kind: closeTask, opening: o})
		} else if carries && n.Kind != program.ResourceNode {
			done = a.add(schedule.Join, nil)
		}
		if done != schedule.ID(i) {
			unused[n] = done
			a.graph.Order(schedule.ID(i), done)
		}
		for _, edge := range n.Edges {
			if unused[edge.To] != 0 {
				a.graph.Order(done, unused[edge.To])
			}
		}
	}
	for id, t := range tasks {
		if t != nil && t.provider != nil && unused[t.provider.Config.Node] != 0 {
			a.graph.Order(schedule.ID(id), unused[t.provider.Config.Node])
		}
	}
}

func (a *applier) open(ctx context.Context, o *opening, running *schedule.Task) bool {
	if running.Part != schedule.Whole {
		opened, ok := calls.Open(ctx, a.Job, o.resource, o.instances[running.Part], false)
		a.table.Of(o.resource).Values[running.Part], o.closes[running.Part] = opened.Value, opened.Close
		return ok
	}
	instances, known, problems := a.table.Expand(a.Evaluator, o.resource)
	if known {
		o.instances, o.closes = instances, make([]func(), len(instances))
		a.table.Set(o.resource, values.NewInstances(instances))
		running.Split(len(instances))
	}
	return a.Report.Add(problems...)
}

func (o *opening) close() {
	for _, closeIt := range o.closes {
		if closeIt != nil {
			closeIt()
		}
	}
}
