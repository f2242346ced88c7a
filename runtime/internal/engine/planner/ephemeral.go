package planner

import (
	"context"
	"slices"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
)

// needEphemerals returns, by node, what a walk has to open, and adds those providers to it: the ephemeral resources
// behind its outputs, its checks, the providers that it uses, and the resources whose arguments it evaluates.
func (p *planner) needEphemerals(w *walk, evaluates func(*program.Resource) bool) []bool {
	needed := make([]bool, len(p.nodes))
	for _, o := range w.load {
		w.used[o.provider.Index] = true
	}
	for i, n := range slices.Backward(p.Config.Nodes) {
		switch needed[i] = needed[i] || p.renewing; {
		case !w.selected[i]:
			needed[i] = false
		case n.Resource.IsEphemeral():
			provider := p.ProviderOf(n.Resource)
			w.used[provider.Index] = w.used[provider.Index] || needed[i]
		case n.Kind == program.ResourceNode:
			needed[i] = evaluates(n.Resource)
		case n.Kind == program.ProviderNode:
			needed[i] = w.uses(p.ProviderIn(n))
		case n.Kind == program.OutputNode || n.Kind == program.CheckNode || n.Kind == program.ValueNode && len(n.Value.Conditions()) > 0:
			needed[i] = true
		}
		for _, edge := range n.Edges {
			needed[edge.To.Index] = needed[edge.To.Index] || needed[i]
		}
	}
	return needed
}

// planEphemeral opens the instances that it can, and leaves the rest unknown. Unlike
// other resources, an ephemeral one is never settled or deferred: each round and each apply opens its own.
func (p *planner) planEphemeral(ctx context.Context, r *program.Resource, needed bool, task *schedule.Task) {
	n := &p.nodes[r.Node.Index]
	if task.Part != schedule.Whole {
		instance := n.expanded[task.Part]
		opened, ok := calls.Open(ctx, p.Job, r, instance, p.readMustWait(r, instance.Module))
		if p.table.Of(r).Values[task.Part] = opened.Value; !ok {
			n.failed.Store(true)
		}
		return
	}
	if p.passThrough(r.Node); !needed || n.deferred || n.failed.Load() {
		return
	}
	instances, known, problems := p.table.Expand(p.Evaluator, r)
	if !p.Report.Add(problems...) {
		n.failed.Store(true)
	} else if known {
		n.expanded = instances
		p.table.Set(r, values.NewInstances(instances))
		task.Split(len(instances))
	}
}
