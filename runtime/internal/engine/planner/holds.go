package planner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/moves"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// listHolds lists the interrupted creates that may have left an object on a remote side.
func (p *planner) listHolds(context.Context) {
	for _, operation := range p.plan.State.Interrupted {
		if operation.Action != state.Create {
			continue
		}
		hold := &plan.Hold{Recorded: operation.Addr.Instance, Addr: operation.Addr.Instance, Status: plan.Waiting}
		if moved, _ := moves.Resolve(p.Config, slices.Values([]addrs.Instance{hold.Addr})); len(moved) > 0 {
			hold.Addr = moved[0].To
		}
		local := addrs.LocalType(hold.Addr.Resource.Type)
		if r := p.declarationOf(hold.Addr); r != nil {
			local = p.ProviderOf(r).Addr.Source.Local()
		}
		if !local {
			p.plan.Holds = append(p.plan.Holds, hold)
		}
	}
}

// decideHolds holds each interrupted create that this round comes to, with its dependents, unless the user has settled it.
func (p *planner) decideHolds(ctx context.Context) {
	if len(p.plan.Holds) == 0 {
		return
	}
	changes := map[addrs.Object]*plan.Change{}
	for _, change := range p.plan.Changes {
		changes[change.Addr] = change
	}
	var graph schedule.Graph
	var sought []*plan.Hold
	held, lanes := map[*program.Node]bool{}, p.ReadingLanes()
	for _, hold := range p.plan.Holds {
		r, change := p.declarationOf(hold.Addr), changes[hold.Addr.Current()]
		hold.Declared = change != nil && (change.Action == plan.Create || change.Action.Replaces())
		hold.Tracked = change != nil && change.Action != plan.Create && change.Action != plan.Delete
		switch {
		case !p.covers(hold.Addr) || r == nil && p.plan.Round > 1:
		case p.Mode == plan.Normal && r != nil && p.changesOf(r.Node) == nil, r != nil && p.nodes[r.Node.Index].deferred:
		case p.replace[hold.Addr], change != nil && change.Import != nil, r == nil && p.forgotten(hold.Addr.Declaration()):
			hold.Status = plan.Released
		default:
			if hold.Status = plan.Held; hold.Declared {
				change.Held, held[r.Node], sought = true, true, append(sought, hold)
				graph.Assign(graph.Add(schedule.Step), lanes[p.ProviderOf(r).Index])
			}
		}
	}
	behind := p.Config.WithDependents(func(n *program.Node) bool {
		return slices.ContainsFunc(n.Edges, func(edge program.Edge) bool { return held[edge.To] })
	})
	for _, change := range p.plan.Changes {
		if r := p.declarationOf(change.Addr.Instance); r != nil && behind[r.Node.Index] && change.Action != plan.NoOp {
			change.Held = true
		}
	}
	p.Report.Add(diag.FromError(p.Run(ctx, &graph, func(task *schedule.Task) bool {
		hold := sought[task.ID]
		p.lookFor(ctx, hold, changes[hold.Addr.Current()])
		return true
	}, nil))...)
}

// lookFor asks the provider whether the object of a create exists. Its failure to tell is no error.
func (p *planner) lookFor(ctx context.Context, hold *plan.Hold, change *plan.Change) {
	identity, spelled := plannedIdentity(change)
	// Under the name of the object that was to be replaced, that one would be found.
	if spelled == "" || hold.Tracked {
		return
	}
	client, ok := p.Start(p.ProviderAt(change.Provider))
	if !ok {
		return
	}
	typeName := hold.Addr.Resource.Type
	imported, problems := client.Import(ctx, provider.ImportRequest{TypeName: typeName, Identity: identity})
	for _, stub := range imported {
		if stub.TypeName != typeName || stub.Object.State.IsNull() || problems.HasErrors() {
			continue
		}
		var found provider.Object
		if found, problems = client.Read(ctx, typeName, stub.Object); !problems.HasErrors() && !found.State.IsNull() {
			_, secrets := objchange.Split(change.After)
			hold.Found, hold.ID = true, calls.ObjectID(secrets.Mark(found.State))
		}
	}
	if !problems.HasErrors() {
		hold.Identity = spelled
	}
}

// plannedIdentity takes an identity from the provider's plan, or else from the arguments of the same names.
// The text is empty if the object has none before it is made, or if that is secret.
func plannedIdentity(change *plan.Change) (identity cty.Value, spelled string) {
	block := change.Schema.Identity
	if block == nil {
		return cty.NilVal, ""
	}
	members := block.Empty().AsValueMap()
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		value := cty.DynamicVal
		if change.After.Type().HasAttribute(name) {
			value = change.After.GetAttr(name)
		}
		if planned := change.AfterIdentity; !value.ContainsMarked() && !planned.IsNull() && planned.IsKnown() && !planned.GetAttr(name).IsNull() {
			value = planned.GetAttr(name)
		}
		if value.ContainsMarked() || !value.IsWhollyKnown() || value.IsNull() || !value.Type().Equals(members[name].Type()) {
			if block.Attributes[name].Required {
				return cty.NilVal, ""
			}
			continue
		}
		text, _ := ctyjson.Marshal(value, value.Type()) // It is known, and has no marks.
		members[name], parts = value, append(parts, fmt.Sprintf("%s = %s", name, text))
	}
	return cty.ObjectVal(members), strings.Join(parts, ", ")
}

// awaited reports whether an earlier run was interrupted while it created this instance.
func (p *planner) awaited(addr addrs.Instance) bool {
	return slices.ContainsFunc(p.plan.Holds, func(hold *plan.Hold) bool { return hold.Addr == addr })
}
