package applier

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/fake"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// addr is the object that a step works on.
func (t *task) addr() addrs.Object {
	if t.deposed != "" && t.action != plan.Create {
		return addrs.Object{Instance: t.change.Addr.Instance, Deposed: t.deposed}
	}
	return t.change.Addr
}

func (t *task) describe() plan.Step {
	event := plan.Step{Addr: t.addr(), Provider: t.change.Provider, Action: t.action}
	if t.action != plan.Create {
		event.ObjectID = calls.ObjectID(t.change.Before)
	}
	return event
}

// execution is a step under way.
type execution struct {
	*applier
	*task
	subject *calls.Subject
	running *schedule.Task
	// progress has no ID until the step has been announced.
	progress plan.Step
}

func (a *applier) step(ctx context.Context, t *task, running *schedule.Task) (succeeded bool) {
	e := &execution{applier: a, task: t, running: running, progress: t.describe()}
	if e.progress.Ready = running.Ready; running.After != schedule.None {
		e.progress.WaitedFor = a.tasks[running.After].event
	}
	defer func() {
		if !succeeded && e.progress.ID == 0 && (ctx.Err() != nil || t.change.Held || t.provider != nil && t.provider.Failed()) {
			a.Report.Step(plan.StepSkipped, &e.progress)
			return
		}
		e.announce()
		a.Report.EndStep(&e.progress, succeeded)
	}()
	if t.change.Held {
		return false
	}
	if t.action == plan.Forget {
		e.announce()
		return e.record(0, state.Remove(t.addr())) && e.tally()
	}
	client, ok := a.Start(t.provider)
	if !ok {
		return false
	}
	if e.subject, ok = calls.About(a.Job, t.addr(), t.provider, client); !ok {
		return false
	}
	if t.action == plan.Delete {
		return e.deprovision(ctx) && e.delete(ctx)
	}
	return e.write(ctx)
}

func (e *execution) announce() {
	if e.progress.ID == 0 {
		e.Report.Step(plan.StepStarted, &e.progress)
		e.event = e.progress.ID
	}
}

func (e *execution) tally() bool {
	e.count(func(counts *plan.Counts) { counts.Record(e.action) })
	return true
}

// call makes a changing call once its intent is durable. If it was made, the caller must record the intent's end.
func (e *execution) call(ctx context.Context, action state.Action, request provider.ApplyRequest,
) (intent store.Intent, response provider.ApplyResponse, problems diag.List, made bool) {
	var err error
	begin := func() { intent, err = e.session.Begin(state.Operation{Action: action, Addr: e.addr()}) }
	// Other steps can talk to providers while this one waits for the disk, unless the user wants one thing at a time.
	if e.Parallelism > 1 {
		e.running.Lend(begin)
	} else {
		begin()
	}
	if !e.durable(err) {
		return 0, response, nil, false
	}
	if ctx.Err() != nil {
		e.record(intent)
		return 0, response, nil, false //nolint:nilerr // The run reports an interrupt once, not for each step.
	}
	e.announce()
	response, problems = fake.At(e.subject.Client, e.subject.Addr.Instance).Apply(ctx, request)
	return intent, response, problems, true
}

// record makes the end of an intent durable, together with its changes.
func (e *execution) record(intent store.Intent, changes ...state.Change) bool {
	if e.Parallelism > 1 {
		e.running.Release()
	}
	// A result that the journal did not take halts the run, but the step is done: the session saves or rescues it.
	err := e.session.Commit(intent, changes...)
	return e.durable(err) || errors.Is(err, store.ErrJournal)
}

func (e *execution) durable(err error) bool {
	if err != nil {
		e.halt()
	}
	return e.Report.Add(diag.FromError(err)...)
}

// storable makes what a provider returned fit for the state, and reports the rules that it broke.
func (e *execution) storable(object provider.Object, failed bool) (provider.Object, bool) {
	s, ok := e.subject, true
	if !object.State.IsWhollyKnown() {
		object.State = cty.UnknownAsNull(object.State)
		ok = !failed && s.Bug("left values unknown after applying the change")
	}
	if !s.Behaved(objchange.CheckWriteOnly(s.Schema.Block, object.State)...) {
		object.State, ok = objchange.NullWriteOnly(s.Schema.Block, object.State), false
	}
	return object, ok
}

func (e *execution) delete(ctx context.Context) bool {
	s := e.subject
	prior, _ := objchange.Unmark(e.change.Before)
	e.Report.Conceal(e.change.Before)
	intent, response, problems, made := e.call(ctx, state.Delete, provider.ApplyRequest{
		TypeName: s.TypeName(), Prior: prior, Planned: provider.Object{Identity: e.change.BeforeIdentity, Private: e.change.Private},
	})
	if !made {
		return false
	}
	ok := s.OK(problems...)
	switch left := response.New; {
	case response.Lost:
		return false
	case ok && left.State.IsNull():
		e.tookEffect(left.State)
		return e.record(intent, state.Remove(s.Addr)) && e.tally()
	case ok:
		s.Bug("returned an object after deleting it")
	case !left.State.IsNull() && left.State.IsWhollyKnown() && !left.State.RawEquals(prior):
		// The delete got part of the way.
		left, _ = e.storable(left, true)
		if stored, ok := s.Encode(e.oldObject(), left, s.MarkStored(left.State, e.oldObject())); ok {
			e.record(intent, state.Put(s.Addr, stored))
			return false
		}
	}
	e.record(intent)
	return false
}

// oldObject is the stored object that the change starts from, or nil.
func (e *execution) oldObject() *state.Object {
	old := e.plan.State.Objects[e.change.Addr]
	if old == nil || !e.change.Action.Writes() {
		return old
	}
	old = e.Restamp(old, e.subject.Resource)
	old.PreventDestroy = old.PreventDestroy && e.deposed == ""
	return old
}
