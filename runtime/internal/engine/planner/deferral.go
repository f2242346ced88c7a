package planner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// maxCauses keeps the cost of explaining a deferral from growing with the program.
const maxCauses = 50

// deferIfNeeded leaves a resource to a later round if something that it needs is not known.
func (p *planner) deferIfNeeded(r *program.Resource, picked bool) {
	n, provider := &p.nodes[r.Node.Index], p.ProviderOf(r)
	var reason plan.DeferReason
	var through func(program.Edge) bool
	switch {
	case p.connections[provider.Index].unknown:
		reason, through = plan.ProviderConfigUnknown, func(edge program.Edge) bool { return edge.Kind == program.ProviderEdge }
	case n.deferred:
		reason, through = plan.DependencyDeferred, func(edge program.Edge) bool { return p.nodes[edge.To.Index].waits() }
	case n.instances == nil:
		reason, through = plan.InstancesUnknown, repeats
	case !picked:
		reason, through = plan.ProviderConfigUnknown, func(edge program.Edge) bool { return edge.Attribute == program.ProviderArgument }
	case !p.importsKnown(r):
		reason, through = plan.ImportUnknown, func(edge program.Edge) bool { return edge.Role == program.ForImport }
	case p.triggerUndecided(r):
		reason, through = plan.TriggerUnknown, func(edge program.Edge) bool {
			return slices.ContainsFunc(r.Lifecycle.ReplaceTriggeredBy, func(t program.Trigger) bool { return p.watched(t) == edge.To })
		}
	default:
		return
	}
	n.deferred = true
	if n.instances == nil || len(n.instances.Places) > 0 {
		deferred := &plan.Deferred{Addr: r.Addr, Provider: provider.Addr, Reason: reason, WaitsFor: p.causes(r.Node, through)}
		p.note(func(round *plan.Plan) { round.Deferred = append(round.Deferred, deferred) })
	}
}

func anyEdge(program.Edge) bool { return true }

// causes lists the nearest resources, along some edges of a node, that are yet to be applied.
func (p *planner) causes(at *program.Node, through func(program.Edge) bool) []addrs.Declaration {
	var causes []addrs.Declaration
	for _, edge := range at.Edges {
		switch other := &p.nodes[edge.To.Index]; {
		case !through(edge) || len(causes) >= maxCauses:
		case edge.To.Kind != program.ResourceNode || edge.To.Resource.IsEphemeral():
			causes = append(causes, other.waitsFor...)
		case other.waits() || other.pending.Load():
			causes = append(causes, edge.To.Resource.Addr)
		}
	}
	slices.SortFunc(causes, addrs.Declaration.Compare)
	return slices.Compact(causes)
}

// checkDeferrals makes sure that the round helps the deferred work, and does it no harm.
func (p *planner) checkDeferrals(context.Context) {
	if len(p.plan.Deferred) == 0 {
		return
	}
	if !slices.ContainsFunc(p.plan.Changes, func(c *plan.Change) bool { return c.Action.Writes() || c.Action == plan.Read }) {
		if p.stalled = p.patient && slices.ContainsFunc(p.plan.Deferred, awaitsPrerequisite); p.stalled {
			return
		}
		for _, deferred := range p.plan.Deferred {
			if said := p.nodes[p.Config.ByAddr[deferred.Addr].Node.Index].postponed.Load(); said != nil {
				p.ReportAt(deferred.Addr.Unkeyed().Instance(addrs.NoKey).Current(), append(*said,
					diag.Errorf(diag.Pos{}, "provider %s cannot plan it, and nothing is left to do that would make what it needs", deferred.Provider).
						Mend("Declare what it needs as a resource of its own, and name that in infra.DependsOn."))...)
				continue
			}
			p.ReportAt(deferred.Addr.Unkeyed().Instance(addrs.NoKey).Current(),
				diag.Errorf(diag.Pos{}, "it waits for values that are not known, and nothing is left to do that would make them known").
					Mend("If you used --target, add the resources that it refers to."))
		}
	}
	p.guardProviderUpstream()
	p.postponeDeletes()
}

// guardProviderUpstream refuses to delete what a provider's settings come from while it has a protected object.
// That object could not be reached afterwards, and is likely to go with it.
func (p *planner) guardProviderUpstream() {
	deleted := p.resourcesWhere(func(c *plan.Change) bool { return c.Action.Deletes() && c.Addr.Deposed == "" })
	for _, o := range p.objects {
		if o.stored == nil || o.planned || o.provider == nil || !p.connections[o.provider.Index].unknown || !protected(o) {
			continue
		}
		upstream := p.Upstream(o.provider).Closure()
		if i := slices.IndexFunc(upstream, func(d state.Dependency) bool { return deleted[d] }); i >= 0 {
			p.ReportAt(o.addr, diag.Errorf(diag.Pos{}, "it has PreventDestroy, and the plan would destroy %s, which its provider %s is configured from",
				upstream[i], o.provider.Addr).Mend("Undo the change to %s, or remove the option if this object may be lost.", upstream[i]))
		}
	}
}

func (p *planner) resourcesWhere(matches func(*plan.Change) bool) resourceSet {
	resources := resourceSet{}
	for _, change := range p.plan.Changes {
		if matches(change) {
			resources[resourceOf(change)] = true
		}
	}
	return resources
}

// some names the first few and counts the rest.
func some(names []string) string {
	const most = 10
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
