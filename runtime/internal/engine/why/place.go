package why

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/values"
)

// place is where an expression is evaluated.
type place struct {
	in addrs.Module
	// key is that of the resource, or of the repeated module whose argument the expression is.
	resource *program.Resource
	call     *program.Module
	key      addrs.Key
	// element, if set, is the symbol of a loop of which only the turn for elementKey is read.
	element    *expr.Symbol
	elementKey addrs.Key
}

func placeOf(s *subject) place {
	return place{in: s.Addr.Instance.Resource.Module, resource: s.resource, key: s.Addr.Instance.Key}
}

func (r *round) resolve(at place, call addrs.Call) addrs.Module {
	resolved := at.in.Resolve(call)
	if resolved.Keyed() {
		r.reach = max(r.reach, moduleOnly)
	}
	return resolved
}

// keyOf returns NoKey for what is not known, such as the symbol of a loop.
func (r *round) keyOf(e expr.Expr, at place) (key addrs.Key) {
	if value := r.evaluate(e, at); value.IsKnown() && !value.IsNull() {
		key, _ = addrs.KeyOf(value)
	}
	return key
}

// evaluate gives the planned value without marks, or an unknown one.
func (r *round) evaluate(e expr.Expr, at place) cty.Value {
	if literal, ok := e.(*expr.Literal); ok {
		return literal.Value
	}
	r.reach = max(r.reach, r.reachOf(e))
	value, _ := r.scopeAt(at).Value(e)
	value, _ = value.Unmark()
	return value
}

func (r *round) scopeAt(at place) eval.Scope {
	if at.resource != nil && at.resource.Repeats() {
		if r.expanded[at.resource] == nil {
			r.expanded[at.resource], _, _ = r.table.Expand(r.evaluator, at.resource)
		}
		if instance, ok := values.Find(r.expanded[at.resource], at.resource.Addr.In(at.in).Instance(at.key)); ok {
			return instance.Scope
		}
	}
	scope := r.scope
	if module := r.config.ByCall[at.in.Call()]; module != nil && module.Repeated != nil {
		scope = scope.In(r.modulesOf(module.Repeated).byAddr[at.in.Resolve(module.Repeated.Addr)])
	}
	if at.call != nil {
		if called := r.modulesOf(at.call).byAddr[at.in.Child(at.call.Name, at.key)]; called != nil {
			return scope.Instance(called.Instance)
		}
	}
	return scope
}

// members returns the member of an object that has a key, or all of them for NoKey.
func (r *round) members(e *expr.Object, key addrs.Key) []expr.Expr {
	if r.objects[e] == nil {
		r.objects[e] = make(map[addrs.Key][]expr.Expr, len(e.Items)+1)
		for _, item := range e.Items {
			r.objects[e][addrs.StringKey(item.Key)] = []expr.Expr{item.Value}
			r.objects[e][addrs.NoKey] = append(r.objects[e][addrs.NoKey], item.Value)
		}
	}
	if key.Kind == addrs.IntKeyKind {
		key = addrs.StringKey(strconv.Itoa(key.Index))
	}
	return r.objects[e][key]
}
