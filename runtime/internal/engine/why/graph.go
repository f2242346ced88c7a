package why

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// mostNeeds keeps the cost of a node that depends on thousands from spreading to all of its dependents.
const mostNeeds = 8

// createBeforeDestroySources gives, by node, a resource that has the option and is the node or depends on it.
func createBeforeDestroySources(c *program.Config) []*program.Resource {
	sources := make([]*program.Resource, len(c.Nodes))
	for _, n := range slices.Backward(c.Nodes) {
		if n.Kind == program.ResourceNode && n.Resource.Lifecycle.CreateBeforeDestroy {
			sources[n.Index] = n.Resource
		}
		if source := sources[n.Index]; source != nil {
			for _, edge := range n.Edges {
				sources[edge.To.Index] = source
			}
		}
	}
	return sources
}

// findNeeds gives each node the nearest resources that it depends on and that are acted on.
func (r *round) findNeeds() {
	r.needs = make([][]*program.Resource, len(r.config.Nodes))
	passedOn := make([][]*program.Resource, len(r.config.Nodes))
	for i, n := range r.config.Nodes {
		for _, edge := range n.Edges {
			for _, needed := range passedOn[edge.To.Index] {
				if len(r.needs[i]) < mostNeeds && !slices.Contains(r.needs[i], needed) {
					r.needs[i] = append(r.needs[i], needed)
				}
			}
		}
		passedOn[i] = r.needs[i]
		if first := slices.IndexFunc(r.byNode[i], func(s *subject) bool { return s.Action != plan.NoOp }); first >= 0 {
			passedOn[i], r.firstActing[n.Resource] = []*program.Resource{n.Resource}, r.byNode[i][first]
		}
	}
}
