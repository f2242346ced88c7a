package planner

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// connection is how far a provider has got in this round.
type connection struct {
	// schema is nil until the provider is known to work.
	schema *provider.Schema
	// settings are those that it is configured with, once it is ready, as far as a plan may keep them.
	settings cty.Value
	ready    bool
	// unknown tells that its settings have to wait for this round's apply.
	unknown bool
}

func (p *planner) start(provider *job.Provider) (ok bool) {
	p.connections[provider.Index].schema, ok = p.Schema(provider)
	return ok
}

// connect configures a provider if its settings are known, and reports whether they are not.
func (p *planner) connect(provider *job.Provider, table *values.Table) (unknown bool) {
	c := &p.connections[provider.Index]
	if c.ready || !p.start(provider) {
		return false
	}
	settings, problems := p.Settings(provider, c.schema.Provider, table)
	if !p.ReportOn(provider, problems) {
		return false
	}
	if !settings.Value.IsWhollyKnown() {
		return true
	}
	c.settings = settings.Storable()
	p.note(func(round *plan.Plan) { round.UseSettings(provider.Addr, settings.Memory) })
	c.ready = p.Configure(provider, settings)
	return false
}

// walk is one pass over part of the graph. No task fails: each looks at what its
// dependencies left, so that one mistake does not hide the next.
type walk struct {
	// selected is by node, and holds the dependencies that each needs.
	selected []bool
	// used is by provider. The others are never started.
	used []bool
	// load is read as soon as its providers are ready, whatever else the objects depend on.
	load []*storedObject

	// calls reports whether the work on a selected resource needs its provider.
	calls    func(*program.Resource) bool
	provider func(*job.Provider)
	// node gets every other kind of node.
	node func(*program.Node, *schedule.Task)
}

func (p *planner) walk(ctx context.Context, w walk) {
	var graph schedule.Graph
	nodes, lanes := p.Config.Nodes, p.ReadingLanes()
	for i, n := range nodes {
		id := graph.Add(kindOf(n, w.selected[i]))
		if w.selected[i] && n.Kind == program.ResourceNode && w.calls(n.Resource) {
			graph.Assign(id, lanes[p.ProviderOf(n.Resource).Index])
		}
		for _, edge := range n.Edges {
			if w.selected[i] && w.selected[edge.To.Index] {
				graph.Order(schedule.ID(edge.To.Index), schedule.ID(i))
			}
		}
	}
	for _, o := range w.load {
		w.used[o.provider.Index] = true
	}
	for _, provider := range p.Providers {
		id := graph.Add(schedule.Background)
		if n := provider.Config.Node; n != nil && w.selected[n.Index] {
			for _, edge := range n.Edges {
				graph.Order(schedule.ID(edge.To.Index), id)
			}
			graph.Order(id, schedule.ID(n.Index))
		}
		if w.used[provider.Index] {
			p.Warm(provider)
			for _, instance := range provider.Instances {
				w.used[instance.Index] = true
			}
		}
	}
	for _, block := range p.Providers {
		for _, instance := range block.Instances {
			graph.Order(schedule.ID(len(nodes)+instance.Index), schedule.ID(len(nodes)+block.Index))
		}
	}
	firstLoad := len(nodes) + len(p.Providers)
	for _, o := range w.load {
		id := graph.Add(schedule.Step)
		graph.Assign(id, lanes[o.provider.Index])
		graph.Order(schedule.ID(len(nodes)+o.provider.Index), id)
		if o.resource != nil {
			graph.Order(id, schedule.ID(o.resource.Node.Index))
		}
	}
	batches := p.batches(w.load)
	for _, b := range batches {
		id := graph.Add(schedule.Step)
		graph.Assign(id, lanes[b.provider.Index])
		graph.Order(schedule.ID(len(nodes)+b.provider.Index), id)
		for _, place := range b.places {
			graph.Order(id, schedule.ID(firstLoad+place))
		}
	}
	err := p.Run(ctx, &graph, func(task *schedule.Task) bool {
		switch i := int(task.ID) - len(nodes); {
		case i < 0:
			w.node(nodes[task.ID], task)
		case i < len(p.Providers):
			w.provider(p.Providers[i])
		case i < len(p.Providers)+len(w.load):
			o := w.load[i-len(p.Providers)]
			if p.load(ctx, o, task); o.doomed && o.loaded && o.stored != nil {
				p.planDelete(ctx, o)
			}
		default:
			p.list(ctx, batches[i-len(p.Providers)-len(w.load)])
		}
		return true
	}, nil)
	p.Report.Add(diag.FromError(err)...)
}

func kindOf(n *program.Node, selected bool) schedule.Kind {
	switch {
	case !selected || n.Kind == program.VariableNode || n.Kind == program.ProviderNode:
		return schedule.Join
	case n.Kind == program.ResourceNode:
		return schedule.Step
	default:
		return schedule.Chore
	}
}
