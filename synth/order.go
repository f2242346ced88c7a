package synth

import "github.com/corbel-iac/corbel/internal/config"

// order puts dependencies before their dependents, and otherwise keeps the
// order of declaration. It reports false if there is a cycle. The graph
// library's own sort is quadratic.
func order(c *config.Config) (acyclic bool) {
	const unvisited, open = -1, -2
	for _, node := range c.Nodes {
		node.Index = unvisited
	}
	sorted := make([]*config.Node, 0, len(c.Nodes))
	acyclic = true
	var visit func(*config.Node)
	visit = func(node *config.Node) {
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
