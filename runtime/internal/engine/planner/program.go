package planner

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/engine/values"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// node is what this round has found out about one node of the graph.
type node struct {
	// objects lists the stored objects of a managed resource, in order.
	objects []*storedObject
	// whole tells that a target needs it with all of its instances.
	whole bool
	// settled tells that it is planned, in this round or an earlier one.
	settled bool
	// deferred and failed pass on to whatever depends on it.
	deferred bool
	failed   atomic.Bool
	// pending tells that it changes in this round, and upstreamPending that a managed resource which it depends on does.
	pending         atomic.Bool
	upstreamPending bool
	waitsFor        []addrs.Declaration

	// instances is nil while the keys are not known. changes is in its order, and may have gaps.
	instances *values.Instances
	changes   []*plan.Change
	// expansion lasts while the instances are being planned.
	expansion *expansion
}

type expansion struct {
	scope     eval.Scope
	instances []eval.Instance
	// validateOnly is set for a resource that cannot be planned.
	validateOnly bool
}

// drops reports whether the program is known to have no instance with this key.
func (n *node) drops(key addrs.Key) bool {
	if n.instances == nil {
		return false
	}
	_, found := n.instances.Find(key)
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
		} else if w.selected[r.Node.Index] {
			w.used[p.ProviderOf(r).Index] = true
		}
	}
	for _, o := range p.objects {
		unsettled := o.resource != nil && !p.nodes[o.resource.Node.Index].settled
		if p.covers(o.addr.Instance) && (unsettled || p.unwanted(o) && p.reachable(o)) {
			w.load = append(w.load, o)
		}
	}
	w.provider = func(provider *job.Provider) {
		if w.used[provider.Index] {
			p.planProvider(ctx, provider)
		}
	}
	w.node = func(n *program.Node, task *schedule.Task) {
		switch {
		case n.Kind == program.OutputNode:
			p.planOutput(n.Output, p.table)
		case n.Kind != program.ResourceNode:
			p.inherit(n)
			p.nodes[n.Index].waitsFor = p.causes(n, anyEdge)
		case task.Part != schedule.Whole:
			p.planInstance(ctx, n.Resource, task.Part, task)
		case !p.nodes[n.Index].settled:
			p.planResource(ctx, n.Resource, task)
		}
	}
	p.walk(ctx, w)
	for i := range p.nodes {
		p.nodes[i].expansion = nil
	}
	p.dropOutputs()
	p.dropData(func(addr addrs.Instance) bool {
		r := p.Config.ByAddr[addr.Declaration()]
		return p.covers(addr) && (r == nil || p.nodes[r.Node.Index].drops(addr.Key))
	})
	p.warnOfIdleReplacements()
}

// inherit takes over what holds up the dependencies of a node.
func (p *planner) inherit(at *program.Node) {
	n := &p.nodes[at.Index]
	for _, edge := range at.Edges {
		other := &p.nodes[edge.To.Index]
		n.deferred = n.deferred || other.deferred
		n.upstreamPending = n.upstreamPending || other.upstreamPending || p.changing(edge.To)
		if other.failed.Load() {
			n.failed.Store(true)
		}
	}
}

// changing reports whether a node is a managed resource with a change in this round.
func (p *planner) changing(n *program.Node) bool {
	return n.Kind == program.ResourceNode && n.Resource.Addr.Mode == addrs.Managed && p.nodes[n.Index].pending.Load()
}

func (p *planner) planProvider(ctx context.Context, provider *job.Provider) {
	at, c := provider.Config.Node, &p.connections[provider.Index]
	if at == nil {
		p.connect(ctx, provider, p.table)
		return
	}
	p.inherit(at)
	n := &p.nodes[at.Index]
	if n.deferred || n.failed.Load() {
		p.start(provider)
	} else {
		n.deferred = p.connect(ctx, provider, p.table)
	}
	if c.unknown = n.deferred; c.unknown {
		n.waitsFor = p.causes(at, anyEdge)
	}
	if c.client == nil || !c.ready && !c.unknown {
		n.failed.Store(true)
	}
}

