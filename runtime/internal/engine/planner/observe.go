package planner

import (
	"context"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/engine/values"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// observe evaluates the program against the objects as they are, not as they
// will be. It loads the objects, visits the selected nodes, configures the
// providers, and does whatever else those need.
func (p *planner) observe(ctx context.Context, selected []bool, load []*storedObject, providers ...*job.Provider) *values.Table {
	w := walk{selected: selected, used: make([]bool, len(p.Providers))}
	listed := make(map[*storedObject]bool, len(load))
	add := func(o *storedObject) {
		if !listed[o] && !o.loaded {
			listed[o], w.load, w.used[o.provider.Index] = true, append(w.load, o), true
		}
	}
	for _, o := range load {
		add(o)
	}
	for _, provider := range providers {
		w.used[provider.Index] = true
	}
	for _, provider := range p.Providers {
		if n := provider.Config.Node; n != nil && w.used[provider.Index] {
			selected[n.Index] = true
		}
	}
	for _, n := range slices.Backward(p.Config.Nodes) {
		if selected[n.Index] {
			p.selectNeeds(n, &w, add)
		}
	}
	table, unknown := p.NewTable(), make([]bool, len(p.Providers))
	w.provider = func(provider *job.Provider) {
		unknown[provider.Index] = w.used[provider.Index] && p.connect(ctx, provider, table)
	}
	expansions := make([]*expansion, len(p.nodes))
	w.node = func(n *program.Node, task *schedule.Task) {
		switch {
		case n.Kind == program.OutputNode:
			p.planOutput(n.Output, table)
		case n.Kind != program.ResourceNode:
		case task.Part != schedule.Whole:
			p.observeData(ctx, n.Resource, expansions[n.Index], table.Of(n.Resource), task)
		default:
			if expansions[n.Index] = p.observeResource(n.Resource, table); n.Resource.Addr.Mode == addrs.Data {
				task.Split(len(expansions[n.Index].instances))
			}
		}
	}
	// After an error, unknown values are only its echo.
	if p.walk(ctx, w); !p.Report.Failed() {
		for _, provider := range p.Providers {
			if unknown[provider.Index] {
				p.reportStranded(provider, w.load)
			}
		}
	}
	return table
}

// selectNeeds leaves out the arguments of managed resources, whose values come from the state.
func (p *planner) selectNeeds(n *program.Node, w *walk, load func(*storedObject)) {
	objects := p.nodes[n.Index].objects
	managed := n.Kind == program.ResourceNode && n.Resource.Addr.Mode == addrs.Managed
	for _, edge := range n.Edges {
		if !managed || edge.Kind == program.ProviderEdge || len(objects) == 0 && repeats(edge) {
			w.selected[edge.To.Index] = true
		}
	}
	if n.Kind == program.ResourceNode && !managed {
		w.used[p.ProviderOf(n.Resource).Index] = true
	}
	for _, o := range objects {
		if p.Mode != plan.RefreshOnly || p.covers(o.addr.Instance) {
			load(o)
		}
	}
}

func repeats(edge program.Edge) bool { return edge.Role == program.ForKeys }

// observeResource gives a resource the instances that it has in the state, or else unknown ones for those that it declares.
func (p *planner) observeResource(r *program.Resource, table *values.Table) *expansion {
	stored := &values.Instances{}
	for _, o := range p.nodes[r.Node.Index].objects {
		if key := o.addr.Instance.Key; o.loaded && o.stored != nil && o.addr.Deposed == "" && key.Kind == values.KeyKind(r) {
			stored.Keys, stored.Values = append(stored.Keys, key), append(stored.Values, o.value())
		}
	}
	if len(stored.Keys) > 0 {
		table.Set(r, stored)
		return nil
	}
	scope := p.Evaluator.Scope(table)
	instances, known, problems := scope.Expand(r)
	if p.Report.Add(problems...); known {
		table.Set(r, values.NewInstances(keysOf(instances)))
	}
	return &expansion{scope: scope, instances: instances}
}

// observeData leaves a data source unknown if it needs an object that does not exist.
func (p *planner) observeData(ctx context.Context, r *program.Resource, e *expansion, into *values.Instances, task *schedule.Task) {
	instance, provider := e.instances[task.Part], p.ProviderOf(r)
	if !p.connections[provider.Index].ready {
		return
	}
	s, ok := p.subject(r.Addr.Unkeyed().Instance(instance.Key).Current(), provider)
	if !ok {
		return
	}
	c, ok := s.Evaluate(e.scope.Instance(instance))
	if !ok || !c.Value.IsWhollyKnown() || !s.Validate(ctx, c) {
		return
	}
	value, stored, ok := p.readData(ctx, s, c, task)
	if !ok {
		return
	}
	if into.Values[task.Part] = value; p.Mode == plan.RefreshOnly {
		p.note(func(round *plan.Plan) { round.State.Apply(state.Put(s.Addr, stored)) })
	}
}

// reportStranded names the objects that cannot be reached, because their provider's settings come from objects that are gone.
func (p *planner) reportStranded(provider *job.Provider, wanted []*storedObject) {
	var stranded []string
	for _, o := range wanted {
		if o.provider == provider {
			stranded = append(stranded, o.addr.Instance.String())
		}
	}
	if len(stranded) == 0 {
		return
	}
	p.ReportOn(provider, diag.List{diag.Errorf(diag.Pos{}, "the provider cannot be configured: its settings come from an object that does not exist").Mend(
		"It is needed to reach %s.\nIf they went with what the provider was connected to, drop them with: state rm ADDRESS\n"+
			"If not, make what its settings refer to first, with --target.", some(stranded))})
}

// mayHave reports whether a resource may have an instance, as far as can be told.
func mayHave(scope eval.Scope, r *program.Resource, key addrs.Key) bool {
	instances, known, _ := scope.Expand(r)
	return key.Kind == values.KeyKind(r) && (!known || slices.Contains(keysOf(instances), key))
}

// planRefresh brings the state and the outputs up to date with the objects.
func (p *planner) planRefresh(ctx context.Context) {
	selected := p.selectNodes()
	var load []*storedObject
	for _, o := range p.objects {
		if p.covers(o.addr.Instance) && p.reachable(o) {
			load = append(load, o)
		}
	}
	p.observe(ctx, selected, load)
	for _, o := range load {
		if o.resource != nil && o.stored != nil && o.addr.Deposed == "" {
			// Only an apply lifts the protection.
			protected := o.stored.PreventDestroy
			o.stored = p.Restamp(o.stored, o.resource)
			o.stored.PreventDestroy = o.stored.PreventDestroy || protected
		}
	}
	p.dropOutputs()
}
