package values

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
)

// Named holds a named value for each instance of its module. It is nil while those are unknown.
type Named map[addrs.Module]cty.Value

func (n Named) in(module addrs.Module) (cty.Value, bool) {
	if value, ok := n[module]; ok {
		return value, true
	}
	return cty.DynamicVal, n == nil
}

// Lasting reports whether all of it is known and none ephemeral, in every instance.
func (n Named) Lasting() bool {
	for _, value := range n {
		if !value.IsWhollyKnown() || value.HasMarkDeep(marks.Ephemeral) {
			return false
		}
	}
	return n != nil
}

// Named implements eval.Values.
func (t *Table) Named(addr addrs.Value, in addrs.Module) (cty.Value, bool) {
	return t.NamedOf(t.config.ByValue[addr]).in(in)
}

// NamedOf returns what Settle or SetNamed has given a value.
func (t *Table) NamedOf(v *program.Value) Named { return t.named[v.Node.Index] }

// SetNamed stands in for Settle, with a value from another table.
func (t *Table) SetNamed(v *program.Value, named Named) { t.named[v.Node.Index] = named }

// Settle works out a computed node, in all instances of its module. That is done before anything
// reads it, not on demand, so that a try in the reader cannot swallow its errors.
func (t *Table) Settle(e *eval.Evaluator, n *program.Node) (problems diag.List) {
	if n.Kind == program.ExpansionNode {
		return t.expandModule(e, n.Module)
	}
	v := n.Value
	modules, known := t.Modules(v.Module)
	if !known {
		return Validate(e.Scope(eval.Unknowns{}), n)
	}
	named, outside := make(Named, len(modules)), e.Scope(t)
	t.SetNamed(v, named)
	for _, m := range modules {
		in, scope := m.Resolve(v.Module.Addr), outside.In(m)
		source := scope
		if v.Variable != nil && v.Module.Repeats() {
			source = outside.In(m.Outer).Instance(m.Instance)
		}
		value, more := evaluate(source, v)
		if named[in] = value; more == nil {
			_, more = scope.Check(v.Conditions())
		}
		problems = append(problems, about(more, v, in)...)
	}
	return problems
}

// Validate finds the mistakes of a computed node that show in a scope where nothing is known.
func Validate(scope eval.Scope, n *program.Node) diag.List {
	if n.Kind == program.ExpansionNode {
		_, _, problems := scope.Expand(n.Module.Repetition)
		return problems.At(n.Pos, string(n.Module.Addr))
	}
	_, problems := evaluate(scope, n.Value)
	return about(problems, n.Value, n.Value.Module.Addr.Unkeyed())
}

func evaluate(scope eval.Scope, v *program.Value) (value cty.Value, problems diag.List) {
	if v.Expr != nil {
		if value, problems = scope.Value(v.Expr); problems != nil {
			return value, problems
		}
	}
	if v.Variable != nil {
		return scope.Variable(v.Variable, value)
	}
	if v.Sensitive {
		value = value.Mark(marks.Sensitive)
	}
	if v.Ephemeral && v.Addr.Kind == addrs.Result {
		value = value.Mark(marks.Ephemeral)
	}
	return value, nil
}

// about names the value's instance in its problems.
func about(problems diag.List, v *program.Value, in addrs.Module) diag.List {
	for i := range problems {
		problems[i].Address = v.Addr.In(in)
	}
	return problems.At(v.Pos, "")
}
