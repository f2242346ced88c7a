package engine

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/engine/pool"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
)

// Installed is a provider that Init has made ready.
type Installed struct {
	Source  addrs.Source
	Version string
	// Bundled providers are part of the program and have no lock entry.
	Bundled bool
}

// Init installs the providers that the program needs and writes the lock file.
// Only withState does it touch the backend, and so know which other providers to install and which entries to drop.
func (s *Session) Init(ctx context.Context, upgrade, withState bool) ([]Installed, error) {
	var others []addrs.Source
	if withState {
		stored, err := s.read(ctx)
		if err != nil {
			return nil, err
		}
		others = planner.StoredSources(s.config, stored)
	}
	options := s.poolOptions()
	options.Upgrade, options.Prune = upgrade, withState
	packages, err := pool.Install(ctx, job.Requirements(s.config, others), options)
	var installed []Installed
	for _, pkg := range packages {
		if pkg.Source != addrs.BuiltIn {
			installed = append(installed, Installed{pkg.Source, pkg.Version, pkg.Hash == ""})
		}
	}
	return installed, unlessInterrupted(ctx, err)
}

// Validate checks the program against the providers' schemas and has them validate it.
// Variables count as unknown. No state is read and no provider is configured.
func (s *Session) Validate(ctx context.Context) error {
	j := s.newJob()
	return s.withProviders(ctx, j, nil, func() error {
		// An unconfigured process can serve every configuration of its provider.
		var graph schedule.Graph
		for _, n := range s.config.Nodes {
			graph.Add(schedule.Step)
			if n.Kind == program.ProviderNode {
				j.Pool.Warm(addrs.ProviderConfig{Source: j.ProviderIn(n).Addr.Source})
			}
		}
		err := j.Run(ctx, &graph, func(task *schedule.Task) bool {
			validate(ctx, j, s.config.Nodes[task.ID])
			return true
		}, nil)
		if err != nil {
			return err
		}
		return verdict(ctx, j)
	})
}

func validate(ctx context.Context, j *job.Job, n *program.Node) {
	scope := j.Evaluator.Scope(j.Unknowns)
	switch n.Kind {
	case program.VariableNode:
		if n.Variable.Default != nil {
			_, problems := scope.Variable(n.Variable, cty.NilVal)
			j.Report.Add(problems...)
		}
	case program.ValueNode, program.ExpansionNode:
		j.Report.Add(values.Validate(scope, n)...)
	case program.OutputNode:
		_, problems := scope.Value(n.Output.Value)
		j.Report.Add(problems.At(n.Pos, n.ID)...)
	case program.ProviderNode:
		p := j.ProviderIn(n)
		if client, ok := j.Start(j.ProviderAt(addrs.ProviderConfig{Source: p.Addr.Source})); ok {
			if settings, problems := j.Settings(p, client.Schema().Provider, j.Unknowns); j.ReportOn(p, problems) {
				j.ReportOn(p, client.ValidateProvider(ctx, settings.Value))
			}
		}
	case program.ResourceNode:
		p := j.ProviderOf(n.Resource)
		client, ok := j.Start(j.ProviderAt(addrs.ProviderConfig{Source: p.Addr.Source}))
		if !ok {
			return
		}
		_, _, problems := scope.Expand(n.Resource.Repetition)
		j.Report.Add(problems.At(n.Pos, n.ID)...)
		if subject, ok := calls.About(j, n.Resource.Addr.Unkeyed().Instance(addrs.NoKey).Current(), p, client); ok {
			if c, ok := subject.Evaluate(scope); ok {
				subject.Validate(ctx, c)
			}
		}
	}
}
