package planner

import (
	"context"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// planManaged decides what happens to one instance of a managed resource.
func (p *planner) planManaged(ctx context.Context, s *calls.Subject, c calls.Configuration, task *schedule.Task) (*plan.Change, bool) {
	change := &plan.Change{Addr: s.Addr, Provider: s.Provider.Addr, Schema: s.Schema, Before: s.Null()}
	o := p.nodes[s.Resource.Node.Index].current(s.Addr.Instance)
	if declared := p.importOf(s.Addr.Instance); o == nil && declared != nil {
		if o, change.Import = p.planImport(ctx, s, declared, c, task); o == nil {
			return nil, false
		}
	}
	switch {
	case o == nil || o.stored == nil:
		change.Action = plan.Create
		return change, planCreate(ctx, s, c, change, nil)
	case !o.loaded:
		return nil, false
	}
	o.planned = true
	change.MovedFrom, change.Before, change.BeforeIdentity = o.movedFrom, o.value(), o.object.Identity
	if o.stored.Tainted {
		change.Reason = plan.ReplaceBecauseTainted
		return change, p.planReplace(ctx, s, c, o, change, nil)
	}
	proposal, ok := s.Propose(ctx, o.object, o.stored.SensitivePaths, c)
	if !ok {
		return nil, false
	}
	change.ReplacePaths = proposal.ReplacePaths
	if change.Reason = p.reasonToReplace(s, proposal); change.Reason != "" {
		return change, p.planReplace(ctx, s, c, o, change, proposal.Private)
	}
	change.Action, change.After, change.AfterIdentity = plan.Update, s.Mark(proposal.State, proposal.Sensitive), proposal.Identity
	if _, secrets := objchange.Unmark(change.After); objchange.Equal(o.object.State, proposal.State) && objchange.SamePaths(secrets, o.stored.SensitivePaths) {
		change.Action, change.After, change.AfterIdentity = plan.NoOp, change.Before, change.BeforeIdentity
		stamped := *o.stored
		if p.Stamp(&stamped, s.Resource); !stamped.Equal(o.stored) {
			o.stored = &stamped
		}
	}
	return change, true
}

func planCreate(ctx context.Context, s *calls.Subject, c calls.Configuration, change *plan.Change, private []byte) bool {
	proposal, ok := s.Propose(ctx, provider.Object{State: s.Null(), Private: private}, nil, c)
	if ok {
		change.After, change.AfterIdentity = s.Mark(proposal.State, proposal.Sensitive), proposal.Identity
	}
	return ok
}

func (p *planner) planReplace(ctx context.Context, s *calls.Subject, c calls.Configuration, o *storedObject, change *plan.Change, private []byte) bool {
	switch change.Private = o.object.Private; {
	case o.stored.SkipDestroy:
		change.Action = plan.CreateThenForget
	case s.Resource.Lifecycle.PreventDestroy:
		return s.OK(diag.Errorf(diag.Pos{}, "the plan would replace this object%s, but it has PreventDestroy", cause(change)).
			Mend("Undo the change, or remove the option if the object may be destroyed."))
	case p.CreateBeforeDestroy(s.Resource):
		change.Action = plan.CreateThenDelete
	default:
		change.Action = plan.DeleteThenCreate
	}
	return planCreate(ctx, s, c, change, private)
}

func cause(change *plan.Change) string {
	switch change.Reason {
	case plan.ReplaceBecauseCannotUpdate:
		return " because " + objchange.FormatPath(change.ReplacePaths[0][:min(1, len(change.ReplacePaths[0]))]) + " changes"
	case plan.ReplaceBecauseTainted:
		return " because it is tainted"
	case plan.ReplaceByTriggers:
		return " because of ReplaceTriggeredBy"
	default:
		return ""
	}
}

func (p *planner) reasonToReplace(s *calls.Subject, proposal calls.Proposal) plan.Reason {
	switch {
	case slices.ContainsFunc(s.Resource.Lifecycle.ReplaceTriggeredBy, func(t program.Trigger) bool { return p.fires(t, s.Addr.Instance.Resource.Module) }):
		return plan.ReplaceByTriggers
	case p.replace[s.Addr.Instance]:
		return plan.ReplaceByRequest
	case len(proposal.ReplacePaths) > 0:
		return plan.ReplaceBecauseCannotUpdate
	default:
		return ""
	}
}

// fires looks at one instance of the trigger's module, and at the changes of earlier rounds too.
func (p *planner) fires(trigger program.Trigger, in addrs.Module) bool {
	n := &p.nodes[p.Config.ByAddr[trigger.Target.Resource.Declaration()].Node.Index]
	from, to := n.instances.In(in)
	changes := n.changes[from:to]
	if key := trigger.Target.Key; key != addrs.NoKey {
		place, found := n.instances.Find(values.Place{Module: in, Key: key})
		if !found {
			return false
		}
		changes = n.changes[place : place+1]
	}
	return slices.ContainsFunc(changes, func(change *plan.Change) bool {
		if change == nil || change.Action != plan.Update && !change.Action.Replaces() {
			return false
		}
		before, _ := objchange.Unmark(change.Before)
		after, _ := objchange.Unmark(change.After)
		before, _ = objchange.At(before, trigger.Path)
		after, _ = objchange.At(after, trigger.Path)
		return len(trigger.Path) == 0 || !objchange.Equal(before, after)
	})
}
