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
	pending []expr.Expr
	visited map[expr.Expr]bool
	found   map[[2]string]bool
}

func relevantAttributes(prog *program.Config, p *plan.Plan) []relevantAttribute {
	r := relevance{program: prog, visited: map[expr.Expr]bool{}, found: map[[2]string]bool{}}
	r.addChanged(p)
	for len(r.pending) > 0 {
		last := len(r.pending) - 1
		e := r.pending[last]
		r.pending = r.pending[:last]
		expr.Walk(e, r.visit)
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

func (r *relevance) addChanged(p *plan.Plan) {
	resources, outputs := map[addrs.Declaration]bool{}, map[string]bool{}
	for _, c := range p.Changes {
		if addr := c.Addr.Instance.Declaration(); c.Action != plan.NoOp && !resources[addr] {
			resources[addr] = true
			r.follow(addr, "")
		}
	}
	for _, o := range p.Outputs {
		outputs[o.Name] = o.Action != plan.NoOp
	}
	for _, o := range r.program.Outputs {
		if outputs[o.Name] {
			r.pending = append(r.pending, o.Value)
		}
	}
}

// follow queues what decides a resource's instances and one of its arguments, or all of them.
func (r *relevance) follow(addr addrs.Declaration, name string) {
	resource := r.program.ByAddr[addr]
	if resource == nil {
		return
	}
	if repetition := cmp.Or(resource.ForEach, resource.Count); repetition != nil {
		r.pending = append(r.pending, repetition)
	}
	resource.Body.Each(func(path string, e expr.Expr) {
		// A dotted path nests as a module path does.
		if addrs.Module(name).Contains(addrs.Module(path)) {
			r.pending = append(r.pending, e)
		}
	})
}

func (r *relevance) visit(e expr.Expr) bool {
	if r.visited[e] {
		return false
	}
	r.visited[e] = true
	ref, path := traversalOf(e)
	if ref == nil {
		return true
	}
	instance, name := ref.Resource.Unkeyed().Instance(addrs.NoKey), ""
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
		r.follow(ref.Resource, name)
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
