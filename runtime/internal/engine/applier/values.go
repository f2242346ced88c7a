package applier

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// plannedValues gives each instance its planned value, or else its stored one. Steps replace them as they end.
func plannedValues(j *job.Job, p *plan.Plan) *values.Table {
	table := j.NewTable()
	if p.Mode != plan.Normal {
		return table
	}
	for _, r := range j.Config.Resources {
		if !r.IsEphemeral() {
			table.Set(r, &values.Instances{})
		}
	}
	for _, deferred := range p.Deferred {
		table.Set(j.Config.ByAddr[deferred.Addr], nil)
	}
	add := func(addr addrs.Object, value func() cty.Value) {
		if r := j.Config.ByAddr[addr.Instance.Declaration()]; r != nil && addr.Deposed == "" && table.Of(r) != nil && r.Fits(addr.Instance) {
			table.Of(r).Add(values.PlaceOf(addr.Instance), value())
		}
	}
	var stored []addrs.Object
	for addr := range p.State.Objects {
		if _, planned := findChange(p, addr); !planned {
			stored = append(stored, addr)
		}
	}
	slices.SortFunc(stored, addrs.Object.Compare)
	for changes := p.Changes; len(changes)+len(stored) > 0; {
		if len(changes) == 0 || len(stored) > 0 && stored[0].Compare(changes[0].Addr) < 0 {
			add(stored[0], func() cty.Value { return storedValue(j, p, stored[0]) })
			stored = stored[1:]
			continue
		}
		if change := changes[0]; !change.After.IsNull() {
			j.NoteSecrets(change.Addr.Instance.Declaration(), change.After)
			add(change.Addr, func() cty.Value { return change.After })
		}
		changes = changes[1:]
	}
	return table
}

func findChange(p *plan.Plan, addr addrs.Object) (int, bool) {
	return slices.BinarySearchFunc(p.Changes, addr, func(change *plan.Change, addr addrs.Object) int { return change.Addr.Compare(addr) })
}

func storedValue(j *job.Job, p *plan.Plan, addr addrs.Object) cty.Value {
	stored := p.State.Objects[addr]
	object, err := plan.Decode(addr, stored, p.Schemas[plan.TypeOf(addr.Instance.Resource, stored.Provider)])
	if !j.ReportAt(addr, diag.FromError(err)...) {
		return cty.DynamicVal
	}
	j.Report.Conceal(object.Value)
	return object.Value
}

// settle works out a computed node that something in this round reads.
func (a *applier) settle(n *program.Node) bool {
	ok := a.Settle(n, a.table)
	if ok && n.Kind == program.ValueNode && len(a.plan.Deferred) > 0 {
		a.Keep(n.Value, a.table)
	}
	return ok
}

// publish gives dependents the result of a step.
func (a *applier) publish(r *program.Resource, addr addrs.Instance, value cty.Value) {
	instances := a.table.Of(r)
	i, _ := instances.Find(values.PlaceOf(addr))
	instances.Values[i] = value
}

// check decides the conditions of an unchanged object that the plan could not.
func (a *applier) check(change *plan.Change) bool {
	r := a.Config.ByAddr[change.Addr.Instance.Declaration()]
	scope, ok := a.scopeOf(r, change.Addr)
	if !ok {
		return false
	}
	_, problems := scope.Self(change.After).Check(slices.Concat(r.Lifecycle.Preconditions, r.Lifecycle.Postconditions))
	return a.ReportAt(change.Addr, problems...)
}
