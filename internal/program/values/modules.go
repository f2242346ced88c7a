package values

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
)

// expansion holds the instances of a repeated module, in all instances of its parent.
type expansion struct {
	all []*eval.Module
	// siblings is by the address that lacks only the module's own key, and in the order of that key.
	siblings map[addrs.Module][]*eval.Module
	byAddr   map[addrs.Module]*eval.Module
	wholes   gathered
}

var outsideAll = []*eval.Module{nil}

// Modules lists the instances of the nearest repeated module at or above m.
func (t *Table) Modules(m *program.Module) (instances []*eval.Module, known bool) {
	if m.Repeated == nil {
		return outsideAll, true
	}
	if e := t.expansions[m.Repeated.Expansion.Index]; e != nil {
		return e.all, true
	}
	return nil, false
}

// around finds the one of Modules that an address of m is in.
func (t *Table) around(m *program.Module, instance addrs.Module) (*eval.Module, bool) {
	if m.Repeated == nil {
		return nil, true
	}
	e := t.expansions[m.Repeated.Expansion.Index]
	if e == nil {
		return nil, false
	}
	// The steps below the repeated module have no keys.
	found, ok := e.byAddr[instance[:len(instance)-len(m.Addr)+len(m.Repeated.Addr)]]
	return found, ok
}

// Lacks reports whether one of a module's addresses is known not to be an instance of it. Unknown keys are not absent keys.
func (t *Table) Lacks(m *program.Module, instance addrs.Module) bool {
	if !m.Fits(instance) {
		return true
	}
	for _, step := range slices.Backward(instance.Steps()) {
		if m.Repeats() {
			if e := t.expansions[m.Expansion.Index]; e != nil {
				return e.byAddr[step.Instance] == nil
			}
		}
		m = m.Parent
	}
	return false
}

// expandModule leaves a module unknown in all instances of its parent if it is unknown in one.
func (t *Table) expandModule(e *eval.Evaluator, m *program.Module) (problems diag.List) {
	parents, known := t.Modules(m.Parent)
	made := &expansion{siblings: make(map[addrs.Module][]*eval.Module, len(parents)), byAddr: map[addrs.Module]*eval.Module{}}
	outside := e.Scope(t)
	for _, parent := range parents {
		unkeyed := parent.Resolve(m.Addr)
		instances, ok, more := outside.In(parent).Expand(m.Repetition)
		known, problems = known && ok, append(problems, more.At(m.Pos, string(unkeyed))...)
		first := len(made.all)
		if first+len(instances) > eval.MaxInstances {
			return diag.List{eval.ErrTooManyInstances}.At(m.Pos, string(m.Addr))
		}
		for _, instance := range instances {
			addr := unkeyed + addrs.Module(instance.Key.String())
			made.byAddr[addr] = &eval.Module{Call: m.Addr, Addr: addr, Outer: parent, Instance: instance}
			made.all = append(made.all, made.byAddr[addr])
		}
		made.siblings[unkeyed] = slices.Clone(made.all[first:])
	}
	if known {
		t.expansions[m.Expansion.Index] = made
	}
	return problems
}

// Module implements eval.Values.
func (t *Table) Module(all addrs.Module) cty.Value {
	m := t.config.ByCall[all.Call()]
	if !m.Repeats() {
		return t.results(m, all)
	}
	e := t.expansions[m.Expansion.Index]
	if e == nil {
		return cty.DynamicVal
	}
	return e.wholes.get(all, func() cty.Value {
		siblings := e.siblings[all]
		objects := make([]cty.Value, len(siblings))
		for i, instance := range siblings {
			objects[i] = t.results(m, instance.Addr)
		}
		return gather(m.KeyKind(), objects, func(i int) addrs.Key { return siblings[i].Key })
	})
}

func (t *Table) results(m *program.Module, instance addrs.Module) cty.Value {
	members := make(map[string]cty.Value, len(m.Results))
	for _, result := range m.Results {
		members[result.Addr.Name], _ = t.NamedOf(result).in(instance)
	}
	return cty.ObjectVal(members)
}
