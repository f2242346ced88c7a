package applier

import (
	"sync"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
)

// span is a resource with instances, in one instance of its module. Its steps lie between two joins.
type span struct {
	start, end schedule.ID

	// The first step to run works out the instances.
	once      sync.Once
	outside   eval.Scope
	instances []values.Instance
}

func single(r *program.Resource) bool { return !r.Repeats() && r.Module.Repeated == nil }

// within places a task between the dependencies of a resource and its dependents.
func (o *ordering) within(r *program.Resource, addr addrs.Resource, id schedule.ID) {
	if o.read[r.Node.Index] = true; single(r) {
		o.follow(r.Node, id)
		o.graph.Order(id, schedule.ID(r.Node.Index))
		return
	}
	s := o.spanOf(r, addr)
	o.graph.Order(s.start, id)
	o.graph.Order(id, s.end)
}

// spanOf has a resource wait for the others of its module only in its own instance of it,
// so that a slow or failing instance does not hold up the rest.
func (o *ordering) spanOf(r *program.Resource, addr addrs.Resource) *span {
	if s := o.spans[addr]; s != nil {
		return s
	}
	if _, ok := o.scopes[r.Node]; !ok {
		o.scopes[r.Node] = o.Evaluator.Scope(o.table)
	}
	s := &span{start: o.add(schedule.Join, nil), end: o.add(schedule.Join, nil), outside: o.scopes[r.Node]}
	o.spans[addr] = s
	o.graph.Order(s.start, s.end)
	o.graph.Order(s.end, schedule.ID(r.Node.Index))
	for _, edge := range r.Node.Edges {
		if other := edge.To.Resource; other != nil && !other.IsEphemeral() && other.Module == r.Module && r.Module.Repeated != nil {
			o.graph.Order(o.spanOf(other, other.Addr.In(addr.Module)).end, s.start)
		} else {
			o.graph.Order(schedule.ID(edge.To.Index), s.start)
		}
	}
	return s
}

// scopeOf returns the scope of an instance whose dependencies have all been applied.
func (a *applier) scopeOf(r *program.Resource, addr addrs.Object) (eval.Scope, bool) {
	if single(r) {
		return a.Evaluator.Scope(a.table), true
	}
	s := a.spans[addr.Instance.Resource]
	s.once.Do(func() {
		var problems diag.List
		s.instances, problems = a.table.ExpandIn(s.outside, r, addr.Instance.Resource.Module)
		a.Report.Add(problems...)
	})
	instance, found := values.Find(s.instances, addr.Instance)
	if !found {
		return instance.Scope, a.ReportAt(addr, diag.Errorf(diag.Pos{}, "the plan has this instance, but the program no longer gives its key").
			Mend("Something that the keys come from, such as a file, has changed. Plan again."))
	}
	return instance.Scope, true
}
