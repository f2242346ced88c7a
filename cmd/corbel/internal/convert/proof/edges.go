package proof

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
)

// edges compares what each node depends on. Equal values are not enough: a reference orders things even in a branch that is never taken.
func (c *comparison) edges() {
	nodes := make(map[string]*program.Node, len(c.converted.Nodes))
	for _, g := range c.converted.Nodes {
		nodes[g.ID] = g
	}
	for _, h := range c.original.Nodes {
		g := nodes[h.ID]
		if g == nil {
			continue // The declaration is reported, or the edge that leads here.
		}
		c.at(h.ID, h.Pos, g.Pos)
		before := len(c.differences)
		c.sets("dependencies", c.dependencies(c.original, h), c.dependencies(c.converted, g))
		if h.Resource != nil && h.Resource.Addr.Mode == addrs.Data && len(c.differences) == before {
			c.sets("read after changes to", awaited(h), awaited(g))
		}
	}
}

// dependencies lists the IDs of those of a node, through the locals that only its side has.
func (c *comparison) dependencies(s *side, from *program.Node) (ids []string) {
	seen := map[*program.Node]bool{}
	var visit func(n *program.Node)
	visit = func(n *program.Node) {
		for _, edge := range n.Edges {
			switch to := edge.To; {
			case seen[to] || n != from && edge.Kind == program.MemberEdge:
			case s.transparent(to.Value):
				seen[to] = true
				visit(to)
			case to.Variable != nil && s.secrets[to.Variable.Name] != nil, to.Value != nil && c.isFiller(to.Value):
			case edge.Kind == program.MemberEdge && from.Kind == program.ModuleEndNode && to.Kind != program.ResourceNode && to.Kind != program.ValueNode && to.Kind != program.ModuleEndNode:
				// Only an empty module's end leads to its start, and a filler makes it one that is not.
			default:
				ids = append(ids, to.ID)
			}
		}
	}
	visit(from)
	return ids
}

// awaited lists the resources that a data source refers to directly. It is not read while one of them has a change pending.
func awaited(n *program.Node) (ids []string) {
	for _, edge := range n.Edges {
		if r := edge.To.Resource; r != nil && r.Addr.Mode == addrs.Managed {
			ids = append(ids, edge.To.ID)
		}
	}
	return ids
}
