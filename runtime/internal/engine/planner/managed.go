package planner

import (
	"context"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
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
	if declared := p.importOf(s.Resource, s.Addr.Instance); o == nil && declared != nil {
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
	s.Follows(change.Before)
	if o.stored.Tainted {
		if change.Reason = plan.ReplaceBecauseTainted; p.verdictOn(o) == willChange {
			change.Reason = plan.ReplaceByTriggers
		}
		return change, p.planReplace(ctx, s, c, o, change, nil)
	}
	proposal, ok := s.Propose(ctx, o.object, o.stored.SensitivePaths, c)
	if !ok {
		return nil, false
	}
	change.ReplacePaths = proposal.ReplacePaths
	if change.Reason, change.Owed = p.reasonToReplace(o, proposal), owed(o) != ""; change.Reason != "" {
		return change, p.planReplace(ctx, s, c, o, change, proposal.Private)
	}
	if o.stored.Owed != "" {
		o.amend().Owed = ""
	}
	change.Action, change.After, change.AfterIdentity = plan.Update, s.Mark(proposal.State, proposal.Sensitive), proposal.Identity
	if _, paths := objchange.Split(change.After); objchange.Equal(o.object.State, proposal.State) && objchange.SamePaths(paths[marks.Sensitive], o.stored.SensitivePaths) {
		// Echoes that come or go are stored without being a change.
		stamped := *o.stored
		if stamped.EchoPaths = paths[marks.Echo]; !objchange.SamePaths(stamped.EchoPaths, o.stored.EchoPaths) {
			change.Before = paths.Mark(o.object.State)
		}
		change.Action, change.After, change.AfterIdentity = plan.NoOp, change.Before, change.BeforeIdentity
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

func (p *planner) reasonToReplace(o *storedObject, proposal calls.Proposal) plan.Reason {
	switch {
	case p.verdictOn(o) >= willChange:
		return plan.ReplaceByTriggers
	case p.replace[o.addr.Instance]:
		return plan.ReplaceByRequest
	case owed(o) != "":
		return owed(o)
	case len(proposal.ReplacePaths) > 0:
		return plan.ReplaceBecauseCannotUpdate
	default:
		return ""
	}
}
