package synthtest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
)

// AssertEdge checks that from depends directly on to: by a reference, by
// DependsOn, or as on its provider. A module stands for anything in it.
func (g *Graph) AssertEdge(from, to string) bool {
	g.t.Helper()
	return g.both(from, to) && (g.path(from, to, true) != nil ||
		g.fail("%s has no edge to %s. Its edges lead to:%s", from, to, g.edges(from)))
}

// AssertNoEdge is the opposite of [Graph.AssertEdge]. Both must exist.
func (g *Graph) AssertNoEdge(from, to string) bool {
	g.t.Helper()
	return g.both(from, to) && (g.path(from, to, true) == nil ||
		g.fail("%s has an edge to %s. Its edges lead to:%s", from, to, g.edges(from)))
}

// AssertPath checks that from depends on to, directly or through others.
func (g *Graph) AssertPath(from, to string) bool {
	g.t.Helper()
	return g.both(from, to) && (g.path(from, to, false) != nil ||
		g.fail("%s does not depend on %s. Its edges lead to:%s", from, to, g.edges(from)))
}

// AssertNoPath is the opposite of [Graph.AssertPath]. Both must exist.
func (g *Graph) AssertNoPath(from, to string) bool {
	g.t.Helper()
	if !g.both(from, to) {
		return false
	}
	path := g.path(from, to, false)
	return path == nil || g.fail("%s depends on %s: %s", from, to, strings.Join(path, " -> "))
}

// AssertParallel checks that two resources or modules can run at the same time: neither depends on the other.
func (g *Graph) AssertParallel(a, b string) bool {
	g.t.Helper()
	return g.AssertNoPath(a, b) && g.AssertNoPath(b, a)
}

func (g *Graph) both(a, b string) bool {
	g.t.Helper()
	return g.declared(a) && g.declared(b)
}

func covers(address string, node *program.Node) bool {
	switch {
	case node.Computed():
		return false
	case node.ID == address:
		return true
	case node.Resource != nil:
		return addrs.Module(address).Call().Contains(node.Resource.Addr.Module)
	default:
		return node.Module != nil && addrs.Module(address).Call().Contains(node.Module.Addr)
	}
}

func (g *Graph) covered(address string) []*program.Node {
	return slices.DeleteFunc(slices.Clone(g.config.Nodes), func(node *program.Node) bool { return !covers(address, node) })
}

// path finds a shortest way from one address to another. A direct one passes only named values and the nodes of modules.
func (g *Graph) path(from, to string, direct bool) []string {
	previous := map[*program.Node]*program.Node{}
	queue := g.covered(from)
	for _, node := range queue {
		previous[node] = nil
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, edge := range queue[0].Edges {
			if covers(to, edge.To) {
				path := []string{edge.To.ID}
				for node := queue[0]; node != nil; node = previous[node] {
					path = append(path, node.ID)
				}
				slices.Reverse(path)
				return path
			}
			if _, seen := previous[edge.To]; !seen && (!direct || edge.To.Module != nil || edge.To.Computed()) {
				previous[edge.To], queue = queue[0], append(queue, edge.To)
			}
		}
	}
	return nil
}

func (g *Graph) edges(from string) string {
	var lines []string
	var joiner program.Joiner
	for _, node := range g.covered(from) {
		for _, edge := range joiner.Edges(node) {
			if !covers(from, edge.To) {
				lines = append(lines, edge.To.ID+" ("+cmp.Or(edge.Attribute, "implied")+", "+edge.Pos.String()+")")
			}
		}
	}
	return list(lines)
}
