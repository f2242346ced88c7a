package planner

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// excludes reports whether the request leaves an instance out, by name or along with one that it names.
func (p *planner) excludes(i addrs.Instance) bool {
	return p.excluded.contains(i) || p.leftOut[state.On(i.Declaration())]
}

func (p *planner) touchesExcluded(n *program.Node) bool {
	return n.Kind == program.ResourceNode && p.excluded.touches(n.Resource.Addr)
}

// selectUnexcluded returns the nodes that are neither excluded as a whole nor depend on an excluded instance.
func (p *planner) selectUnexcluded() []bool {
	affected, selected := p.Config.WithDependents(p.touchesExcluded), make([]bool, len(p.nodes))
	for i, n := range p.Config.Nodes {
		selected[i] = !slices.ContainsFunc(n.Edges, func(edge program.Edge) bool { return affected[edge.To.Index] })
		if n.Kind == program.ResourceNode {
			selected[i] = selected[i] && !p.excluded.containsAll(n.Resource)
			p.leftOut[state.On(n.Resource.Addr)] = !selected[i]
		}
	}
	// An object that is no longer declared still needs its provider.
	for _, o := range p.objects {
		if o.provider != nil && o.provider.Config.Node != nil && !selected[o.provider.Config.Node.Index] {
			p.leftOut[state.On(o.addr.Instance.Declaration())] = true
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
		if p.touchesExcluded(n) {
			p.spare(p.Dependencies(n))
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
			if p.spare(o.stored.Dependencies); o.provider != nil {
				p.spare(p.Upstream(o.provider))
			}
		}
	}
}

func (p *planner) spare(dependencies *state.Dependencies) {
	for _, dependency := range dependencies.Closure() {
		p.leftOut[dependency] = true
	}
}

// mayDestroy reports whether a destroy is aimed at any instance of a resource.
func (p *planner) mayDestroy(r *program.Resource) bool {
	if len(p.Excludes) > 0 {
		return !p.leftOut[state.On(r.Addr)] && !p.excluded.containsAll(r)
	}
	return p.targets.touches(r.Addr)
}
