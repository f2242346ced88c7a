package planner

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// planData reads a data source now, which gives a no-op, or else plans to read it at apply.
func (p *planner) planData(ctx context.Context, s *calls.Subject, c calls.Configuration, task *schedule.Task) (*plan.Change, bool) {
	change := &plan.Change{Addr: s.Addr, Provider: s.Provider.Addr, Schema: s.Schema, Before: s.Null()}
	var stored *state.Object
	switch {
	case !c.Value.IsWhollyKnown():
		change.Reason = plan.ReadBecauseConfigUnknown
	case p.readMustWait(s.Resource, s.Addr.Instance.Resource.Module):
		change.Reason = plan.ReadBecauseDependencyPending
	}
	ok := true
	if change.Reason == "" {
		change.After, stored, ok = p.readData(ctx, s, c, task)
	} else {
		change.Action, change.After = plan.Read, s.Mark(objchange.PlannedData(s.Schema.Block, c.Value), c.Sensitive)
	}
	p.note(func(round *plan.Plan) { round.State.Apply(state.Put(s.Addr, stored)) })
	return change, ok
}

func (p *planner) readData(ctx context.Context, s *calls.Subject, c calls.Configuration, task *schedule.Task) (cty.Value, *state.Object, bool) {
	step := p.beginRead(s, cty.NilVal, task)
	value, stored, ok := s.ReadData(ctx, c)
	step.ObjectID = calls.ObjectID(value)
	p.endRead(&step, ok)
	return value, stored, ok
}

// readMustWait reports whether a read now could see what this round is about to change.
// Only a direct reference or an explicit order counts: a needless late read would make values unknown.
func (p *planner) readMustWait(r *program.Resource, in addrs.Module) bool {
	counts := func(other *program.Resource) bool {
		return p.changing(other.Node) && (other.Module != r.Module || p.changesIn(other, in))
	}
	anyUpstream := func(n *program.Node) bool {
		if !p.nodes[n.Index].upstreamPending || r.Module.Repeated == nil {
			return p.nodes[n.Index].upstreamPending
		}
		return slices.ContainsFunc(p.Dependencies(n).Closure(), func(d state.Dependency) bool { return counts(p.Config.ByAddr[d.Resource()]) })
	}
	if r.Scoped || len(r.Lifecycle.Preconditions)+len(r.Lifecycle.Postconditions) > 0 {
		return anyUpstream(r.Node)
	}
	return slices.ContainsFunc(r.Node.Edges, func(edge program.Edge) bool {
		if edge.To.Kind == program.ResourceNode {
			return counts(edge.To.Resource)
		}
		return (edge.Kind == program.ExplicitEdge || edge.To.Kind == program.ModuleStartNode) && anyUpstream(edge.To)
	})
}

// changesIn reports whether a resource that changes does so in one instance of its module.
func (p *planner) changesIn(r *program.Resource, in addrs.Module) bool {
	n := &p.nodes[r.Node.Index]
	if r.Module.Addr == addrs.Root || n.instances == nil {
		return true
	}
	from, to := n.instances.In(in)
	if slices.ContainsFunc(n.changes[from:to], func(c *plan.Change) bool { return c != nil && c.Action != plan.NoOp }) {
		return true
	}
	first, _ := slices.BinarySearchFunc(n.objects, &storedObject{addr: r.Addr.In(in).Instance(addrs.NoKey).Current()}, compareObjects)
	for _, o := range n.objects[first:] {
		if o.addr.Instance.Resource.Module != in {
			break
		}
		if o.stored != nil && p.drops(r, o.addr.Instance) {
			return true
		}
	}
	return false
}

// dropData removes stored results of data sources. Plans do not show that.
func (p *planner) dropData(unwanted func(addrs.Instance) bool) {
	for addr := range p.plan.State.Objects {
		if addr.Instance.Resource.Mode == addrs.Data && unwanted(addr.Instance) {
			p.plan.State.Apply(state.Remove(addr))
		}
	}
}
