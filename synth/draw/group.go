package draw

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
)

func (d *diagram) addGroup(parent *group, title string) *group {
	g := &group{index: len(d.groups), title: title, parent: parent}
	d.groups, parent.children = append(d.groups, g), append(parent.children, g)
	return g
}

func (d *diagram) groupByModule(c *program.Config) {
	groups := map[addrs.Module]*group{addrs.Root: d.groups[0]}
	var groupOf func(addrs.Module) *group
	groupOf = func(module addrs.Module) *group {
		if groups[module] == nil {
			parent := module.Parent()
			title := string(module.Below(parent))
			if m := c.ByCall[module.Call()]; m != nil && m.Repeats() && m.Addr.Unkeyed() == module {
				title += "[*]"
			}
			groups[module] = d.addGroup(groupOf(parent), title)
		}
		return groups[module]
	}
	for _, n := range d.nodes {
		n.group = groupOf(n.address.Module)
	}
}

// countWaves puts each resource in the first wave after all that it waits for, and
// leaves it the edges to the wave before. It needs dependencies to come first.
func (d *diagram) countWaves() {
	// latest is the node itself if it is a resource, or else the last resource that it waits for.
	latest := map[*node]*node{}
	for _, n := range d.nodes {
		for _, e := range n.edges {
			if e.to.wave > n.wave {
				n.wave, latest[n] = e.to.wave, latest[e.to]
			}
		}
		n.edges = slices.DeleteFunc(n.edges, func(e *edge) bool { return n.wave == 0 || e.to.wave < n.wave })
		for _, e := range n.edges {
			e.to = latest[e.to]
		}
		if n.isResource() {
			n.wave, latest[n] = n.wave+1, n
		}
	}
}

func (d *diagram) groupByWave() {
	d.keep((*node).isResource)
	slices.SortStableFunc(d.nodes, func(a, b *node) int { return cmp.Compare(a.wave, b.wave) })
	for i, n := range d.nodes {
		if i == 0 || n.wave != d.nodes[i-1].wave {
			d.addGroup(d.groups[0], "Wave "+strconv.Itoa(n.wave))
		}
		n.group = d.groups[len(d.groups)-1]
	}
}
