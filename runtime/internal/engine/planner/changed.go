package planner

import (
	"context"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// survey is what the passes of one round share under ReadChanged.
type survey struct {
	// feedsProviders is by node. Those objects are read at once, so that every pass reaches the same places.
	feedsProviders []bool
	// doubted are the objects that an earlier pass has found a reason to read.
	doubted map[addrs.Object]bool
	answers answerBook
}

// planRound plans a round once or, under ReadChanged, in passes: each reads the objects that the
// changes of the last rest on, until one has no change that rests on an object which was not read.
func planRound(ctx context.Context, j *job.Job, stored *state.State, request Request, earlier History, patient bool) *planner {
	pass := func(from *state.State, shared *survey) *planner {
		p := newPlanner(j, from, request, earlier)
		p.patient, p.survey = patient, shared
		p.run(ctx)
		return p
	}
	if request.Refresh != ReadChanged || request.Mode != plan.Normal {
		return pass(stored, nil)
	}
	for shared, rewind := newSurvey(j.Config, stored), j.Report.Mark(); ; rewind() {
		p := pass(stored.Clone(), shared)
		if ctx.Err() != nil || slices.ContainsFunc(j.Providers, (*job.Provider).Failed) || !p.widenSurvey() {
			return p
		}
	}
}

func newSurvey(c *program.Config, stored *state.State) *survey {
	s := &survey{feedsProviders: make([]bool, len(c.Nodes)), doubted: map[addrs.Object]bool{}}
	for _, provider := range c.Providers {
		if provider.Node != nil {
			s.feedsProviders[provider.Node.Index] = true
		}
	}
	c.AddDependencies(s.feedsProviders)
	for _, operation := range stored.Interrupted {
		s.doubted[operation.Addr] = true
	}
	return s
}

// trusts reports whether the state may stand in for an object in this pass.
func (s *survey) trusts(o *storedObject) bool {
	formerly := addrs.Object{Instance: o.movedFrom, Deposed: o.addr.Deposed}
	return o.resource != nil && !s.feedsProviders[o.resource.Node.Index] && !s.doubted[o.addr] && !s.doubted[formerly]
}

// widenSurvey reports whether this pass's changes or errors rest on objects that it did not read, and has the next read them.
func (p *planner) widenSurvey() (widened bool) {
	own, upstream := map[addrs.Object]bool{}, make([]bool, len(p.nodes))
	for _, change := range p.plan.Changes {
		if change.Visible() {
			own[change.Addr] = true
		}
	}
	for i, acts := range p.actingNodes(own) {
		if acts {
			for _, edge := range p.Config.Nodes[i].Edges {
				upstream[edge.To.Index] = true
			}
		}
	}
	p.Config.AddDependencies(upstream)
	for _, o := range p.objects {
		if o.unread && (own[o.addr] || upstream[o.resource.Node.Index] || p.unwanted(o) || p.mayHaveFailed(o)) {
			p.survey.doubted[o.addr], widened = true, true
		}
	}
	return widened
}

// actingNodes marks the nodes that change something, fail, or wait for a later round, which will not read their dependencies again.
func (p *planner) actingNodes(changed map[addrs.Object]bool) []bool {
	acting := make([]bool, len(p.nodes))
	for addr := range changed {
		if r := p.declarationOf(addr.Instance); r != nil {
			acting[r.Node.Index] = true
		}
	}
	for _, o := range p.objects {
		if o.resource != nil && p.covers(o.addr.Instance) && p.unwanted(o) {
			acting[o.resource.Node.Index] = true
		}
	}
	outputs, broken := map[string]bool{}, map[string]bool{}
	for _, output := range p.plan.Outputs {
		outputs[output.Name] = output.Action != plan.NoOp
	}
	for _, assertion := range p.plan.Assertions {
		broken[assertion.Check] = broken[assertion.Check] || assertion.Status == plan.Violated
	}
	for i, n := range p.Config.Nodes {
		acting[i] = acting[i] || p.failsItself(n) || n.Kind == program.ResourceNode && p.nodes[i].waits() ||
			n.Kind == program.OutputNode && outputs[n.Output.Name] || n.Kind == program.CheckNode && n.Check.Fatal && broken[n.ID]
	}
	return acting
}

// failsItself leaves out the nodes that only take a failure over.
func (p *planner) failsItself(n *program.Node) bool {
	return p.nodes[n.Index].failed.Load() && !slices.ContainsFunc(n.Edges, func(edge program.Edge) bool { return p.nodes[edge.To.Index].failed.Load() })
}

// mayHaveFailed reports whether an error could be about an object, which a read may then show to need no change.
func (p *planner) mayHaveFailed(o *storedObject) bool {
	if !p.failsItself(o.resource.Node) {
		return false
	}
	n := &p.nodes[o.resource.Node.Index]
	if n.instances == nil {
		return false
	}
	place, _ := n.instances.Find(values.PlaceOf(o.addr.Instance))
	return n.changes[place] == nil || len(o.resource.Lifecycle.Postconditions) > 0
}
