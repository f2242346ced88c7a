package planner

import (
	"context"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/moves"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/engine/values"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// unwanted reports whether the program is known to have no use for an object.
func (p *planner) unwanted(h *holding) bool {
	return h.resource == nil || h.addr.Deposed != "" || p.nodes[h.resource.Node.Index].drops(h.addr.Instance.Key)
}

func (p *planner) forgets(h *holding) bool {
	return h.stored.SkipDestroy || h.resource == nil && p.forgotten.contains(h.addr.Instance)
}

// reachable reports whether an object has a provider that may be asked about it.
func (p *planner) reachable(h *holding) bool {
	return h.provider != nil && (h.resource != nil || !p.forgets(h))
}

// planRemovals plans the end of the objects that the program has no use for.
func (p *planner) planRemovals(ctx context.Context) {
	p.remove(ctx, func(h *holding) bool { return p.unwanted(h) && p.covers(h.addr.Instance) })
}

// planDestroy plans the end of the targets and of whatever depends on them.
func (p *planner) planDestroy(ctx context.Context) {
	affected := job.WithDependents(p.Config, func(n *program.Node) bool {
		return n.Kind == program.ResourceNode && p.targets.touches(n.Resource.Addr)
	})
	dependents := p.dependentsOfTargets()
	p.remove(ctx, func(h *holding) bool { return p.targeted(h.addr.Instance) || dependents[h] })
	p.dropData(func(addr addrs.Instance) bool {
		r := p.Config.ByAddr[addr.Resource]
		return p.targeted(addr) || r != nil && slices.ContainsFunc(r.Node.Edges, func(edge program.Edge) bool { return affected[edge.To.Index] })
	})
	p.dropOutputs()
	for _, output := range p.Config.Outputs {
		if len(p.Targets) == 0 || affected[output.Node.Index] {
			p.dropOutput(output.Name)
		}
	}
}

// dependentsOfTargets goes by the state: a dependency that was never applied is no reason to destroy an object.
func (p *planner) dependentsOfTargets() map[*holding]bool {
	upstream, dependents := map[state.Dependency]bool{}, map[*holding]bool{}
	for addr := range p.plan.State.Objects {
		if p.targets.contains(addr.Instance) {
			upstream[state.On(moves.Declared(addr.Instance.Resource))] = true
		}
	}
	// A targeted apply can leave the stored closures incomplete.
	for found := -1; found < len(dependents); {
		found = len(dependents)
		for _, h := range p.holdings {
			if !dependents[h] && (dependsOnAny(h.stored.Dependencies, upstream) || h.provider != nil && dependsOnAny(p.Upstream(h.provider), upstream)) {
				dependents[h], upstream[state.On(moves.Declared(h.addr.Instance.Resource))] = true, true
			}
		}
	}
	return dependents
}

func dependsOnAny(dependencies *state.Dependencies, set map[state.Dependency]bool) bool {
	return len(set) > 0 && slices.ContainsFunc(dependencies.Closure(), func(d state.Dependency) bool { return set[d] })
}

// remove plans a delete or a forget for each object that matches and still exists.
func (p *planner) remove(ctx context.Context, matches func(*holding) bool) {
	var doomed []*holding
	for _, h := range p.holdings {
		switch {
		case h.stored == nil || !matches(h):
		case p.forgets(h):
			p.show(h, plan.Forget)
		case h.provider == nil:
			p.ReportAt(h.addr, diag.Errorf(diag.Pos{}, "it cannot be deleted without provider %s, which the program no longer declares", spell(h.stored.Provider)+h.stored.ProviderKey.String()).
				Mend("Keep that provider declared until its objects are deleted. To leave the object in place, use infra.Forget or state rm."))
		default:
			doomed = append(doomed, h)
		}
	}
	if p.Report.Failed() {
		return
	}
	if slices.ContainsFunc(doomed, func(h *holding) bool { return !h.loaded }) {
		if p.observe(ctx, make([]bool, len(p.nodes)), doomed); p.Report.Failed() {
			return
		}
	}
	doomed = slices.DeleteFunc(doomed, func(h *holding) bool { return !h.loaded || h.stored == nil })
	var graph schedule.Graph
	for _, h := range doomed {
		graph.Add(schedule.Step)
		if c := p.connections[h.provider.Index]; c.unknown || p.Mode == plan.Destroy {
			p.plan.PriorProviders[h.provider.Addr] = c.settings
		}
	}
	err := p.Run(ctx, &graph, func(task *schedule.Task) bool { return p.planDelete(ctx, doomed[task.ID]) }, nil)
	p.Report.Add(diag.FromError(err)...)
}

func spell(addr addrs.ProviderConfig) string {
	if addr.Module == addrs.Root {
		return addr.String()
	}
	return addr.String() + " of " + string(addr.Module)
}

// protected reports whether an object has PreventDestroy: by its declaration, or else as remembered.
func protected(h *holding) bool {
	if h.resource != nil {
		return h.addr.Deposed == "" && h.resource.Lifecycle.PreventDestroy
	}
	return h.addr.Deposed == "" && h.stored.PreventDestroy
}

func (p *planner) planDelete(ctx context.Context, h *holding) bool {
	s, ok := p.subject(h.addr, h.provider)
	switch {
	case !ok:
		return false
	case protected(h) && h.resource != nil:
		return s.OK(diag.Errorf(diag.Pos{}, "the plan would destroy this object, but it has PreventDestroy").
			Mend("Remove the option if the object may be destroyed, or leave it out of the plan with --target."))
	case protected(h):
		return s.OK(diag.Errorf(diag.Pos{}, "the program no longer declares this object, but it had PreventDestroy when it was last applied").
			Mend("To destroy it, declare it again without the option, apply, and then remove it.\n" +
				"To keep it without managing it, use infra.Forget or state rm."))
	}
	change := &plan.Change{
		Addr: h.addr, MovedFrom: h.movedFrom, Provider: h.provider.Addr, Schema: s.Schema, Action: plan.Delete, Reason: p.reasonToDelete(h),
		Before: h.value(), After: s.Null(), BeforeIdentity: h.object.Identity, Private: h.object.Private,
	}
	if s.Client.Schema().Capabilities.PlanDestroy {
		response, problems := s.Client.Plan(ctx, provider.PlanRequest{TypeName: s.TypeName(), Prior: h.object})
		if !s.Answered(ctx, problems) {
			return false
		}
		if !response.Planned.State.IsNull() {
			return s.Bug("planned an object where it was asked to plan a delete")
		}
		change.Private = response.Planned.Private
	}
	h.planned = true
	p.note(func(round *plan.Plan) { round.Changes = append(round.Changes, change) })
	return true
}

func (p *planner) reasonToDelete(h *holding) plan.Reason {
	switch instance := h.addr.Instance; {
	case p.Mode == plan.Destroy || h.addr.Deposed != "":
		return ""
	case h.resource == nil && h.movedFrom != addrs.Instance{}:
		return plan.DeleteBecauseNoMoveTarget
	case h.resource == nil && p.Config.ByAddr[moves.Declared(instance.Resource)] != nil:
		return plan.DeleteBecauseNoModule
	case h.resource == nil:
		return plan.DeleteBecauseNoResourceConfig
	case instance.Key.Kind != values.KeyKind(h.resource):
		return plan.DeleteBecauseWrongRepetition
	case instance.Key.Kind == addrs.IntKeyKind:
		return plan.DeleteBecauseCountIndex
	default:
		return plan.DeleteBecauseEachKey
	}
}
