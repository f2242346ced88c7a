package planner

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// excludes reports whether the request leaves an instance out, by name or along with one that it names.
func (p *planner) excludes(i addrs.Instance) bool {
	return p.excluded.contains(i) || p.leftOut[state.On(i.Declaration())].contains(i.Resource.Module)
}

// selectUnexcluded returns the nodes that are neither excluded as a whole nor depend on an excluded instance.
func (p *planner) selectUnexcluded() []bool {
	affected, selected := make([]extent, len(p.nodes)), make([]bool, len(p.nodes))
	for i, n := range p.Config.Nodes {
		var dependent extent
		for _, edge := range n.Edges {
			dependent = dependent.across(edge, affected[edge.To.Index], n)
		}
		selected[i], affected[i] = !dependent.everywhere(), p.excluded.extentOf(n)
		for m := range dependent {
			affected[i] = affected[i].with(m)
		}
		if n.Kind == program.ResourceNode {
			selected[i] = selected[i] && !p.excluded.containsAll(n.Resource)
			p.leftOut[state.On(n.Resource.Addr)] = dependent
			if !selected[i] {
				p.leftOut[state.On(n.Resource.Addr)] = extent{addrs.Root: true}
			}
		}
	}
	// An object that is no longer declared still needs its provider.
	for _, o := range p.objects {
		if o.provider != nil && o.provider.Config.Node != nil && !selected[o.provider.Config.Node.Index] {
			p.leftOut[state.On(o.addr.Instance.Declaration())] = extent{addrs.Root: true}
		}
	}
	return selected
}

// spareDependencies keeps a destroy from all that the excluded objects depend on, by the program or by the state.
func (p *planner) spareDependencies() {
	if len(p.Excludes) == 0 {
		return
	}
	for _, n := range p.Config.Nodes {
		for m := range p.excluded.extentOf(n) {
			p.spare(m, p.Dependencies(n))
		}
	}
	// A targeted apply can leave the stored closures incomplete.
	visited := map[*storedObject]bool{}
	for found := -1; found < len(visited); {
		found = len(visited)
		for _, o := range p.objects {
			if visited[o] || o.stored == nil || !p.excludes(o.addr.Instance) {
				continue
			}
			visited[o] = true
			if p.spare(o.addr.Instance.Resource.Module, o.stored.Dependencies); o.provider != nil {
				p.spare(addrs.Root, p.Upstream(o.provider))
			}
		}
	}
}

func (p *planner) spare(from addrs.Module, dependencies *state.Dependencies) {
	for _, dependency := range dependencies.Closure() {
		p.leftOut[dependency] = p.leftOut[dependency].with(from.Around(dependency.Resource().Module))
	}
}

// mayDestroy reports whether a destroy is aimed at any instance of a resource.
func (p *planner) mayDestroy(r *program.Resource) bool {
	if len(p.Excludes) > 0 {
		return !p.leftOut[state.On(r.Addr)].everywhere() && !p.excluded.containsAll(r)
	}
	return p.targets.touches(r.Addr)
}
