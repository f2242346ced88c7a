package program

// AddDependencies extends a set of nodes, given by index, with all that they depend on.
func (c *Config) AddDependencies(set []bool) {
	for i := len(c.Nodes) - 1; i >= 0; i-- {
		if set[i] {
			for _, edge := range c.Nodes[i].Edges {
				set[edge.To.Index] = true
			}
		}
	}
}

// WithDependents returns, by index, the nodes that match or depend on one that does.
func (c *Config) WithDependents(matches func(*Node) bool) []bool {
	set := make([]bool, len(c.Nodes))
	for i, node := range c.Nodes {
		set[i] = matches(node)
		for _, edge := range node.Edges {
			set[i] = set[i] || set[edge.To.Index]
		}
	}
	return set
}
