package link

import (
	"strconv"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
)

// searchLimit bounds the edges that are followed for one resource's DependsOn, which keeps synth linear.
const searchLimit = 500

// adviseOnDependsOn warns of each DependsOn that is needless, or wider than it may need to be.
func adviseOnDependsOn(c *program.Config) diag.List {
	const narrow = "If only some resources need each other, name those. A reference needs no DependsOn."
	sizes := map[*program.Module]int{}
	for _, r := range c.Resources {
		for m := r.Module; m != nil; m = m.Parent {
			sizes[m]++
		}
	}
	var warnings diag.List
	for _, node := range c.Nodes {
		var implied map[*program.Node]bool
		for _, edge := range node.Edges {
			switch {
			case edge.Kind != program.ExplicitEdge || node.Value != nil || edge.Pos.IsHCL():
			case node.Module != nil:
				warnings = append(warnings, diag.Warnf(edge.Pos, "DependsOn holds back the whole module, %s, until %s is done",
					resources(sizes[node.Module]), edge.To.ID).On(string(node.Module.Addr), "").Mend(narrow))
			case edge.To.Module != nil:
				warnings = append(warnings, diag.Warnf(edge.Pos, "DependsOn holds back 1 resource until the whole of %s, %s, is done",
					edge.To.ID, resources(sizes[edge.To.Module])).On(node.ID, "").Mend(narrow))
			default:
				if implied == nil {
					implied = referredTo(node)
				}
				if implied[edge.To] {
					warnings = append(warnings, diag.Warnf(edge.Pos, "DependsOn names %s, which references already imply", edge.To.ID).
						On(node.ID, "").Mend("Remove it from DependsOn."))
				}
			}
		}
	}
	return warnings
}

func resources(count int) string {
	if count == 1 {
		return "1 resource"
	}
	return strconv.Itoa(count) + " resources"
}

// referredTo finds what a resource refers to, nearest first. For a data source
// only direct references count, since only those put off its read as DependsOn does.
func referredTo(start *program.Node) map[*program.Node]bool {
	lowest := start.Index
	for _, edge := range start.Edges {
		if edge.Kind == program.ExplicitEdge {
			lowest = min(lowest, edge.To.Index)
		}
	}
	found := map[*program.Node]bool{}
	budget := len(start.Edges) + searchLimit
	for queue := []*program.Node{start}; len(queue) > 0 && budget > 0; queue = queue[1:] {
		edges := queue[0].Edges[:min(len(queue[0].Edges), budget)]
		budget -= len(edges)
		for _, edge := range edges {
			if edge.Kind == program.ReferenceEdge && edge.To.Index >= lowest && !found[edge.To] {
				found[edge.To], queue = true, append(queue, edge.To)
			}
		}
		if start.Resource.Addr.Mode != addrs.Managed {
			break
		}
	}
	return found
}
