package planner

import (
	"context"
	"slices"
	"time"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// prerequisiteWaits give what the last round has made, such as a Kubernetes kind, time to show.
var prerequisiteWaits = []time.Duration{time.Second, 2 * time.Second, 4 * time.Second}

func awaitsPrerequisite(d *plan.Deferred) bool { return d.Reason == plan.PrerequisiteAbsent }

// planPatiently plans a later round again, with fresh providers, while they defer all that is left.
func planPatiently(ctx context.Context, j *job.Job, stored *state.State, request Request, earlier History) *planner {
	for attempt := 0; earlier.round > 0 && attempt < len(prerequisiteWaits); attempt++ {
		if p := planRound(ctx, j, stored.Clone(), request, earlier, true); !p.stalled {
			return p
		}
		j.RetireRemote()
		select {
		case <-ctx.Done():
		case <-time.After(prerequisiteWaits[attempt]):
		}
	}
	return planRound(ctx, j, stored, request, earlier, false)
}

// deferPostponed takes out of the round each resource of which a provider could not plan an instance yet.
// The other instances wait too, since a resource is planned in one round only.
func (p *planner) deferPostponed(context.Context) {
	postponed := map[*node]bool{}
	for _, r := range p.Config.Resources {
		n := &p.nodes[r.Node.Index]
		if n.postponed.Load() == nil {
			continue
		}
		postponed[n], n.deferred, n.settled, n.changes = true, true, false, nil
		p.plan.Deferred = append(p.plan.Deferred, &plan.Deferred{
			Addr: r.Addr, Provider: p.ProviderOf(r).Addr, Reason: plan.PrerequisiteAbsent, WaitsFor: p.causes(r.Node, anyEdge),
		})
		for _, o := range n.objects {
			o.planned = false
		}
	}
	if len(postponed) == 0 {
		return
	}
	waits := func(addr addrs.Instance) bool {
		r := p.declarationOf(addr)
		return r != nil && postponed[&p.nodes[r.Node.Index]]
	}
	p.plan.Changes = slices.DeleteFunc(p.plan.Changes, func(c *plan.Change) bool { return waits(c.Addr.Instance) })
	p.plan.Checks = slices.DeleteFunc(p.plan.Checks, func(c plan.Check) bool { return waits(c.Addr) })
	p.objects = slices.DeleteFunc(p.objects, func(o *storedObject) bool { return o.imported && waits(o.addr.Instance) })
}
