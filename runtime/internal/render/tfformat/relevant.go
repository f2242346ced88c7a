package tfformat

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

type relevantAttribute struct {
	Resource  string          `json:"resource"`
	Attribute json.RawMessage `json:"attribute"`
}

// relevance finds the attributes that feed the planned changes, at any distance.
type relevance struct {
	program *program.Config
	// instances lists those of each module that hold something of the plan, by their address without their own key.
	instances map[addrs.Module][]addrs.Module
	pending   []placed
	visited   map[placed]bool
	found     map[[2]string]bool
}

// placed is an expression in one instance of a module.
type placed struct {
	e  expr.Expr
	in addrs.Module
}

func relevantAttributes(prog *program.Config, p *plan.Plan) []relevantAttribute {
	r := relevance{program: prog, instances: moduleInstances(p), visited: map[placed]bool{}, found: map[[2]string]bool{}}
	r.addChanged(p)
	for len(r.pending) > 0 {
		last := len(r.pending) - 1
		next := r.pending[last]
		r.pending = r.pending[:last]
		expr.Walk(next.e, func(e expr.Expr) bool { return r.visit(e, next.in) })
	}
	attributes := make([]relevantAttribute, 0, len(r.found))
	for found := range r.found {
		attributes = append(attributes, relevantAttribute{found[0], json.RawMessage(found[1])})
	}
	slices.SortFunc(attributes, func(a, b relevantAttribute) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), slices.Compare(a.Attribute, b.Attribute))
	})
	return attributes
}

func moduleInstances(p *plan.Plan) map[addrs.Module][]addrs.Module {
	instances, seen := map[addrs.Module][]addrs.Module{}, map[addrs.Module]bool{}
	for _, c := range p.Changes {
		for _, step := range c.Addr.Instance.Resource.Module.Steps() {
			if !seen[step.Instance] {
				seen[step.Instance], instances[step.All] = true, append(instances[step.All], step.Instance)
			}
		}
	}
	return instances
}

func (r *relevance) queue(e expr.Expr, in addrs.Module) {
	if e != nil {
		r.pending = append(r.pending, placed{e, in})
	}
}

func (r *relevance) addChanged(p *plan.Plan) {
	resources, outputs := map[addrs.Resource]bool{}, map[string]bool{}
	for _, c := range p.Changes {
		if addr := c.Addr.Instance.Resource; c.Action != plan.NoOp && !resources[addr] {
			resources[addr] = true
			r.follow(addr, "")
		}
	}
	for _, o := range p.Outputs {
		outputs[o.Name] = o.Action != plan.NoOp
	}
	for _, o := range r.program.Outputs {
		if outputs[o.Name] {
			r.queue(o.Value, addrs.Root)
		}
	}
}

// follow queues what decides a resource's instances and one of its arguments, or all of them.
func (r *relevance) follow(addr addrs.Resource, name string) {
	resource := r.program.ByAddr[addr.Declaration()]
	if resource == nil {
		return
	}
	over, _ := resource.Over()
	r.queue(over, addr.Module)
	resource.Body.Each(func(path string, e expr.Expr) {
		// A dotted path nests as a module path does.
		if addrs.Module(name).Contains(addrs.Module(path)) {
			r.queue(e, addr.Module)
		}
	})
}

// followName queues what is behind a named value, a whole module or a module's element.
func (r *relevance) followName(e expr.Expr, in addrs.Module) {
	repetition := func(m *program.Module) {
		over, _ := m.Over()
		r.queue(over, in.Resolve(m.Parent.Addr))
	}
	switch e := e.(type) {
	case *expr.Named:
		v := r.program.ByValue[e.Value]
		if v.Addr.Kind == addrs.Input {
			r.queue(v.Expr, in.Resolve(v.Module.Parent.Addr))
			repetition(v.Module)
		} else {
			r.queue(v.Expr, in.Resolve(v.Addr.Module)+addrs.Module(e.Key.String()))
		}
	case *expr.ModuleRef:
		for _, instance := range r.instances[in.Resolve(e.Module)] {
			for _, result := range r.program.ByCall[e.Module].Results {
				r.queue(result.Expr, instance)
			}
		}
	case *expr.Symbol:
		if e.Module != addrs.Root {
			repetition(r.program.ByCall[e.Module])
		}
	}
}

func (r *relevance) visit(e expr.Expr, in addrs.Module) bool {
	if r.visited[placed{e, in}] {
		return false
	}
	r.visited[placed{e, in}] = true
	r.followName(e, in)
	ref, path := traversalOf(e)
	if ref == nil {
		return true
	}
	instance, name := ref.Resource.In(in.Resolve(ref.Resource.Module)).Instance(addrs.NoKey), ""
	if len(path) > 0 {
		if step, ok := path[0].(cty.IndexStep); ok {
			instance.Key, _ = addrs.KeyOf(step.Key)
			path = path[1:]
		}
	}
	if len(path) > 0 {
		step, _ := path[0].(cty.GetAttrStep)
		name = step.Name
	}
	if key := [2]string{instance.String(), string(appendPath(nil, path))}; !r.found[key] {
		r.found[key] = true
		r.follow(instance.Resource, name)
	}
	return false
}

// traversalOf splits a reference that is followed only by attributes and constant indexes.
func traversalOf(e expr.Expr) (*expr.Ref, cty.Path) {
	switch e := e.(type) {
	case *expr.Ref:
		return e, nil
	case *expr.Attr:
		ref, path := traversalOf(e.X)
		return ref, path.GetAttr(e.Name)
	case *expr.Index:
		if key, ok := e.Key.(*expr.Literal); ok {
			ref, path := traversalOf(e.X)
			return ref, path.Index(key.Value)
		}
	}
	return nil, nil
}
