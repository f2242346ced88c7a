package applier

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// write creates, updates or reads an instance, between its preconditions and its postconditions.
func (e *execution) write(ctx context.Context) bool {
	s, r := e.subject, e.subject.Resource
	scope, ok := e.scopeOf(r, s.Addr)
	if !ok {
		return false
	}
	if _, ok = s.Check(scope, r.Lifecycle.Preconditions); !ok {
		return false
	}
	c, ok := s.Evaluate(scope)
	if ok && !c.Value.IsWhollyKnown() {
		return s.OK(diag.Errorf(diag.Pos{}, "its arguments are still not known, although all that it depends on is applied").
			Mend("If you used --target, add the resources that it refers to."))
	}
	if !ok || !e.change.Validated && !s.Validate(ctx, c) {
		return false
	}
	var value cty.Value
	if e.action == plan.Read {
		value, ok = e.read(ctx, c)
	} else {
		value, ok = e.createOrUpdate(ctx, c)
	}
	if !ok {
		return false
	}
	e.progress.ObjectID = calls.ObjectID(value)
	e.publish(r, s.Addr.Instance, value)
	_, ok = s.Check(scope.Self(value), r.Lifecycle.Postconditions)
	return ok
}

func (e *execution) read(ctx context.Context, c calls.Configuration) (cty.Value, bool) {
	e.announce()
	value, stored, ok := e.subject.ReadData(ctx, c)
	if ok {
		e.session.Stage(state.Put(e.subject.Addr, stored))
	}
	return value, ok
}

func (e *execution) createOrUpdate(ctx context.Context, c calls.Configuration) (cty.Value, bool) {
	s, action := e.subject, state.Create
	prior := provider.Object{State: s.Null()}
	var old *state.Object
	var secrets []cty.Path
	if e.action == plan.Update {
		action, old = state.Update, e.plan.State.Objects[s.Addr]
		prior = provider.Object{Identity: e.change.BeforeIdentity, Private: old.Private}
		prior.State, secrets = objchange.Unmark(e.change.Before)
		e.Report.Conceal(e.change.Before)
		s.Follows(e.change.Before)
	}
	proposal, ok := s.Propose(ctx, prior, secrets, c)
	if !ok || !e.keepsToPlan(proposal) {
		return cty.NilVal, false
	}
	if objchange.Equal(prior.State, proposal.State) {
		// Only its marks change, or what was unknown has turned out the same.
		marked := s.Mark(prior.State, proposal.Sensitive)
		stored, ok := e.encode(old, prior, marked)
		return marked, ok && e.record(0, state.Put(s.Addr, stored)) && e.tally()
	}

	intent, response, problems, made := e.call(ctx, action, provider.ApplyRequest{
		TypeName: s.TypeName(), Prior: prior.State, Planned: proposal.Object, Config: c.Value,
	})
	if !made {
		return cty.NilVal, false
	}
	ok = s.OK(problems...)
	result := response.New
	if response.Lost {
		return cty.NilVal, false
	}
	if result.State.IsNull() || !result.State.IsKnown() {
		if ok {
			s.Bug("returned no object after applying the change")
		}
		// A create that an interrupt cut short may have reached the remote side, so its intent stays open.
		if action != state.Create || ctx.Err() == nil || s.Provider.Addr.Source.Local() {
			e.record(intent)
		}
		return cty.NilVal, false
	}
	result, fit := e.storable(result, !ok)
	ok = ok && fit && (response.LegacyTypeSystem || s.Behaved(objchange.CheckCompatible(s.Schema.Block, proposal.State, result.State)...))
	if !ok {
		// A failed update may have left the old secrets in place.
		proposal.Sensitive = append(secrets, proposal.Sensitive...)
	}
	marked := s.Mark(result.State, proposal.Sensitive)
	e.Report.Conceal(marked)
	stored, encoded := e.encode(old, result, marked)
	if !encoded {
		// The intent stays open, so that the next command names the object.
		return cty.NilVal, false
	}
	stored.Tainted = !ok && action == state.Create
	e.tookEffect(result.State)
	var changes []state.Change
	if e.deposed != "" {
		changes = append(changes, state.Put(addrs.Object{Instance: s.Addr.Instance, Deposed: e.deposed}, e.oldObject()))
	}
	if ok && len(e.provisioners()) > 0 {
		return marked, e.recordProvisioned(ctx, intent, stored, marked, changes) && e.tally()
	}
	return marked, e.record(intent, append(changes, state.Put(s.Addr, stored))...) && ok && e.tally()
}

func (e *execution) encode(old *state.Object, object provider.Object, marked cty.Value) (*state.Object, bool) {
	stored, ok := e.subject.Encode(old, object, marked)
	if ok {
		e.Stamp(stored, e.subject.Resource)
	}
	return stored, ok
}

// keepsToPlan refuses a final plan that does anything but what was reviewed.
func (e *execution) keepsToPlan(final calls.Proposal) bool {
	reviewed, _ := objchange.Unmark(e.change.After)
	problems := objchange.CheckCompatible(e.subject.Schema.Block, reviewed, final.State)
	for _, path := range final.ReplacePaths {
		problems = append(problems, diag.Errorf(diag.Pos{}, "did not keep to its plan: the update turned into a replacement").On("", objchange.FormatPath(path)))
	}
	for i := range problems {
		problems[i].Summary = "provider " + e.provider.Addr.String() + " " + problems[i].Summary
		problems[i].Detail = "The change was not made. Either a file that the program reads has changed since the plan,\n" +
			"or this is a bug in the provider. Plan again."
	}
	return e.subject.OK(problems...)
}
