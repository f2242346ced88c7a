package job

import (
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Dependencies returns the resources that a node depends on at any distance.
func (j *Job) Dependencies(node *program.Node) *state.Dependencies { return j.dependencies[node.Index] }

// CreateBeforeDestroy reports whether a resource has the option, or inherits it from one that depends on it.
func (j *Job) CreateBeforeDestroy(r *program.Resource) bool {
	return j.createBeforeDestroy[r.Node.Index]
}

// Stamp records in a current object what the program says of its resource.
func (j *Job) Stamp(object *state.Object, r *program.Resource) {
	// An instance of a provider is recorded by finding or writing the object through it.
	if r.ProviderKey == nil {
		object.Provider = j.ProviderOf(r).Addr
	}
	object.Dependencies = j.Dependencies(r.Node)
	object.CreateBeforeDestroy, object.PreventDestroy = j.CreateBeforeDestroy(r), r.Lifecycle.PreventDestroy
}

// Restamp returns a copy of an object that is stamped but keeps its stored dependencies too,
// since it may still use them.
func (j *Job) Restamp(object *state.Object, r *program.Resource) *state.Object {
	stamped := *object
	j.Stamp(&stamped, r)
	if !object.Dependencies.Equal(stamped.Dependencies) {
		stamped.Dependencies = state.NewDependencies(nil, object.Dependencies, stamped.Dependencies)
	}
	return &stamped
}

// closures shares sets between nodes, so that it costs no more than the edges.
func closures(c *program.Config) []*state.Dependencies {
	behind := make([]*state.Dependencies, len(c.Nodes))
	including := make([]*state.Dependencies, len(c.Nodes))
	lastSeenBy := make([]*program.Node, len(c.Nodes))
	var parts []*state.Dependencies
	for _, node := range c.Nodes {
		parts = parts[:0]
		for _, edge := range node.Edges {
			to := edge.To.Index
			if lastSeenBy[to] == node {
				continue
			}
			lastSeenBy[to] = node
			if edge.To.Kind != program.ResourceNode {
				including[to] = behind[to]
			} else if including[to] == nil {
				including[to] = state.NewDependencies([]state.Dependency{state.On(edge.To.Resource.Addr)}, behind[to])
			}
			parts = append(parts, including[to])
		}
		behind[node.Index] = state.NewDependencies(nil, parts...)
	}
	return behind
}

func spreadCreateBeforeDestroy(c *program.Config) []bool {
	flagged := make([]bool, len(c.Nodes))
	for _, r := range c.Resources {
		flagged[r.Node.Index] = r.Lifecycle.CreateBeforeDestroy
	}
	c.AddDependencies(flagged)
	return flagged
}
