package synthtest

import (
	"cmp"
	"errors"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// writtenValues knows what the program itself says. What it leaves unset, a provider may fill in.
type writtenValues struct {
	eval.Unknowns
	graph     *Graph
	evaluator *eval.Evaluator
	resources map[addrs.Resource]cty.Value
}

func newWritten(g *Graph) writtenValues {
	return writtenValues{eval.Unknowns{}, g, eval.New(""), map[addrs.Resource]cty.Value{}}
}

func (w writtenValues) scope() eval.Scope { return w.evaluator.Scope(w) }

func (w writtenValues) Variable(name string) cty.Value {
	if value, err := w.variable(name); err == nil {
		return value
	}
	return cty.DynamicVal
}

func (w writtenValues) variable(name string) (cty.Value, error) {
	node := w.graph.nodes["var."+name]
	if node == nil {
		return cty.NilVal, errors.New("the program declares no such variable")
	}
	e := cmp.Or(w.graph.variables[name], node.Variable.Default)
	if e == nil {
		return cty.DynamicVal, nil
	}
	if invalid, ok := e.(*expr.Invalid); ok {
		return cty.NilVal, invalid.Problem
	}
	value, problems := w.scope().Value(e)
	if problems.HasErrors() {
		return cty.NilVal, problems
	}
	return convert.Convert(value, node.Variable.Type)
}

func (writtenValues) Instance(addrs.Instance) (cty.Value, bool) { return cty.NilVal, false }

func (w writtenValues) Resource(addr addrs.Resource) cty.Value {
	if _, done := w.resources[addr]; !done {
		w.resources[addr] = w.instances(w.graph.config.ByAddr[addr.Declaration()])
	}
	return w.resources[addr]
}

func (w writtenValues) instances(r *program.Resource) cty.Value {
	if r == nil || r.Remote != nil {
		return cty.DynamicVal
	}
	scope := w.scope()
	instances, known, _ := scope.Expand(r.Repetition)
	if !known {
		return cty.DynamicVal
	}
	written := golang.Of(w.graph.written(r))
	values, byKey := make([]cty.Value, len(instances)), map[string]cty.Value{}
	for i, instance := range instances {
		values[i] = unknownIfUnset(scope.Instance(instance), written)
		byKey[instance.Key.Text] = values[i]
	}
	switch {
	case r.ForEach != nil:
		return cty.ObjectVal(byKey)
	case r.Count != nil:
		return cty.TupleVal(values)
	default:
		return values[0]
	}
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
