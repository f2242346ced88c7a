package planner

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/moves"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// storedObject is a managed object of the state. One task at a time works on it.
type storedObject struct {
	addr      addrs.Object
	movedFrom addrs.Instance
	// stored is nil once the object turns out to be gone.
	stored *state.Object
	// missing is then what was stored.
	missing *state.Object
	// drift is what a refresh found to have changed, or nil.
	drift    *plan.Change
	imported bool
	// resource is nil if the program no longer declares it, and provider if it lacks that too.
	resource *program.Resource
	provider *job.Provider
	// object is set once it is loaded: upgraded, and refreshed unless that is turned off.
	object provider.Object
	loaded bool
	// unread tells that it was loaded from the state alone.
	unread bool
	// listed is its state in a list, or null.
	listed cty.Value
	// doomed tells that its delete can be planned as soon as it is loaded, while its provider still has a process.
	doomed bool
	// planned tells that the plan has a change for it.
	planned bool
}

// value is the loaded object with its marks.
func (o *storedObject) value() cty.Value {
	return o.stored.Marks().Mark(o.object.State)
}

// amend returns a copy of the stored object, to edit, which takes its place.
func (o *storedObject) amend() *state.Object {
	o.stored = new(*o.stored)
	return o.stored
}

func compareObjects(a, b *storedObject) int { return a.addr.Compare(b.addr) }

// StoredSources lists the providers of the objects that a plan would delete although the program does not declare them.
func StoredSources(c *program.Config, s *state.State) []addrs.Source {
	resolved, _ := moves.Resolve(c, s.Instances())
	destinations := make(map[addrs.Instance]addrs.Instance, len(resolved))
	for _, move := range resolved {
		destinations[move.From] = move.To
	}
	forgets := moves.Forgotten(c)
	var sources []addrs.Source
	for addr, object := range s.Objects {
		instance, moved := destinations[addr.Instance]
		if !moved {
			instance = addr.Instance
		}
		if r := instance.Declaration(); r.Mode == addrs.Managed && c.ByAddr[r] == nil && !forgets(r) &&
			!object.SkipDestroy && !slices.Contains(sources, object.Provider.Source) {
			sources = append(sources, object.Provider.Source)
		}
	}
	return sources
}

// matchStored carries out the moves, and gives each managed object its declaration and its provider.
func (p *planner) matchStored(ctx context.Context) {
	stored, origins := p.plan.State, map[addrs.Instance]addrs.Instance{}
	if p.plan.Round == 1 {
		resolved, warnings := moves.Resolve(p.Config, stored.Instances())
		p.blockedMoves = warnings
		stored.Apply(stored.Moving(resolved)...)
		for _, move := range resolved {
			origins[move.To] = move.From
		}
	}
	for addr, object := range stored.Objects {
		if addr.Instance.Resource.Mode != addrs.Managed {
			continue
		}
		o := &storedObject{addr: addr, movedFrom: origins[addr.Instance], stored: object, resource: p.Config.ByAddr[addr.Instance.Declaration()]}
		p.objects = append(p.objects, o)
		if o.resource == nil {
			o.provider = p.ProviderFor(object)
			continue
		}
		n := &p.nodes[o.resource.Node.Index]
		o.provider, n.objects = p.ProviderOf(o.resource), append(n.objects, o)
		if from := o.movedFrom.Resource; from != (addrs.Resource{}) && from != o.addr.Instance.Resource &&
			(from.Type != o.resource.Addr.Type || !object.Provider.Source.Matches(o.provider.Addr.Source)) {
			p.convert(ctx, o)
		}
		if o.keyed() {
			p.keepStoredProvider(o, object.Provider)
		}
	}
	for i := range p.nodes {
		slices.SortFunc(p.nodes[i].objects, compareObjects)
	}
}

// convert has the new provider take over an object that moved to another type. It needs no configuration for that.
func (p *planner) convert(ctx context.Context, o *storedObject) {
	s, ok := p.subject(o.addr, o.provider)
	if !ok {
		return
	}
	if !s.Client.Schema().Capabilities.MoveState {
		s.OK(diag.Errorf(diag.Pos{}, "provider %s cannot take over %s, which has another type", o.provider.Addr, o.movedFrom).
			Mend("Forget the old address and import the object at the new one."))
		return
	}
	object, problems := s.Client.Move(ctx, provider.MoveRequest{
		SourceProvider: o.stored.Provider.Source.String(), Source: calls.StoredAs(o.movedFrom.Resource.Type, o.stored),
		SourcePrivate: o.stored.Private, SourceIdentity: o.stored.Identity, SourceIdentityVersion: int64(o.stored.IdentitySchemaVersion),
		TargetTypeName: s.TypeName(),
	})
	if !s.Answered(ctx, problems) {
		return
	}
	if object.State.IsNull() {
		s.Bug("moved the object to nothing")
	} else if object, ok = s.Accept(object); ok {
		if converted, ok := s.Encode(o.stored, object, s.MarkStored(object.State, o.stored)); ok {
			o.stored = converted
		}
	}
}

// show plans an action that needs no provider call, on the object as it is stored.
func (p *planner) show(o *storedObject, action plan.Action) {
	t := plan.TypeOf(o.addr.Instance.Resource, o.stored.Provider)
	if pkg := p.Pool.Package(t.Source); pkg != nil && p.plan.Schemas[t] == nil {
		// Without a schema the object is shown less well, and that is all.
		if all, err := p.Pool.Schema(pkg.Source); err == nil {
			if found, err := all.Resources.Lookup(t.Name); err == nil {
				p.plan.Schemas[t] = found
			}
		}
	}
	object, err := plan.Decode(o.addr, o.stored, p.plan.Schemas[t])
	if !p.ReportAt(o.addr, diag.FromError(err)...) {
		return
	}
	change := &plan.Change{
		Addr: o.addr, MovedFrom: o.movedFrom, Provider: o.stored.Provider, Schema: object.Schema,
		Action: action, Before: object.Value, After: object.Value,
	}
	if action == plan.Forget {
		change.After, change.Reason = cty.NullVal(object.Value.Type()), p.reasonToDelete(o)
	}
	o.planned, p.plan.Changes = true, append(p.plan.Changes, change)
}
