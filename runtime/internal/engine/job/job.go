// Package job is what planning and applying share: the program with its
// variables and providers, and the provider calls that both make about one object.
package job

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/pool"
	"github.com/corbel-iac/corbel/runtime/internal/engine/report"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/engine/values"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Job is one command on one program.
type Job struct {
	Config      *program.Config
	Dir         string
	Parallelism int
	Evaluator   *eval.Evaluator
	Report      *report.Reporter
	Variables   map[string]cty.Value
	Pool        *pool.Pool
	// Providers lists the program's configurations, then the default ones that only stored objects use.
	Providers []*Provider

	declared map[*program.Provider]*Provider
	// The rest is by node.
	dependencies        []*state.Dependencies
	createBeforeDestroy []bool
}

// New analyses a program. It has neither variables nor providers yet.
func New(c *program.Config, dir string, parallelism int, reporter *report.Reporter) *Job {
	return &Job{
		Config: c, Dir: dir, Parallelism: parallelism, Evaluator: eval.New(dir), Report: reporter,
		dependencies: closures(c), createBeforeDestroy: spreadCreateBeforeDestroy(c),
	}
}

// SetVariables converts the given values, fills in defaults, and reports those that are not valid.
func (j *Job) SetVariables(given map[string]cty.Value) {
	j.Variables = make(map[string]cty.Value, len(j.Config.Variables))
	scope := j.Evaluator.Scope(j.NewTable())
	for _, variable := range j.Config.Variables {
		value, problems := scope.Variable(variable, given[variable.Name])
		j.Variables[variable.Name] = values.AsStored(value)
		j.Report.Add(problems...)
		j.Report.Conceal(value)
	}
	for _, variable := range j.Config.Variables {
		_, problems := scope.Check(variable.Validations)
		j.Report.Add(problems.At(variable.Pos, variable.Node.ID)...)
	}
}

// NewTable returns a table that holds the variables.
func (j *Job) NewTable() *values.Table { return values.New(j.Config, j.Variables) }

// Run works through a graph. A task that panics fails, and the rest go on.
func (j *Job) Run(ctx context.Context, graph *schedule.Graph, run func(*schedule.Task) bool, skip func(schedule.ID)) error {
	return graph.Run(ctx, schedule.Worker{Slots: j.Parallelism, Skip: skip, Run: func(task *schedule.Task) bool {
		defer j.Report.Recover()
		return run(task)
	}})
}

// Dependencies returns the resources that a node depends on at any distance.
func (j *Job) Dependencies(node *program.Node) *state.Dependencies { return j.dependencies[node.Index] }

// CreateBeforeDestroy reports whether a resource has the option, or inherits it from one that depends on it.
func (j *Job) CreateBeforeDestroy(r *program.Resource) bool {
	return j.createBeforeDestroy[r.Node.Index]
}

// Stamp records in a current object what the program says of its resource.
func (j *Job) Stamp(object *state.Object, r *program.Resource) {
	object.Provider, object.ProviderKey = j.ProviderOf(r).Addr, addrs.NoKey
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
	AddDependencies(c, flagged)
	return flagged
}

// AddDependencies extends a set of nodes, given by index, with all that they depend on.
func AddDependencies(c *program.Config, set []bool) {
	for i := len(c.Nodes) - 1; i >= 0; i-- {
		if set[i] {
			for _, edge := range c.Nodes[i].Edges {
				set[edge.To.Index] = true
			}
		}
	}
}

// WithDependents returns, by index, the nodes that match or depend on one that does.
func WithDependents(c *program.Config, matches func(*program.Node) bool) []bool {
	set := make([]bool, len(c.Nodes))
	for i, node := range c.Nodes {
		set[i] = matches(node)
		for _, edge := range node.Edges {
			set[i] = set[i] || set[edge.To.Index]
		}
	}
	return set
}

// Output evaluates an output. Its value may be unknown.
func (j *Job) Output(output *program.Output, table *values.Table) (*state.Output, bool) {
	marked, problems := j.Evaluator.Scope(table).Value(output.Value)
	value, secrets := objchange.Unmark(marked)
	return &state.Output{Value: value, Sensitive: output.Sensitive || len(secrets) > 0}, j.Report.Add(problems.At(output.Pos, output.Node.ID)...)
}
