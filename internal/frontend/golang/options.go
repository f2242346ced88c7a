package golang

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Options is what a declaration's options add up to.
type Options struct {
	Using     []govalue.Provider
	DependsOn []Dependencies

	CreateBeforeDestroy, PreventDestroy, IgnoreAllChanges bool

	Ignored, Triggers []Selection
	KeyedTriggers     []KeyedSelection
	Conditions        []Condition

	Parallelism *int
}

// Dependencies is one call of DependsOn.
type Dependencies struct {
	Targets []any
	Pos     diag.Pos
}

// Selection is some attributes. Those of the resource itself come from a callback on a struct of Type.
type Selection struct {
	Type   reflect.Type
	Select func(self expr.Expr) []expr.Expr
	Pos    diag.Pos
}

// Condition is a precondition, or with a Type a postcondition. It selects what must hold, and then the message.
type Condition Selection

func (p *Program) lifecycle(r *program.Resource, of *govalue.Shape, options Options) (self *expr.Symbol) {
	r.Lifecycle = program.Lifecycle{
		CreateBeforeDestroy: options.CreateBeforeDestroy,
		PreventDestroy:      options.PreventDestroy,
		IgnoreAllChanges:    options.IgnoreAllChanges,
	}
	if len(options.Ignored)+len(options.Triggers)+len(options.Conditions) == 0 {
		return nil
	}
	self = &expr.Symbol{Role: expr.Self, Pos: r.Pos}
	selected := func(selection Selection) (exprs []expr.Expr) {
		if selection.Type != nil && selection.Type != of.Typ {
			p.report(diag.Errorf(selection.Pos, "the option's callback takes a *%s, but the resource is a %s", selection.Type, of.Typ).
				On(r.Addr.String(), "").Mend("Change the type of its parameter."))
			return nil
		}
		p.sealed(selection.Pos, func() { exprs = selection.Select(self) })
		return exprs
	}
	for _, selection := range options.Ignored {
		for _, e := range selected(selection) {
			p.ignore(r, of, self, e, selection.Pos)
		}
	}
	for _, selection := range options.Triggers {
		for _, e := range selected(selection) {
			p.later = append(p.later, func() { p.trigger(r, e, selection.Pos) })
		}
	}
	for _, condition := range options.Conditions {
		if exprs := selected(Selection(condition)); exprs != nil {
			list := &r.Lifecycle.Preconditions
			if condition.Type != nil {
				list = &r.Lifecycle.Postconditions
			}
			*list = append(*list, program.Condition{Holds: p.bounded(exprs[0]), Message: p.bounded(exprs[1]), Pos: condition.Pos})
		}
	}
	return self
}

func (p *Program) dependencies(calls []Dependencies, address string) []program.Dependency {
	var list []program.Dependency
	seen := map[addrs.Target]bool{}
	for _, call := range calls {
		add := func(target addrs.Target) {
			if !seen[target] {
				seen[target] = true
				list = append(list, program.Dependency{Target: target, Pos: call.Pos})
			}
		}
		if what := p.eachTarget(reflect.ValueOf(call.Targets), add, 0); what != "" {
			p.report(diag.Errorf(call.Pos, "DependsOn is given %s", what).On(address, "").
				Mend("Pass handles, modules, the results of ForEach and Count, or slices and maps of them. For an attribute, pass its resource."))
		}
	}
	return list
}

var scopeType = reflect.TypeFor[*Scope]()

// eachTarget finds the resources and modules in v, and otherwise says what v is.
func (p *Program) eachTarget(v reflect.Value, add func(addrs.Target), depth int) (unfit string) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	var elements []reflect.Value
	switch {
	case !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil():
		return "a nil handle"
	case v.Type().ConvertibleTo(scopeType):
		scope, _ := reflect.TypeAssert[*Scope](v.Convert(scopeType))
		if scope.program != p || scope.module.Parent == nil {
			return "a scope that is not a module of this program"
		}
		add(addrs.ModuleTarget(scope.module.Addr.Unkeyed()))
		return ""
	case govalue.IsValue(v.Type()) || govalue.ShapeOf(v.Type()).IsRecord():
		if !eachResource(govalue.Of(v.Interface()), add) {
			return "a " + v.Type().String() + " that is not a resource's handle"
		}
		return ""
	case depth < govalue.MaxDepth && (v.Kind() == reflect.Slice || v.Kind() == reflect.Array):
		for _, element := range v.Seq2() {
			elements = append(elements, element)
		}
	case depth < govalue.MaxDepth && v.Kind() == reflect.Map:
		elements = byKey(v)
	default:
		return "a " + v.Type().String()
	}
	for _, element := range elements {
		if unfit := p.eachTarget(element, add, depth+1); unfit != "" {
			return unfit
		}
	}
	return ""
}

// byKey lists the values of a map in an order that is the same on every run.
func byKey(m reflect.Value) []reflect.Value {
	named := make(map[string]reflect.Value, m.Len())
	names := make([]string, 0, m.Len())
	for key, value := range m.Seq2() {
		name := fmt.Sprintf("%#v", key.Interface())
		named[name], names = value, append(names, name)
	}
	slices.Sort(names)
	values := make([]reflect.Value, len(names))
	for i, name := range names {
		values[i] = named[name]
	}
	return values
}

// eachResource finds the resources that e is, is an instance of, or lists, and the modules that it is a result of.
func eachResource(e expr.Expr, add func(addrs.Target)) bool {
	if module, ok := moduleBehind(e); ok {
		add(addrs.ModuleTarget(module.Unkeyed()))
		return true
	}
	if value := behindLocal(e); value != nil {
		return eachResource(value, add)
	}
	switch e := e.(type) {
	case *expr.Ref:
		add(addrs.Target{Resource: e.Resource.Unkeyed()})
		return true
	case *expr.Index:
		return eachResource(e.X, add)
	case *expr.Call:
		return e.Name == "values" && eachResource(e.Args[0], add)
	case *expr.Object:
		// A module's result may have unset fields.
		isResult := slices.ContainsFunc(e.Items, func(item expr.Item) bool {
			_, ok := moduleBehind(item.Value)
			return ok
		})
		return !slices.ContainsFunc(e.Items, func(item expr.Item) bool {
			return !eachResource(item.Value, add) && (!isResult || !govalue.IsUnset(item.Value))
		})
	case *expr.Tuple:
		return !slices.ContainsFunc(e.Items, func(item expr.Expr) bool { return !eachResource(item, add) })
	default:
		return false
	}
}
