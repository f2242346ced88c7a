package applier

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// order builds the schedule and returns how many steps it has. Writes follow the
// program: the first IDs are joins that stand for the ends of its nodes.
func (a *applier) order() (steps int) {
	for range a.Config.Nodes {
		a.add(schedule.Join, nil)
	}
	for i, n := range a.Config.Nodes {
		a.follow(n, schedule.ID(i))
	}
	a.prepareConnections()
	o := ordering{applier: a, scopes: map[*program.Node]eval.Scope{}, groups: map[state.Dependency]*groups{}}
	o.inModule, o.crossed = map[addrs.Resource]*groups{}, resourcesMovedAcross(a.plan)
	for _, change := range a.plan.Changes {
		steps += o.addSteps(change)
	}
	for _, check := range a.plan.Checks {
		if i, found := findChange(a.plan, check.Addr.Current()); found && !check.Known && a.plan.Changes[i].Action == plan.NoOp {
			o.within(a.Config.ByAddr[check.Addr.Declaration()], check.Addr.Resource, a.add(schedule.Chore, &task{kind: checkTask, change: a.plan.Changes[i]}))
		}
	}
	o.orderDeletes()
	a.addOutputs()
	a.addChecks()
	a.addComputed()
	a.addClosings()
	return steps
}

func (a *applier) add(kind schedule.Kind, t *task) schedule.ID {
	a.tasks = append(a.tasks, t)
	id := a.graph.Add(kind)
	if kind == schedule.Step && t.provider != nil {
		a.graph.Assign(id, a.lanes[t.provider.Index])
	}
	return id
}

// follow makes a task wait for all that a node depends on.
func (a *applier) follow(n *program.Node, id schedule.ID) {
	for _, edge := range n.Edges {
		a.graph.Order(schedule.ID(edge.To.Index), id)
	}
}

func (a *applier) prepareConnections() {
	written := map[addrs.Declaration]bool{}
	for _, change := range a.plan.Changes {
		if change.Action.Writes() {
			written[change.Addr.Instance.Declaration()] = true
		}
	}
	a.afterWrite = a.Config.WithDependents(func(n *program.Node) bool { return n.Kind == program.ResourceNode && written[n.Resource.Addr] })
	a.connections, a.lanes = make([]connection, len(a.Providers)), a.ChangingLanes()
	for i, p := range a.Providers {
		a.connections[i] = connection{id: schedule.None, stale: p.Config.Node != nil && a.afterWrite[p.Config.Node.Index]}
	}
}

// connectionOf returns the task that configures a provider. Only those that a step needs have one.
func (a *applier) connectionOf(p *job.Provider) schedule.ID {
	c := &a.connections[p.Index]
	if c.id == schedule.None && p.IsBlock() {
		c.id = a.add(schedule.Join, nil)
		for _, instance := range p.Instances {
			a.graph.Order(a.connectionOf(instance), c.id)
		}
	} else if c.id == schedule.None {
		c.id = a.add(schedule.Background, &task{kind: providerTask, provider: p})
		if _, prior := a.plan.PriorProviders[p.Addr]; !prior && p.Config.Node != nil {
			a.follow(p.Config.Node, c.id)
			a.read[p.Config.Node.Index] = true
		}
		a.Warm(p)
	}
	return c.id
}

func (a *applier) addOutputs() {
	if a.plan.Mode != plan.Normal {
		return
	}
	changed := map[string]bool{}
	for _, output := range a.plan.Outputs {
		changed[output.Name] = output.Action == plan.Create || output.Action == plan.Update
	}
	for _, output := range a.Config.Outputs {
		if changed[output.Name] || a.mayBeUndecided(output.Node) {
			a.read[output.Node.Index] = true
			a.graph.Order(schedule.ID(output.Node.Index), a.add(schedule.Chore, &task{kind: outputTask, output: output}))
		}
	}
}

// addComputed adds the values, module instances and ephemeral resources that this round reads. It stops at other resources, whose
// values are in the plan: working out the rest could fail on what a target has left out.
func (a *applier) addComputed() {
	for i, n := range slices.Backward(a.Config.Nodes) {
		if !a.read[i] && !a.mayBeUndecided(n) {
			continue
		}
		for _, edge := range n.Edges {
			if edge.To.Kind != program.ResourceNode && edge.To.Kind != program.ProviderNode || edge.To.Resource.IsEphemeral() {
				a.read[edge.To.Index] = true
			}
		}
		if n.Resource.IsEphemeral() {
			a.addOpening(n)
		} else if n.Computed() {
			id := a.add(schedule.Chore, &task{kind: settleTask, computed: n})
			a.follow(n, id)
			a.graph.Order(id, schedule.ID(i))
		}
	}
}

// mayBeUndecided reports whether a value or an output has conditions that the plan may have been unable to check.
func (a *applier) mayBeUndecided(n *program.Node) bool {
	conditional := n.Kind == program.ValueNode && len(n.Value.Conditions()) > 0 || n.Kind == program.OutputNode && len(n.Output.Preconditions) > 0
	return conditional && a.afterWrite[n.Index] && !a.plan.Limited()
}

// ordering is what is needed only while the schedule is built.
type ordering struct {
	*applier
	// scopes lets the spans of one resource share what is the same in all of them.
	scopes          map[*program.Node]eval.Scope
	writes, deletes []schedule.ID
	groups          map[state.Dependency]*groups
	// inModule has the steps of groups again, by their instance of a keyed module.
	inModule map[addrs.Resource]*groups
	crossed  map[state.Dependency]bool
}

// addSteps splits a change into its steps, and returns how many there are.
func (o *ordering) addSteps(change *plan.Change) int {
	switch change.Action {
	case plan.NoOp:
		return 0
	case plan.Create, plan.Read, plan.Update:
		o.addWrite(change, change.Action, "")
	case plan.Forget:
		o.add(schedule.Step, &task{action: plan.Forget, change: change})
	case plan.Delete:
		if change.DeleteWaits {
			return 0
		}
		o.addDelete(change, "")
	case plan.DeleteThenCreate:
		o.graph.Order(o.addDelete(change, ""), o.addWrite(change, plan.Create, ""))
		return 2
	case plan.CreateThenDelete, plan.CreateThenForget:
		deposed := state.NewDeposedKey()
		create := o.addWrite(change, plan.Create, deposed)
		switch {
		case change.DeleteWaits:
			return 1
		case change.Action == plan.CreateThenForget:
			o.graph.Order(create, o.add(schedule.Step, &task{action: plan.Forget, change: change, deposed: deposed}))
		default:
			o.graph.Order(create, o.addDelete(change, deposed))
		}
		return 2
	}
	return 1
}

func (o *ordering) addWrite(change *plan.Change, action plan.Action, deposed string) schedule.ID {
	r := o.Config.ByAddr[change.Addr.Instance.Declaration()]
	p := o.ProviderOf(r)
	if r.ProviderKey != nil {
		p = o.ProviderAt(change.Provider)
	}
	id := o.add(schedule.Step, &task{action: action, change: change, deposed: deposed, provider: p})
	o.graph.Order(o.connectionOf(p), id)
	o.within(r, change.Addr.Instance.Resource, id)
	o.writes = append(o.writes, id)
	return id
}

func (o *ordering) addDelete(change *plan.Change, deposed string) schedule.ID {
	p := o.ProviderAt(change.Provider)
	id := o.add(schedule.Step, &task{action: plan.Delete, change: change, deposed: deposed, provider: p})
	o.graph.Order(o.connectionOf(p), id)
	o.deletes = append(o.deletes, id)
	return id
}
