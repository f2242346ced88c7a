package link

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dominikbraun/graph"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
)

const waysOut = `Nothing in a cycle can be made first. The usual ways out:
- Move one reference into a resource of its own, such as a security group's rule or a policy attachment.
- Use a value that is known beforehand, such as a name, in place of a reference.
- Remove a DependsOn, or narrow it from a module to a resource.
The command "graph --draw-cycles" draws it.`

// findCycles fills in c.Cycles with one shortest cycle for each group of nodes that depend on each other.
func findCycles(c *program.Config) diag.List {
	byID := make(map[string]*program.Node, len(c.Nodes))
	for _, node := range c.Nodes {
		byID[node.ID] = node
	}
	components, err := graph.StronglyConnectedComponents(byIDs(c))
	if err != nil {
		return diag.FromError(err)
	}
	for _, component := range components {
		members := make(map[*program.Node]bool, len(component))
		first := byID[component[0]]
		for _, id := range component {
			if members[byID[id]] = true; byID[id].Index > first.Index {
				first = byID[id]
			}
		}
		if cycle := shortestCycle(first, members); cycle != nil {
			c.Cycles = append(c.Cycles, cycle)
		}
	}
	slices.SortFunc(c.Cycles, func(a, b []*program.Node) int { return a[0].Index - b[0].Index })
	problems := make(diag.List, len(c.Cycles))
	for i, cycle := range c.Cycles {
		problems[i] = describeCycle(cycle)
	}
	return problems
}

// byIDs ignores the library's errors: they can only be about repeated edges, or names that a front end has reported.
func byIDs(c *program.Config) graph.Graph[string, string] {
	stored := graph.New(graph.StringHash, graph.Directed())
	for _, node := range c.Nodes {
		_ = stored.AddVertex(node.ID)
	}
	for _, node := range c.Nodes {
		for _, edge := range node.Edges {
			_ = stored.AddEdge(node.ID, edge.To.ID)
		}
	}
	return stored
}

// shortestCycle returns a path that starts and ends with first, or nil.
func shortestCycle(first *program.Node, members map[*program.Node]bool) []*program.Node {
	previous := map[*program.Node]*program.Node{}
	for queue := []*program.Node{first}; len(queue) > 0 && previous[first] == nil; queue = queue[1:] {
		for _, edge := range queue[0].Edges {
			if members[edge.To] && previous[edge.To] == nil {
				previous[edge.To], queue = queue[0], append(queue, edge.To)
			}
		}
	}
	if previous[first] == nil {
		return nil
	}
	path := []*program.Node{first}
	for node := previous[first]; node != first; node = previous[node] {
		path = append(path, node)
	}
	path = append(path, first)
	slices.Reverse(path)
	return path
}

func describeCycle(cycle []*program.Node) diag.Diagnostic {
	var steps strings.Builder
	for i, from := range cycle[:len(cycle)-1] {
		to := cycle[i+1]
		edge := from.Edges[slices.IndexFunc(from.Edges, func(edge program.Edge) bool { return edge.To == to })]
		fmt.Fprintf(&steps, "%s: %s %s\n", edge.Pos, from.ID, explain(edge))
	}
	return diag.Errorf(cycle[0].Pos, "it depends on itself, in a cycle").On(cycle[0].ID, "").Mend("%s%s", steps.String(), waysOut)
}

func explain(edge program.Edge) string {
	switch edge.Kind {
	case program.ReferenceEdge:
		return "refers to " + edge.To.ID + " in " + edge.Attribute
	case program.ExplicitEdge:
		return "has DependsOn " + edge.To.ID
	case program.ProviderEdge:
		return "is managed by " + edge.To.ID
	default:
		return "waits for " + edge.To.ID
	}
}
