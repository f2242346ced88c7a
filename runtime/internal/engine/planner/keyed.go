package planner

import (
	"context"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
)

// Which instance of a provider block a resource picks is known only when the walk reaches the resource.
// Until then, and for good if it is no longer declared, an object has the provider that the state names.

// keyed reports whether an object's resource picks an instance of a provider.
func (o *storedObject) keyed() bool { return o.resource != nil && o.resource.ProviderKey != nil }

// keepStoredProvider takes the place of the block that a keyed object has been given. The result may be nil.
func (p *planner) keepStoredProvider(o *storedObject, was addrs.ProviderConfig) {
	block := o.provider
	if o.provider = nil; was.Source.Matches(block.Addr.Source) {
		if o.stored.Provider != was {
			o.amend().Provider = was // A change of type has gone through the block.
		}
		o.provider = p.ProviderFor(o.stored)
	}
}

// uses reports whether a walk needs a provider, or any instance of it.
func (w *walk) uses(provider *job.Provider) bool {
	return w.used[provider.Index] || slices.ContainsFunc(provider.Instances, w.uses)
}

// planProviderInstance only reads the node that it shares with the other instances.
func (p *planner) planProviderInstance(instance *job.Provider) {
	c := &p.connections[instance.Index]
	failed := false
	for _, edge := range instance.Config.Node.Edges {
		other := &p.nodes[edge.To.Index]
		c.unknown, failed = c.unknown || other.waits(), failed || other.failed.Load()
	}
	if !c.unknown && !failed {
		c.unknown = p.connect(instance, p.table)
	}
}

// joinInstances comes after those, and reports whether any is unknown. All that uses the block then waits.
func (p *planner) joinInstances(block *job.Provider) (unknown bool) {
	ready := p.start(block)
	for _, instance := range block.Instances {
		c := p.connections[instance.Index]
		unknown, ready = unknown || c.unknown, ready && c.ready
	}
	p.connections[block.Index].ready = ready
	return unknown
}

// checkPicks reports whether each instance of a resource knows its provider, and fails its node for one that has none.
func (p *planner) checkPicks(r *program.Resource, instances []values.Instance) (known bool) {
	known = true
	for i := 0; r.ProviderKey != nil && i < len(instances); i++ {
		if addr := instances[i].Of(r); p.covers(addr) {
			picked, ok := p.Pick(r, addr, instances[i].Scope)
			if known = known && picked != nil; !ok {
				p.nodes[r.Node.Index].failed.Store(true)
			}
		}
	}
	return known
}

// loadPicked loads the object of a keyed instance, through the provider that the program now gives it.
func (p *planner) loadPicked(ctx context.Context, s *calls.Subject, task *schedule.Task) {
	if o := p.nodes[s.Resource.Node.Index].current(s.Addr.Instance); o != nil {
		o.provider = s.Provider
		p.load(ctx, o, task)
	}
}

func unreadable(o *storedObject) diag.Diagnostic {
	return diag.Errorf(diag.Pos{}, "it cannot be read without provider %s, which the program no longer declares", spell(o.stored.Provider)).
		Mend("Apply first, so that the state learns which instance of %s has it.", o.resource.Provider.Addr)
}
