package draw

import (
	"errors"
	"fmt"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/suggest"
)

func everything(*node) bool { return true }

// subjects tells which nodes the view is about.
func (v View) subjects(c *program.Config, options Options) (func(*node) bool, error) {
	switch v {
	case Resources:
		return (*node).isResource, nil
	case Plan, PlanRefreshOnly:
		return everything, nil
	case PlanDestroy:
		return func(n *node) bool { return n.kind == resourceNode }, nil
	case Apply:
		if options.Changes == nil {
			return nil, errors.New("the apply view needs a plan: save one with plan --out FILE, and pass --plan FILE")
		}
		return func(n *node) bool { return n.mainAction().action != NoChange }, nil
	case Waves:
		if len(c.Cycles) > 0 {
			return nil, errors.New("a graph with a cycle has no waves: draw another view with --draw-cycles")
		}
		return (*node).isResource, nil
	default:
		return nil, fmt.Errorf("%q is not a graph type: use resources, plan, plan-refresh-only, plan-destroy, apply or waves", v)
	}
}

// focus marks the named nodes, and tells which are in their neighbourhood.
func (d *diagram) focus(name string) (func(*node) bool, error) {
	if name == "" {
		return everything, nil
	}
	target, err := addrs.ParseTarget(name)
	for _, n := range d.nodes {
		// A node stands for its declaration in all instances of its modules.
		n.focused = n.id == name || err == nil && n.isResource() && (n.address.Declaration() == target.Resource.Declaration() ||
			target.IsModule() && target.Resource.Module.Call().Contains(n.address.Module.Call()))
	}
	focused := func(n *node) bool { return n.focused }
	if !slices.ContainsFunc(d.nodes, focused) {
		return nil, fmt.Errorf("there is no %q to focus on%s", name, d.suggest(name))
	}
	before, after := d.around(focused)
	return func(n *node) bool { return before[n] || after[n] }, nil
}

func (d *diagram) suggest(name string) string {
	var names []string
	for _, n := range d.nodes {
		names = append(names, n.id, string(n.address.Module))
	}
	if suggestion := suggest.DidYouMean(name, slices.Values(names)); suggestion != "" {
		return ". " + suggestion
	}
	return ""
}

// around returns all that the chosen nodes wait for, and all that waits for them. Both include them.
func (d *diagram) around(chosen func(*node) bool) (before, after map[*node]bool) {
	dependencies, dependents := map[*node][]*node{}, map[*node][]*node{}
	for e := range d.edges {
		dependencies[e.from] = append(dependencies[e.from], e.to)
		dependents[e.to] = append(dependents[e.to], e.from)
	}
	reach := func(next map[*node][]*node) map[*node]bool {
		reached := map[*node]bool{}
		queue := slices.DeleteFunc(slices.Clone(d.nodes), func(n *node) bool { return !chosen(n) })
		for ; len(queue) > 0; queue = queue[1:] {
			if n := queue[0]; !reached[n] {
				reached[n], queue = true, append(queue, next[n]...)
			}
		}
		return reached
	}
	return reach(dependencies), reach(dependents)
}

// keepBetween keeps the nodes on paths between wanted ones too: bridging them
// instead could take an edge for every pair.
func (d *diagram) keepBetween(wanted func(*node) bool) {
	before, after := d.around(wanted)
	d.keep(func(n *node) bool { return before[n] && after[n] })
}

func (d *diagram) keep(kept func(*node) bool) {
	d.nodes = slices.DeleteFunc(d.nodes, func(n *node) bool { return !kept(n) })
	for _, n := range d.nodes {
		n.edges = slices.DeleteFunc(n.edges, func(e *edge) bool { return !kept(e.to) })
	}
}

// dropImplied removes the edges to providers and to modules' ends that an edge
// between two resources already implies.
func (d *diagram) dropImplied() {
	followsProvider, followsMember, precedesMember := map[*node]bool{}, map[*node]bool{}, map[*node]bool{}
	for e := range d.edges {
		if !e.from.isResource() || !e.to.isResource() {
			continue
		}
		if e.from.provider == e.to.provider {
			followsProvider[e.from] = true
		}
		if e.from.address.Module == e.to.address.Module {
			followsMember[e.from], precedesMember[e.to] = true, true
		}
	}
	for _, n := range d.nodes {
		n.edges = slices.DeleteFunc(n.edges, func(e *edge) bool {
			return e.kind == program.ProviderEdge && e.to.kind == providerNode && followsProvider[n] ||
				e.kind == program.MemberEdge && (followsMember[n] || precedesMember[e.to])
		})
	}
}

func (d *diagram) reverse() {
	edges := slices.Collect(d.edges)
	for _, n := range d.nodes {
		n.edges = nil
	}
	for _, e := range edges {
		e.from, e.to = e.to, e.from
		e.from.edges = append(e.from.edges, e)
	}
}
