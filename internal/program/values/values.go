// Package values holds what expressions see of a program during one walk of its graph.
package values

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
)

// Table implements eval.Values. The order of the graph makes it safe for concurrent
// use: a node is read only after it is set, in the instance of its module that is read.
type Table struct {
	config    *program.Config
	variables map[string]cty.Value
	memo      *eval.Memo
	// The rest is by node, and nil while unknown.
	resources  []*Instances
	named      []Named
	expansions []*expansion
}

// New returns a table in which only the variables are known.
func New(c *program.Config, variables map[string]cty.Value) *Table {
	t := &Table{config: c, variables: variables, memo: eval.NewMemo(c), resources: make([]*Instances, len(c.Nodes))}
	if slices.ContainsFunc(c.Nodes, (*program.Node).Computed) {
		t.named, t.expansions = make([]Named, len(c.Nodes)), make([]*expansion, len(c.Nodes))
	}
	return t
}

// Set gives a resource its instances. Nil makes it unknown.
func (t *Table) Set(r *program.Resource, instances *Instances) { t.resources[r.Node.Index] = instances }

// Of returns what Set was given.
func (t *Table) Of(r *program.Resource) *Instances { return t.resources[r.Node.Index] }

// Memo implements eval.Values.
func (t *Table) Memo() *eval.Memo { return t.memo }

// Variable implements eval.Values.
func (t *Table) Variable(name string) cty.Value { return t.variables[name] }

// Instance implements eval.Values.
func (t *Table) Instance(addr addrs.Instance) (cty.Value, bool) {
	if instances := t.Of(t.config.ByAddr[addr.Declaration()]); instances != nil {
		if i, found := instances.Find(PlaceOf(addr)); found {
			return instances.seen(i), true
		}
	}
	return cty.NilVal, false
}

// Resource implements eval.Values.
func (t *Table) Resource(addr addrs.Resource) cty.Value {
	r := t.config.ByAddr[addr.Declaration()]
	if instances := t.Of(r); instances != nil {
		return instances.whole(r.Repetition, addr.Module)
	}
	return cty.DynamicVal
}

// Instance is one instance of a resource, ready to be evaluated.
type Instance struct {
	Place
	Scope eval.Scope
}

// Expand lists the instances of a resource in all instances of its module, in order.
// If known is false, it lists those of the module instances that could be expanded.
func (t *Table) Expand(e *eval.Evaluator, r *program.Resource) (instances []Instance, known bool, problems diag.List) {
	modules, known := t.Modules(r.Module)
	outside := e.Scope(t)
	for _, m := range modules {
		own, ok, more := expand(outside, r, m)
		if len(instances)+len(own) > eval.MaxInstances {
			return nil, false, diag.List{eval.ErrTooManyInstances}.At(r.Pos, r.Node.ID)
		}
		instances, known, problems = append(instances, own...), known && ok, append(problems, more...)
	}
	if len(modules) > 1 {
		slices.SortFunc(instances, func(a, b Instance) int { return a.Compare(b.Place) })
	}
	return instances, known, problems
}

// ExpandIn is Expand for one instance of the module, and reads nothing of the others. outside is a scope of this table.
func (t *Table) ExpandIn(outside eval.Scope, r *program.Resource, in addrs.Module) (instances []Instance, problems diag.List) {
	if m, ok := t.around(r.Module, in); ok {
		instances, _, problems = expand(outside, r, m)
	}
	return instances, problems
}

func expand(outside eval.Scope, r *program.Resource, m *eval.Module) ([]Instance, bool, diag.List) {
	scope, in := outside.In(m), m.Resolve(r.Module.Addr)
	own, known, problems := scope.Expand(r.Repetition)
	if problems != nil {
		problems = problems.At(r.Pos, r.Addr.In(in).String())
	}
	instances := make([]Instance, len(own))
	for i, instance := range own {
		instances[i] = Instance{Place{in, instance.Key}, scope.Instance(instance)}
	}
	return instances, known, problems
}

// Find looks up an instance in a result of Expand.
func Find(instances []Instance, addr addrs.Instance) (Instance, bool) {
	if i, found := slices.BinarySearchFunc(instances, PlaceOf(addr), Instance.Compare); found {
		return instances[i], true
	}
	return Instance{}, false
}
