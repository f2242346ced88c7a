package planner

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// Refresh says how a plan finds out what the stored objects are like by now.
type Refresh uint8

// The ways to refresh.
const (
	ReadAll Refresh = iota
	ReadNone
	// ReadChanged reads the objects that change, and those that the changes are made from.
	ReadChanged
	// ReadBulk checks every object, but reads none that a list shows to be as it is stored.
	ReadBulk
)

// trusts reports whether an object may go unread.
func (p *planner) trusts(o *storedObject) bool {
	return (p.Refresh == ReadNone || p.survey != nil && p.survey.trusts(o)) && !p.changedProvider(o) && !redirected(o)
}

// load upgrades and refreshes an object, if its provider is ready.
func (p *planner) load(ctx context.Context, o *storedObject, task *schedule.Task) {
	if o.loaded || !p.connections[o.provider.Index].ready {
		return
	}
	s, ok := p.subject(o.addr, o.provider)
	if !ok {
		return
	}
	object, ok := s.Upgrade(ctx, o.stored)
	if !ok {
		return
	}
	marked := s.MarkStored(object.State, o.stored)
	p.Report.Conceal(marked)
	if o.unread = p.trusts(o); !o.unread {
		if object, marked, ok = p.refresh(ctx, s, o, object, marked, task); !ok {
			return
		}
	}
	if object.State.IsNull() {
		o.stored, o.loaded = nil, true
	} else if stored, ok := s.Encode(o.stored, object, marked); ok {
		if !stored.Equal(o.stored) {
			o.stored = stored
		}
		o.object, o.loaded = object, true
	}
}

// changedProvider reports whether an object waited for its provider's new settings, under which it may not exist.
func (p *planner) changedProvider(o *storedObject) bool {
	if o.resource == nil || p.earlier.nodes == nil {
		return false
	}
	return o.keyed() && p.earlier.nodes[o.resource.Node.Index].deferred || p.earlier.nodes[o.resource.Provider.Node.Index].deferred
}

func (p *planner) refresh(ctx context.Context, s *calls.Subject, o *storedObject, stored provider.Object, before cty.Value,
	task *schedule.Task,
) (provider.Object, cty.Value, bool) {
	step := p.beginRead(s, before, task)
	object, ok := asListed(stored, o.listed)
	if o.listed = cty.NilVal; !ok {
		object, ok = s.Read(ctx, stored)
	}
	p.endRead(&step, ok)
	if !ok || object.State.RawEquals(stored.State) {
		object.State = stored.State
		return object, before, ok
	}
	s.Follows(before)
	after := s.MarkStored(object.State, o.stored)
	p.Report.Conceal(after)
	drift := &plan.Change{
		Addr: o.addr, MovedFrom: o.movedFrom, Provider: o.provider.Addr, Schema: s.Schema, Action: plan.Update, Before: before, After: after,
	}
	if object.State.IsNull() {
		drift.Action, o.missing = plan.Delete, o.stored
	}
	if o.addr.Deposed == "" && (drift.Action == plan.Delete || plan.Differs(stored.State, object.State)) {
		o.drift = drift
		p.note(func(round *plan.Plan) { round.Drift = append(round.Drift, drift) })
	}
	return object, after, true
}

// beginRead announces a read, unless an earlier pass has.
func (p *planner) beginRead(s *calls.Subject, value cty.Value, task *schedule.Task) plan.Step {
	step := s.Step(plan.Read, value)
	if step.Ready = task.Ready; p.survey != nil {
		known := p.survey.answers.about(s.Addr)
		if known.announced {
			return step
		}
		known.announced = true
	}
	p.Report.Step(plan.StepStarted, &step)
	return step
}

func (p *planner) endRead(step *plan.Step, succeeded bool) {
	if step.ID != 0 {
		p.Report.EndStep(step, succeeded)
	}
}
