package planner

import (
	"context"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// unwanted reports whether the program is known to have no use for an object.
func (p *planner) unwanted(o *storedObject) bool {
	return o.resource == nil || o.addr.Deposed != "" || p.drops(o.resource, o.addr.Instance)
}

func (p *planner) forgets(o *storedObject) bool {
	return o.stored.SkipDestroy || o.resource == nil && p.forgotten(o.addr.Instance.Declaration())
}

// reachable reports whether an object has a provider that may be asked about it.
func (p *planner) reachable(o *storedObject) bool {
	return o.provider != nil && (o.resource != nil || !p.forgets(o))
}

// planRemovals plans the end of the objects that the program has no use for.
func (p *planner) planRemovals(ctx context.Context) {
	p.remove(ctx, func(o *storedObject) bool { return p.unwanted(o) && p.covers(o.addr.Instance) })
}

// planDestroy plans the end of the targets and of whatever depends on them.
func (p *planner) planDestroy(ctx context.Context) {
	p.spareDependencies()
	affected := p.Config.WithDependents(func(n *program.Node) bool {
		return n.Kind == program.ResourceNode && p.mayDestroy(n.Resource)
	})
	dependents := p.dependentsOfTargets()
	p.remove(ctx, func(o *storedObject) bool { return p.targeted(o.addr.Instance) || dependents[o] })
	p.dropData(func(addr addrs.Instance) bool {
		r := p.Config.ByAddr[addr.Declaration()]
		return p.targeted(addr) || r != nil && slices.ContainsFunc(r.Node.Edges, func(edge program.Edge) bool { return affected[edge.To.Index] })
	})
	p.dropOutputs()
	for _, output := range p.Config.Outputs {
		if !p.plan.Limited() || affected[output.Node.Index] {
			p.dropOutput(output.Name)
		}
	}
}

// dependentsOfTargets goes by the state: a dependency that was never applied is no reason to destroy an object.
func (p *planner) dependentsOfTargets() map[*storedObject]bool {
	// Stored dependencies have no keys, so each is taken to lie in the module instances that it shares with its dependent.
	upstream, dependents := map[state.Dependency]map[addrs.Module]bool{}, map[*storedObject]bool{}
	add := func(i addrs.Instance) {
		on := state.On(i.Declaration())
		if upstream[on] == nil {
			upstream[on] = map[addrs.Module]bool{addrs.Root: true}
		}
		for _, step := range i.Resource.Module.Steps() {
			upstream[on][step.Instance] = true
		}
	}
	follows := func(from addrs.Module, dependencies *state.Dependencies) bool {
		return len(upstream) > 0 && slices.ContainsFunc(dependencies.Closure(), func(d state.Dependency) bool {
			return upstream[d] != nil && upstream[d][from.Around(d.Resource().Module)]
		})
	}
	for addr := range p.plan.State.Objects {
		if p.targets.contains(addr.Instance) {
			add(addr.Instance)
		}
	}
	// A targeted apply can leave the stored closures incomplete.
	for found := -1; found < len(dependents); {
		found = len(dependents)
		for _, o := range p.objects {
			if !dependents[o] && (follows(o.addr.Instance.Resource.Module, o.stored.Dependencies) || o.provider != nil && follows(addrs.Root, p.Upstream(o.provider))) {
				dependents[o] = true
				add(o.addr.Instance)
			}
		}
	}
	return dependents
}

func dependsOnAny(dependencies *state.Dependencies, set resourceSet) bool {
	return len(set) > 0 && slices.ContainsFunc(dependencies.Closure(), func(d state.Dependency) bool { return set[d] })
}

// remove plans a delete or a forget for each object that matches and still exists.
func (p *planner) remove(ctx context.Context, matches func(*storedObject) bool) {
	var doomed []*storedObject
	for _, o := range p.objects {
		switch {
		case o.stored == nil || !matches(o):
		case p.forgets(o):
			p.show(o, plan.Forget)
		case o.provider == nil:
			p.ReportAt(o.addr, unreachable(o.stored))
		default:
			o.doomed, doomed = true, append(doomed, o)
		}
	}
	if p.Report.Failed() {
		return
	}
	if slices.ContainsFunc(doomed, func(o *storedObject) bool { return !o.loaded }) {
		if p.observe(ctx, make([]bool, len(p.nodes)), doomed); p.Report.Failed() {
			return
		}
	}
	var graph schedule.Graph
	var left []*storedObject
	lanes := p.ReadingLanes()
	for _, o := range doomed {
		if !o.loaded || o.stored == nil {
			continue
		}
		p.Foresee(o.provider)
		if c := p.connections[o.provider.Index]; c.unknown || p.Mode == plan.Destroy {
			p.plan.PriorProviders[o.provider.Addr] = c.settings
		}
		if !o.planned {
			left = append(left, o)
			graph.Assign(graph.Add(schedule.Step), lanes[o.provider.Index])
		}
	}
	err := p.Run(ctx, &graph, func(task *schedule.Task) bool { return p.planDelete(ctx, left[task.ID]) }, nil)
	p.Report.Add(diag.FromError(err)...)
}

func spell(addr addrs.ProviderConfig) string {
	if addr.Module == addrs.Root {
		return addr.String()
	}
	return addr.String() + " of " + string(addr.Module)
}

// protected reports whether an object has PreventDestroy: by its declaration, or else as remembered.
func protected(o *storedObject) bool {
	if o.resource != nil {
		return o.addr.Deposed == "" && o.resource.Lifecycle.PreventDestroy
	}
	return o.addr.Deposed == "" && o.stored.PreventDestroy
}

func (p *planner) planDelete(ctx context.Context, o *storedObject) bool {
	s, ok := p.subject(o.addr, o.provider)
	switch {
	case !ok:
		return false
	case protected(o) && o.resource != nil:
		return s.OK(diag.Errorf(diag.Pos{}, "the plan would destroy this object, but it has PreventDestroy").
			Mend("Remove the option if the object may be destroyed, or leave it out of the plan with --exclude."))
	case protected(o):
		return s.OK(diag.Errorf(diag.Pos{}, "the program no longer declares this object, but it had PreventDestroy when it was last applied").
			Mend("To destroy it, declare it again without the option, apply, and then remove it.\n" +
				"To keep it without managing it, use infra.Forget or state rm."))
	}
	change := &plan.Change{
		Addr: o.addr, MovedFrom: o.movedFrom, Provider: o.provider.Addr, Schema: s.Schema, Action: plan.Delete, Reason: p.reasonToDelete(o),
		Before: o.value(), After: s.Null(), BeforeIdentity: o.object.Identity, Private: o.object.Private,
	}
	if s.Client.Schema().Capabilities.PlanDestroy {
		response, problems := s.Client.Plan(ctx, provider.PlanRequest{TypeName: s.TypeName(), Prior: o.object})
		if !s.Answered(ctx, problems) {
			return false
		}
		if !response.Planned.State.IsNull() {
			return s.Bug("planned an object where it was asked to plan a delete")
		}
		change.Private = response.Planned.Private
	}
	o.planned = true
	p.note(func(round *plan.Plan) { round.Changes = append(round.Changes, change) })
	return true
}

func (p *planner) reasonToDelete(o *storedObject) plan.Reason {
	switch instance := o.addr.Instance; {
	case p.Mode == plan.Destroy || o.addr.Deposed != "":
		return ""
	case o.resource == nil && o.movedFrom != addrs.Instance{}:
		return plan.DeleteBecauseNoMoveTarget
	case o.resource == nil:
		return plan.DeleteBecauseNoResourceConfig
	case p.table.Lacks(o.resource.Module, instance.Resource.Module):
		return plan.DeleteBecauseNoModule
	case instance.Key.Kind != o.resource.KeyKind():
		return plan.DeleteBecauseWrongRepetition
	case o.resource.Enabled != nil:
		return plan.DeleteBecauseDisabled
	case instance.Key.Kind == addrs.IntKeyKind:
		return plan.DeleteBecauseCountIndex
	default:
		return plan.DeleteBecauseEachKey
	}
}