// planResource works out the instances of a resource, and whether they can be planned yet.
func (p *planner) planResource(ctx context.Context, r *program.Resource, task *schedule.Task) {
	p.inherit(r.Node)
	n, scope := &p.nodes[r.Node.Index], p.Evaluator.Scope(p.table)
	instances, known, problems := scope.Expand(r)
	if !p.Report.Add(problems...) {
		n.failed.Store(true)
	}
	if known {
		n.instances = values.NewInstances(keysOf(instances))
		n.changes = make([]*plan.Change, len(instances))
	}
	if !n.failed.Load() {
		p.deferIfNeeded(r, scope)
	}
	n.settled = !n.deferred && !n.failed.Load()
	if n.settled || known && len(instances) == 0 {
		p.table.Set(r, n.instances)
	}
	if slices.ContainsFunc(n.objects, func(o *storedObject) bool { return o.stored != nil && n.drops(o.addr.Instance.Key) }) {
		n.pending.Store(true)
	}
	n.expansion = &expansion{scope, instances, !n.settled}
	switch {
	case !known:
		p.validate(ctx, r.Addr.Unkeyed().Instance(addrs.NoKey), p.Evaluator.Scope(eval.Unknowns{}))
	case len(instances) == 1:
		p.planInstance(ctx, r, 0, task)
		n.expansion = nil
	default:
		task.Split(len(instances))
	}
}

func keysOf(instances []eval.Instance) []addrs.Key {
	keys := make([]addrs.Key, len(instances))
	for i, instance := range instances {
		keys[i] = instance.Key
	}
	return keys
}

// validate finds the mistakes of a resource that cannot be planned, before anything changes.
func (p *planner) validate(ctx context.Context, addr addrs.Instance, scope eval.Scope) {
	provider := p.ProviderOf(p.Config.ByAddr[addr.Declaration()])
	if p.connections[provider.Index].client == nil {
		return
	}
	if s, ok := p.subject(addr.Current(), provider); ok {
		if c, ok := s.Evaluate(scope); ok {
			s.Validate(ctx, c)
		}
	}
}

func (p *planner) planInstance(ctx context.Context, r *program.Resource, place int, task *schedule.Task) {
	n := &p.nodes[r.Node.Index]
	instance := n.expansion.instances[place]
	addr, scope := r.Addr.Unkeyed().Instance(instance.Key), n.expansion.scope.Instance(instance)
	switch {
	case !p.covers(addr):
	case n.expansion.validateOnly:
		p.validate(ctx, addr, scope)
	case !p.planChecked(ctx, r, place, scope, task):
		n.failed.Store(true)
	}
}

// planChecked plans one instance between its preconditions and its postconditions.
func (p *planner) planChecked(ctx context.Context, r *program.Resource, place int, scope eval.Scope, task *schedule.Task) bool {
	n := &p.nodes[r.Node.Index]
	s, ok := p.subject(r.Addr.Unkeyed().Instance(n.instances.Keys[place]).Current(), p.ProviderOf(r))
	if !ok {
		return false
	}
	before, ok := s.Check(scope, r.Lifecycle.Preconditions)
	if !ok {
		return false
	}
	c, ok := s.Evaluate(scope)
	if !ok || !s.Validate(ctx, c) {
		return false
	}
	var change *plan.Change
	if r.Addr.Mode == addrs.Data {
		change, ok = p.planData(ctx, s, c, task)
	} else {
		change, ok = p.planManaged(ctx, s, c, task)
	}
	if !ok {
		return false
	}
	change.Validated = c.Value.IsWhollyKnown()
	n.instances.Values[place], n.changes[place] = change.After, change
	if change.Action != plan.NoOp {
		n.pending.Store(true)
	}
	after, ok := s.Check(scope.Self(change.After), r.Lifecycle.Postconditions)
	p.note(func(round *plan.Plan) {
		if r.Addr.Mode == addrs.Managed || change.Action == plan.Read {
			round.Changes = append(round.Changes, change)
		}
		if len(r.Lifecycle.Preconditions)+len(r.Lifecycle.Postconditions) > 0 {
			round.Checks = append(round.Checks, plan.Check{Addr: s.Addr.Instance, Known: before && after})
		}
	})
	return ok
}
