package calls

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/builtin"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
)

// Configuration is the evaluated body of one instance.
type Configuration struct {
	// Value has no marks. Sensitive lists where its expressions had them.
	Value     cty.Value
	Sensitive []cty.Path
	// Ephemeral tells that part of it may differ between a plan and its apply.
	Ephemeral bool
}

// Evaluate evaluates the body of the subject's declaration.
func (s *Subject) Evaluate(scope eval.Scope) (Configuration, bool) {
	if s.Resource.Remote != nil {
		return Configuration{Value: builtin.RemoteStateConfig(s.Resource.Remote)}, true
	}
	marked, problems := scope.Body(s.Resource.Body, s.Schema.Block)
	value, paths := s.job.Conceal(s.Schema.Block, marked)
	s.echoes, s.related, s.configured = paths[marks.Echo], append(s.related, marked), value
	return Configuration{value, paths[marks.Sensitive], paths[marks.Ephemeral] != nil}, s.OK(append(problems, s.storedEphemerals(paths[marks.Ephemeral])...)...)
}

// Validate has the provider check a configuration. It need not be configured.
func (s *Subject) Validate(ctx context.Context, c Configuration) bool {
	if s.Resource.IsEphemeral() {
		return s.Answered(ctx, s.opener.ValidateEphemeral(ctx, s.TypeName(), c.Value))
	}
	if s.Addr.Instance.Resource.Mode == addrs.Data {
		return s.Answered(ctx, s.Client.ValidateDataSource(ctx, s.TypeName(), c.Value))
	}
	return s.Answered(ctx, s.Client.ValidateResource(ctx, s.TypeName(), c.Value))
}

// Check evaluates conditions. known is false if one cannot be decided yet.
func (s *Subject) Check(scope eval.Scope, conditions []program.Condition) (known, ok bool) {
	known, problems := scope.Check(conditions)
	return known, s.OK(problems...)
}

// Proposal is a provider's plan for one object, after the checks.
type Proposal struct {
	provider.Object
	// ReplacePaths are the attributes whose change forces a replacement.
	ReplacePaths []cty.Path
	// Sensitive lists the paths to mark, besides the schema's.
	Sensitive []cty.Path
}

// Propose asks the provider what a configuration would make of the prior
// object, whose state has no marks and is null for a create.
func (s *Subject) Propose(ctx context.Context, prior provider.Object, priorSensitive []cty.Path, c Configuration) (Proposal, bool) {
	block, lifecycle := s.Schema.Block, &s.Resource.Lifecycle
	wanted := objchange.IgnoreChanges(prior.State, c.Value, lifecycle.IgnoreChanges)
	if lifecycle.IgnoreAllChanges {
		wanted = objchange.IgnoreAll(block, prior.State, c.Value)
	}
	response, problems := s.Client.Plan(ctx, provider.PlanRequest{
		TypeName: s.TypeName(), Prior: prior, Config: wanted, MayDefer: s.Postpone != nil,
		Proposed: objchange.NullWriteOnly(block, objchange.ProposedNew(block, prior.State, wanted)),
	})
	planned := response.Planned
	switch {
	case response.Deferred && s.Postpone != nil:
		s.Postpone(problems)
		return Proposal{}, false
	case !s.Answered(ctx, problems):
		return Proposal{}, false
	case planned.State.IsNull() || !planned.State.IsKnown():
		return Proposal{}, s.Bug("planned no object")
	case !s.Behaved(objchange.CheckWriteOnly(block, planned.State)...):
		return Proposal{}, false
	case !response.LegacyTypeSystem:
		if !s.Behaved(objchange.CheckPlan(block, prior.State, wanted, planned.State)...) {
			return Proposal{}, false
		}
	case lifecycle.IgnoreAllChanges && !prior.State.IsNull():
		planned.State = prior.State
	default:
		planned.State = objchange.IgnoreChanges(prior.State, planned.State, lifecycle.IgnoreChanges)
	}
	paths, broken := objchange.RequiresReplace(block, prior.State, planned.State, response.RequiresReplace)
	return Proposal{planned, paths, keptSecrets(lifecycle, prior.State, priorSensitive, c)}, s.Behaved(broken...)
}

// keptSecrets gives the values that are kept from the prior object the marks that they had there.
func keptSecrets(lifecycle *program.Lifecycle, prior cty.Value, priorSensitive []cty.Path, c Configuration) []cty.Path {
	switch {
	case prior.IsNull():
		return c.Sensitive
	case lifecycle.IgnoreAllChanges:
		return priorSensitive
	}
	paths := c.Sensitive
	for _, ignored := range lifecycle.IgnoreChanges {
		before, _ := objchange.At(prior, ignored)
		if written, _ := objchange.At(c.Value, ignored); objchange.Equal(before, written) {
			continue
		}
		paths = slices.DeleteFunc(slices.Clone(paths), func(path cty.Path) bool { return path.HasPrefix(ignored) })
		for _, path := range priorSensitive {
			if path.HasPrefix(ignored) {
				paths = append(paths, path)
			} else if ignored.HasPrefix(path) {
				paths = append(paths, ignored)
			}
		}
	}
	return paths
}
