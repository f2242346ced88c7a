package planner

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// node is what this round has found out about one node of the graph.
type node struct {
	// objects lists the stored objects of a managed resource, in order.
	objects []*storedObject
	// needed tells where a target needs it, with all the instances that it has there.
	needed extent
	// settled tells that it is planned, in this round or an earlier one.
	settled bool
	// deferred and failed pass on to whatever depends on it.
	deferred bool
	failed   atomic.Bool
	// postponed is what its provider said in deferring an instance. It passes on as deferred.
	postponed atomic.Pointer[diag.List]
	// triggers judges its ReplaceTriggeredBy.
	triggers map[values.Place]judgement
	// pending tells that it changes in this round, and upstreamPending that a managed resource which it
	// depends on does. Both cover all instances of its module.
	pending         atomic.Bool
	upstreamPending bool
	waitsFor        []addrs.Declaration

	// instances is nil while the keys are not known. changes is in its order, and may have gaps.
	instances *values.Instances
	changes   []*plan.Change
	// imports is in the order of their addresses.
	imports []eval.Import
	// expanded lasts while the instances are being planned.
	expanded []values.Instance
}

func (n *node) waits() bool { return n.deferred || n.postponed.Load() != nil }

// drops reports whether the program is known not to have an instance of a resource that it declares.
func (p *planner) drops(r *program.Resource, addr addrs.Instance) bool {
	instances := p.nodes[r.Node.Index].instances
	if instances == nil {
		return p.table.Lacks(r.Module, addr.Resource.Module)
	}
	_, found := instances.Find(values.PlaceOf(addr))
	return !found
}

// current returns the stored object of an instance, or nil.
func (n *node) current(addr addrs.Instance) *storedObject {
	if i, found := slices.BinarySearchFunc(n.objects, &storedObject{addr: addr.Current()}, compareObjects); found {
		return n.objects[i]
	}
	return nil
}

// planProgram plans the declared resources and the outputs.
func (p *planner) planProgram(ctx context.Context) {
	w := walk{selected: p.selectNodes(), used: make([]bool, len(p.Providers))}
	for _, r := range p.Config.Resources {
		n := &p.nodes[r.Node.Index]
		if p.earlier.nodes != nil && p.earlier.nodes[r.Node.Index].settled {
			earlier := &p.earlier.nodes[r.Node.Index]
			n.settled, n.instances, n.changes = true, earlier.instances, earlier.changes
			p.table.Set(r, p.earlier.Values.Of(r))
		} else if w.selected[r.Node.Index] && !r.IsEphemeral() {
			w.used[p.ProviderOf(r).Index] = true
		}
	}
	for _, o := range p.objects {
		unsettled := o.resource != nil && !p.nodes[o.resource.Node.Index].settled
		if !o.keyed() && p.covers(o.addr.Instance) && (unsettled || p.unwanted(o) && p.reachable(o)) {
			w.load = append(w.load, o)
		}
	}
	unsettled := func(r *program.Resource) bool { return !p.nodes[r.Node.Index].settled }
	needed := p.needEphemerals(&w, unsettled)
	w.calls = unsettled
	w.provider = func(provider *job.Provider) {
		if w.used[provider.Index] {
			p.planProvider(provider)
		}
	}
	w.node = func(n *program.Node, task *schedule.Task) {
		switch {
		case n.Kind == program.OutputNode:
			p.planOutput(n.Output, p.table)
		case n.Kind == program.CheckNode:
			p.planCheck(n.Check)
		case n.Kind != program.ResourceNode:
			p.passThrough(n)
		case n.Resource.IsEphemeral():
			p.planEphemeral(ctx, n.Resource, needed[n.Index], task)
		case task.Part != schedule.Whole:
			p.planInstance(ctx, n.Resource, task.Part, task)
		case !p.nodes[n.Index].settled:
			p.planResource(ctx, n.Resource, task)
		}
	}
	p.walk(ctx, w)
	for i := range p.nodes {
		p.nodes[i].expanded = nil
	}
	p.dropOutputs()
	p.dropData(func(addr addrs.Instance) bool {
		r := p.Config.ByAddr[addr.Declaration()]
		return p.covers(addr) && (r == nil || p.drops(r, addr))
	})
	p.checkReplacements()
}

// inherit takes over what holds up the dependencies of a node.
func (p *planner) inherit(at *program.Node) {
	n := &p.nodes[at.Index]
	for _, edge := range at.Edges {
		other := &p.nodes[edge.To.Index]
		n.deferred = n.deferred || other.waits()
		n.upstreamPending = n.upstreamPending || other.upstreamPending || p.changing(edge.To)
		if other.failed.Load() {
			n.failed.Store(true)
		}
	}
}

// passThrough handles a node that stands between resources: a value, or a part of a module.
func (p *planner) passThrough(at *program.Node) {
	n := &p.nodes[at.Index]
	p.inherit(at)
	n.waitsFor = p.causes(at, anyEdge)
	if at.Computed() && !p.Settle(at, p.table) {
		n.failed.Store(true)
	}
}

// changing reports whether a node is a managed resource with a change in this round.
func (p *planner) changing(n *program.Node) bool {
	return n.Kind == program.ResourceNode && n.Resource.Addr.Mode == addrs.Managed && p.nodes[n.Index].pending.Load()
}

func (p *planner) planProvider(provider *job.Provider) {
	at, c := provider.Config.Node, &p.connections[provider.Index]
	if at == nil {
		p.connect(provider, p.table)
		return
	}
	if provider.Addr.Keyed() {
		p.planProviderInstance(provider)
		return
	}
	p.inherit(at)
	n := &p.nodes[at.Index]
	switch {
	case n.deferred || n.failed.Load():
		p.start(provider)
	case provider.IsBlock():
		n.deferred = p.joinInstances(provider)
	default:
		n.deferred = p.connect(provider, p.table)
	}
	if c.unknown = n.deferred; c.unknown {
		n.waitsFor = p.causes(at, anyEdge)
	}
	if c.schema == nil || !c.ready && !c.unknown {
		n.failed.Store(true)
	}
}

// planResource works out the instances of a resource, and whether they can be planned yet.
// It waits in all instances of its module if it has to in one.
func (p *planner) planResource(ctx context.Context, r *program.Resource, task *schedule.Task) {
	p.inherit(r.Node)
	n := &p.nodes[r.Node.Index]
	instances, known, problems := p.table.Expand(p.Evaluator, r)
	if !p.Report.Add(problems...) {
		n.failed.Store(true)
	}
	if known {
		n.instances = values.NewInstances(instances)
		n.changes = make([]*plan.Change, len(instances))
	}
	if !n.failed.Load() {
		n.triggers = p.judgeTriggers(r)
		p.deferIfNeeded(r, p.checkPicks(r, instances))
	}
	n.settled = !n.deferred && !n.failed.Load()
	if n.settled || known && len(instances) == 0 {
		p.table.Set(r, n.instances)
	}
	if slices.ContainsFunc(n.objects, func(o *storedObject) bool { return o.stored != nil && p.drops(r, o.addr.Instance) }) {
		n.pending.Store(true)
	}
	n.expanded = instances
	switch {
	case !known:
		p.validate(ctx, r.Addr.Unkeyed().Instance(addrs.NoKey), p.Evaluator.Scope(p.Unknowns))
	case len(instances) == 1:
		p.planInstance(ctx, r, 0, task)
		n.expanded = nil
	default:
		task.Split(len(instances))
	}
}
