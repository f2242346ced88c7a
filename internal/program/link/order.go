package link

import "github.com/corbel-iac/corbel/internal/program"

// order puts dependencies before their dependents, and otherwise keeps the
// order of declaration. It reports false if there is a cycle. The graph
// library's own sort is quadratic.
func order(c *program.Config) (acyclic bool) {
	const unvisited, open = -1, -2
	for _, node := range c.Nodes {
		node.Index = unvisited
	}
	sorted := make([]*program.Node, 0, len(c.Nodes))
	acyclic = true
	var visit func(*program.Node)
	visit = func(node *program.Node) {
		switch node.Index {
		case open:
			acyclic = false
		case unvisited:
			node.Index = open
			for _, edge := range node.Edges {
				visit(edge.To)
			}
			node.Index = len(sorted)
			sorted = append(sorted, node)
		}
	}
	for _, node := range c.Nodes {
		visit(node)
	}
	c.Nodes = sorted
	return acyclic
}
