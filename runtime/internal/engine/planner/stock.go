package planner

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/moves"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// holding is a managed object of the state. One task at a time works on it.
type holding struct {
	addr      addrs.Object
	movedFrom addrs.Instance
	// stored is nil once the object turns out to be gone.
	stored *state.Object
	// resource is nil if the program no longer declares it, and provider if it lacks that too.
	resource *program.Resource
	provider *job.Provider
	// object is set once it is loaded: upgraded, and refreshed unless that is turned off.
	object provider.Object
	loaded bool
	// planned tells that the plan has a change for it.
	planned bool
}

// value is the loaded object with its marks.
func (h *holding) value() cty.Value { return objchange.Mark(h.object.State, h.stored.SensitivePaths) }

func compareHoldings(a, b *holding) int { return a.addr.Compare(b.addr) }

// StoredSources lists the providers of the objects that a plan would delete although the program does not declare them.
func StoredSources(c *program.Config, s *state.State) []addrs.Source {
	resolved, _ := resolveMoves(c, s)
	destinations := make(map[addrs.Instance]addrs.Instance, len(resolved))
	for _, move := range resolved {
		destinations[move.From] = move.To
	}
	forgets := forgotten(c)
	var sources []addrs.Source
	for addr, object := range s.Objects {
		instance, moved := destinations[addr.Instance]
		if !moved {
			instance = addr.Instance
		}
		if r := instance.Resource; r.Mode == addrs.Managed && c.ByAddr[r] == nil && !forgets.contains(instance) &&
			!object.SkipDestroy && !slices.Contains(sources, object.Provider.Source) {
			sources = append(sources, object.Provider.Source)
		}
	}
	return sources
}

// resolveMoves leaves out moves to another type that is not declared, which nothing could convert.
func resolveMoves(c *program.Config, s *state.State) ([]moves.Move, diag.List) {
	resolved, warnings := moves.Resolve(c, s)
	return slices.DeleteFunc(resolved, func(m moves.Move) bool {
		return m.From.Resource.Type != m.To.Resource.Type && c.ByAddr[m.To.Resource] == nil
	}), warnings
}

// takeStock carries out the moves, and gives each managed object its declaration and its provider.
func (p *planner) takeStock(ctx context.Context) {
	stored, origins := p.plan.State, map[addrs.Instance]addrs.Instance{}
	if p.plan.Round == 1 {
		resolved, warnings := resolveMoves(p.Config, stored)
		p.Report.Add(warnings...)
		stored.Apply(moves.Changes(stored, resolved)...)
		for _, move := range resolved {
			origins[move.To] = move.From
		}
	}
	for addr, object := range stored.Objects {
		if addr.Instance.Resource.Mode != addrs.Managed {
			continue
		}
		h := &holding{addr: addr, movedFrom: origins[addr.Instance], stored: object, resource: p.Config.ByAddr[addr.Instance.Resource]}
		p.holdings = append(p.holdings, h)
		if h.resource == nil {
			// No configuration of ours stands for one instance of OpenTofu's keyed providers.
			if object.ProviderKey == addrs.NoKey {
				h.provider = p.ProviderAt(object.Provider)
			}
			continue
		}
		n := &p.nodes[h.resource.Node.Index]
		h.provider, n.held = p.ProviderOf(h.resource), append(n.held, h)
		if from := h.movedFrom.Resource; from != (addrs.Resource{}) && from != h.resource.Addr &&
			(from.Type != h.resource.Addr.Type || !object.Provider.Source.Matches(h.provider.Addr.Source)) {
			p.convert(ctx, h)
		}
	}
	for i := range p.nodes {
		slices.SortFunc(p.nodes[i].held, compareHoldings)
	}
	if p.plan.Round == 1 {
		p.warnOfIdleTargets()
	}
}

// convert has the new provider take over an object that moved to another type. It needs no configuration for that.
func (p *planner) convert(ctx context.Context, h *holding) {
	if !p.start(h.provider) {
		return
	}
	s, ok := p.subject(h.addr, h.provider)
	if !ok {
		return
	}
	if !s.Client.Schema().Capabilities.MoveState {
		s.OK(diag.Errorf(diag.Pos{}, "provider %s cannot take over %s, which has another type", h.provider.Addr, h.movedFrom).
			Mend("Forget the old address and import the object at the new one."))
		return
	}
	object, problems := s.Client.Move(ctx, provider.MoveRequest{
		SourceProvider: h.stored.Provider.Source.String(), Source: job.StoredAs(h.movedFrom.Resource.Type, h.stored),
		SourcePrivate: h.stored.Private, SourceIdentity: h.stored.Identity, SourceIdentityVersion: int64(h.stored.IdentitySchemaVersion),
		TargetTypeName: s.TypeName(),
	})
	if !s.Answered(ctx, problems) {
		return
	}
	if object.State.IsNull() {
		s.Bug("moved the object to nothing")
	} else if object, ok = s.Accept(object); ok {
		if converted, ok := s.Encode(h.stored, object, s.Mark(object.State, h.stored.SensitivePaths)); ok {
			h.stored = converted
		}
	}
}

// show plans an action that needs no provider call, on the object as it is stored.
func (p *planner) show(h *holding, action plan.Action) {
	t := plan.TypeOf(h.addr.Instance.Resource, h.stored.Provider)
	if pkg := p.Pool.Package(t.Source); pkg != nil && p.plan.Schemas[t] == nil {
		// Without a schema the object is shown less well, and that is all.
		if all, err := p.Pool.Schema(pkg.Source); err == nil {
			if found, err := all.Resources.Lookup(t.Name); err == nil {
				p.plan.Schemas[t] = found
			}
		}
	}
	object, err := plan.Decode(h.addr, h.stored, p.plan.Schemas[t])
	if !p.ReportAt(h.addr, diag.FromError(err)...) {
		return
	}
	change := &plan.Change{
		Addr: h.addr, MovedFrom: h.movedFrom, Provider: h.stored.Provider, Schema: object.Schema,
		Action: action, Before: object.Value, After: object.Value,
	}
	if action == plan.Forget {
		change.After, change.Reason = cty.NullVal(object.Value.Type()), p.reasonToDelete(h)
	}
	h.planned, p.plan.Changes = true, append(p.plan.Changes, change)
}
