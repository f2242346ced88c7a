package synthtest

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/values"
)

// writtenValues knows what the program itself says. What it leaves unset, a provider may fill in.
type writtenValues struct {
	*values.Table
	config    *program.Config
	evaluator *eval.Evaluator
	// problems are those of the locals, the results and the modules' instances.
	problems diag.List
}

func (g *Graph) newWritten() *writtenValues {
	w := &writtenValues{Table: values.New(g.config, g.variables), config: g.config, evaluator: eval.New("")}
	for _, node := range g.config.Nodes {
		if node.Computed() {
			w.problems = append(w.problems, w.Settle(w.evaluator, node)...)
		} else if r := node.Resource; r != nil && r.Remote == nil {
			expanded, known, _ := w.Expand(w.evaluator, r)
			instances, written := values.NewInstances(expanded), golang.Of(g.written(r))
			for i, instance := range expanded {
				instances.Values[i] = unknownIfUnset(instance.Scope, written)
			}
			instances.Partial = !known
			w.Set(r, instances)
		}
	}
	return w
}

// The expressions that tests hold are in no module instance. They come from
// a struct as it was written, or from a copy whose addresses have been given keys.

func (w *writtenValues) Resource(addr addrs.Resource) cty.Value {
	if r := w.config.ByAddr[addr.Declaration()]; r == nil || !r.Module.Fits(addr.Module) {
		return cty.DynamicVal
	}
	return w.Table.Resource(addr)
}

func (w *writtenValues) Instance(addr addrs.Instance) (cty.Value, bool) {
	if w.config.ByAddr[addr.Declaration()] == nil {
		return cty.NilVal, false
	}
	return w.Table.Instance(addr)
}

func (w *writtenValues) Named(addr addrs.Value, in addrs.Module) (cty.Value, bool) {
	addr.Module = in.Call()
	if v := w.config.ByValue[addr]; v == nil || !v.Module.Fits(in) {
		return cty.DynamicVal, true
	}
	return w.Table.Named(addr, in)
}

func (w *writtenValues) Module(all addrs.Module) cty.Value {
	if m := w.config.ByCall[all.Call()]; m == nil || !m.Parent.Fits(all.Parent()) {
		return cty.DynamicVal
	}
	return w.Table.Module(all)
}

func (w *writtenValues) Variable(name string) cty.Value {
	if value := w.Table.Variable(name); value.Type() != cty.NilType {
		return value
	}
	return cty.DynamicVal
}

// Memo is nil, since the table's holds for the program's own scopes only.
func (*writtenValues) Memo() *eval.Memo { return nil }

// settleVariable works out a variable from e, which is nil if it has no value.
func settleVariable(v *program.Variable, e expr.Expr) (cty.Value, error) {
	if e == nil {
		return cty.DynamicVal, nil
	}
	if invalid, ok := e.(*expr.Invalid); ok {
		return cty.NilVal, invalid.Problem
	}
	value, problems := eval.New("").Scope(eval.Unknowns{}).Value(e)
	if problems.HasErrors() {
		return cty.NilVal, problems
	}
	return convert.Convert(value, v.Type)
}

func unknownIfUnset(scope eval.Scope, e expr.Expr) cty.Value {
	switch e := e.(type) {
	case *expr.Object:
		members := make(map[string]cty.Value, len(e.Items))
		for _, item := range e.Items {
			members[item.Key] = unknownIfUnset(scope, item.Value)
		}
		return cty.ObjectVal(members)
	case *expr.Tuple:
		items := make([]cty.Value, len(e.Items))
		for i, item := range e.Items {
			items[i] = unknownIfUnset(scope, item)
		}
		return cty.TupleVal(items)
	}
	if value, _ := scope.Value(e); !value.IsNull() {
		return value
	}
	return cty.DynamicVal
}
