package planner

import (
	"context"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// validate finds the mistakes of a resource that cannot be planned, before anything changes.
func (p *planner) validate(ctx context.Context, addr addrs.Instance, scope eval.Scope) {
	provider := p.ProviderOf(p.Config.ByAddr[addr.Declaration()])
	if p.connections[provider.Index].schema == nil {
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
	addr, scope := n.expanded[place].Of(r), n.expanded[place].Scope
	switch {
	case !p.covers(addr):
	case !n.settled:
		p.validate(ctx, addr, scope)
	case !p.planChecked(ctx, r, place, scope, task):
		n.failed.Store(true)
	}
}

// planChecked plans one instance between its preconditions and its postconditions.
func (p *planner) planChecked(ctx context.Context, r *program.Resource, place int, scope eval.Scope, task *schedule.Task) bool {
	n := &p.nodes[r.Node.Index]
	addr := n.instances.Places[place].Of(r)
	provider, _ := p.Pick(r, addr, scope) // The resource would not be settled without it.
	s, ok := p.subject(addr.Current(), provider)
	if !ok {
		return false
	}
	if r.ProviderKey != nil {
		p.loadPicked(ctx, s, task)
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
		postponed := false
		s.Postpone = func(said diag.List) {
			postponed = true
			n.postponed.Store(&said)
		}
		if change, ok = p.planManaged(ctx, s, c, task); postponed {
			return true
		}
	}
	if !ok {
		return false
	}
	change.Validated = c.Value.IsWhollyKnown() && !c.Ephemeral
	n.instances.Values[place], n.changes[place] = change.After, change
	if change.Action != plan.NoOp {
		n.pending.Store(true)
		p.Foresee(s.Provider)
	}
	after, ok := s.Check(scope.Self(change.After), r.Lifecycle.Postconditions)
	p.note(func(round *plan.Plan) {
		if r.Addr.Mode == addrs.Managed || change.Action == plan.Read && !r.Scoped {
			round.Changes = append(round.Changes, change)
		}
		if len(r.Lifecycle.Preconditions)+len(r.Lifecycle.Postconditions) > 0 {
			round.Checks = append(round.Checks, plan.Check{Addr: s.Addr.Instance, Known: before && after})
		}
	})
	return ok
}
