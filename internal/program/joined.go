package program

import "slices"

// Joiner shows a graph without its computed nodes, as people think of it. The zero Joiner is ready.
type Joiner struct{ behind map[*Node][]Edge }

// Edges returns those of a node, with each that leads to a computed node joined to what that depends on.
func (j *Joiner) Edges(n *Node) []Edge {
	if !slices.ContainsFunc(n.Edges, func(edge Edge) bool { return edge.To.Computed() }) {
		return n.Edges
	}
	var edges []Edge
	seen := map[Edge]bool{}
	add := func(edge Edge) {
		if !seen[edge] {
			seen[edge], edges = true, append(edges, edge)
		}
	}
	for _, edge := range n.Edges {
		if !edge.To.Computed() {
			add(edge)
			continue
		}
		for _, further := range j.through(edge.To) {
			switch {
			case further.To.Kind == ModuleStartNode:
				add(Edge{To: further.To, Kind: MemberEdge, Pos: n.Pos})
			case edge.To.Kind == ExpansionNode:
				add(further)
			default:
				add(Edge{To: further.To, Kind: edge.Kind, Role: edge.Role, Attribute: edge.Attribute, Pos: edge.Pos})
			}
		}
	}
	return edges
}

func (j *Joiner) through(computed *Node) []Edge {
	if _, known := j.behind[computed]; !known {
		if j.behind == nil {
			j.behind = map[*Node][]Edge{}
		}
		j.behind[computed] = nil // This ends the search in a cycle.
		j.behind[computed] = j.Edges(computed)
	}
	return j.behind[computed]
}
