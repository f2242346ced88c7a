package applier

import (
	"context"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// addChecks lists the checks that the plan covers, and has the schedule prepare the values and providers that they need.
func (a *applier) addChecks() {
	planned := map[string]bool{}
	for _, assertion := range a.plan.Assertions {
		planned[assertion.Check] = true
	}
	for _, c := range a.Config.Checks {
		if !planned[c.Node.ID] {
			continue
		}
		a.checks, a.read[c.Node.Index] = append(a.checks, c), true
		if c.Data != nil {
			a.read[c.Data.Node.Index] = true
			a.connectionOf(a.ProviderOf(c.Data))
		}
	}
}

// decideChecks comes after every step, since a check's data source may see objects that it does not refer to.
func (a *applier) decideChecks(ctx context.Context) {
	defer a.Report.Recover()
	for _, c := range a.checks {
		if c.Data != nil {
			a.readScoped(ctx, c.Data)
		}
		a.Decide(c, a.table, false)
	}
}

// readScoped reads a check's data source afresh. After a failure, which is a warning, its value is unknown.
func (a *applier) readScoped(ctx context.Context, r *program.Resource) {
	instances, _, _ := a.table.Expand(a.Evaluator, r) // It does not repeat, so nothing can fail.
	read := values.NewInstances(instances)
	defer a.Hold(a.ProviderOf(r))()
	for i, instance := range instances {
		provider, _ := a.Pick(r, instance.Of(r), instance.Scope)
		if provider == nil {
			continue
		}
		client, ok := a.Start(provider)
		if !ok {
			a.incomplete.Store(true)
			return
		}
		s, ok := calls.About(a.Job, instance.Of(r).Current(), provider, client)
		if !ok {
			continue
		}
		var stored *state.Object
		if c, ok := s.Evaluate(instance.Scope); ok && c.Value.IsWhollyKnown() && s.Validate(ctx, c) {
			if value, object, ok := s.ReadData(ctx, c); ok {
				read.Values[i], stored = value, object
			}
		}
		a.session.Stage(state.Put(s.Addr, stored))
	}
	a.table.Set(r, read)
}
