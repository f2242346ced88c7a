package planner

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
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
		if o.provider == nil {
			if !p.forgets(o) {
				p.ReportAt(o.addr, unreadable(o))
			}
		} else if !listed[o] && !o.loaded {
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
	needed := p.needEphemerals(&w, func(r *program.Resource) bool { return r.Addr.Mode == addrs.Data })
	table, unknown := p.NewTable(), make([]bool, len(p.Providers))
	w.calls = func(r *program.Resource) bool { return r.Addr.Mode != addrs.Managed }
	w.provider = func(provider *job.Provider) {
		unknown[provider.Index] = w.used[provider.Index] && !provider.IsBlock() && p.connect(provider, table)
	}
	expanded := make([][]values.Instance, len(p.nodes))
	w.node = func(n *program.Node, task *schedule.Task) {
		switch {
		case n.Kind == program.OutputNode:
			p.planOutput(n.Output, table)
		case n.Kind == program.CheckNode:
			p.Decide(n.Check, table, true)
		case n.Computed():
			p.Settle(n, table)
		case n.Kind != program.ResourceNode || n.Resource.IsEphemeral() && !needed[n.Index]:
		case task.Part != schedule.Whole:
			p.observeData(ctx, n.Resource, expanded[n.Index][task.Part], table.Of(n.Resource), task)
		default:
			if expanded[n.Index] = p.observeResource(n.Resource, table); n.Resource.Addr.Mode != addrs.Managed {
				task.Split(len(expanded[n.Index]))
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
		if !managed || edge.Kind == program.ProviderEdge || repeats(edge) && (len(objects) == 0 || n.Resource.Module.Repeated != nil) {
			w.selected[edge.To.Index] = true
		}
	}
	if n.Kind == program.ResourceNode && n.Resource.Addr.Mode == addrs.Data {
		w.used[p.ProviderOf(n.Resource).Index] = true
	}
	for _, o := range objects {
		if p.Mode != plan.RefreshOnly || p.covers(o.addr.Instance) {
			load(o)
		}
	}
}

func repeats(edge program.Edge) bool { return edge.Role == program.ForKeys }

// observeResource gives a resource, in each instance of its module, the instances that it has in the
// state, or else unknown ones for those that it declares. It returns the declared ones if it needs them.
func (p *planner) observeResource(r *program.Resource, table *values.Table) []values.Instance {
	stored := &values.Instances{}
	for _, o := range p.nodes[r.Node.Index].objects {
		if o.loaded && o.stored != nil && o.addr.Deposed == "" && r.Fits(o.addr.Instance) {
			stored.Add(values.PlaceOf(o.addr.Instance), o.value())
		}
	}
	if len(stored.Places) > 0 && r.Module.Repeated == nil {
		table.Set(r, stored)
		return nil
	}
	declared, known, problems := table.Expand(p.Evaluator, r)
	p.Report.Add(problems...)
	merged, next := &values.Instances{Partial: !known}, 0
	for _, instance := range declared {
		for ; next < len(stored.Places) && stored.Places[next].Module <= instance.Module; next++ {
			merged.Add(stored.Places[next], stored.Values[next])
		}
		if next == 0 || stored.Places[next-1].Module != instance.Module {
			merged.Add(instance.Place, cty.DynamicVal)
		}
	}
	for ; next < len(stored.Places); next++ {
		merged.Add(stored.Places[next], stored.Values[next])
	}
	table.Set(r, merged)
	return declared
}

// observeData leaves a data source or an ephemeral resource unknown if it needs an object that does not exist.
func (p *planner) observeData(ctx context.Context, r *program.Resource, instance values.Instance, into *values.Instances, task *schedule.Task) {
	provider, _ := p.Pick(r, instance.Of(r), instance.Scope)
	if provider == nil || !p.connections[provider.Index].ready {
		return
	}
	if r.IsEphemeral() {
		opened, _ := calls.Open(ctx, p.Job, r, instance, false)
		into.Values[task.Part] = opened.Value
		return
	}
	s, ok := p.subject(instance.Of(r).Current(), provider)
	if !ok {
		return
	}
	c, ok := s.Evaluate(instance.Scope)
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
