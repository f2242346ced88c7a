// Package planner decides what one round does. It reads objects and asks providers for plans, and changes nothing.
package planner

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/moves"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/why"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Request says what to plan.
type Request struct {
	Mode    plan.Mode
	Refresh Refresh
	// At most one of Targets and Excludes is set.
	Targets, Excludes []addrs.Target
	Replace           []addrs.Instance
}

// History is what a round needs to know of those before it. The zero value starts the first.
//
// A resource is planned in one round only. Were it planned again, a change that
// never settles would make its dependents wait for ever.
type History struct {
	// Values are the results of the last round's apply.
	Values *values.Table

	round     int
	nodes     []node
	schemas   map[plan.Type]*schema.Resource
	explainer *why.Explainer
}

type planner struct {
	*job.Job
	Request
	earlier History

	targets, excluded targetSet
	forgotten         func(addrs.Declaration) bool
	// leftOut holds the resources that go with the excluded ones: their dependents or, in a destroy, their dependencies.
	leftOut map[state.Dependency]extent
	replace map[addrs.Instance]bool
	imports map[addrs.Declaration][]*program.Import

	// blockedMoves has a warning for each object whose new address is taken.
	blockedMoves diag.List

	// survey is nil unless this is one of the passes under ReadChanged.
	survey *survey

	// renewing tells that it only works out credentials, and so needs all that is selected.
	renewing bool
	// patient lets a round that waits only for a provider end as stalled, and not in an error.
	patient, stalled bool

	// nodes is by index in the graph, and connections by Provider.Index.
	nodes       []node
	connections []connection
	objects     []*storedObject
	table       *values.Table

	// mu guards plan while tasks run.
	mu   sync.Mutex
	plan *plan.Plan
}

func newPlanner(j *job.Job, stored *state.State, request Request, earlier History) *planner {
	p := &planner{
		Job: j, Request: request, earlier: earlier, table: j.NewTable(),
		targets: newTargetSet(request.Targets), excluded: newTargetSet(request.Excludes), leftOut: map[state.Dependency]extent{}, forgotten: moves.Forgotten(j.Config),
		replace: map[addrs.Instance]bool{}, imports: map[addrs.Declaration][]*program.Import{},
		nodes: make([]node, len(j.Config.Nodes)), connections: make([]connection, len(j.Providers)),
		plan: &plan.Plan{
			Mode: request.Mode, Round: earlier.round + 1, Created: time.Now(), Targets: request.Targets, Excludes: request.Excludes, Variables: j.Storable,
			State: stored, Schemas: map[plan.Type]*schema.Resource{}, PriorProviders: map[addrs.ProviderConfig]cty.Value{},
		},
	}
	j.Evaluator = j.Evaluator.Planning(p.plan.Created)
	maps.Copy(p.plan.Schemas, earlier.schemas)
	for _, addr := range request.Replace {
		p.replace[addr] = true
	}
	for i, declared := range j.Config.Imports {
		p.imports[declared.To.Declaration()] = append(p.imports[declared.To.Declaration()], &j.Config.Imports[i])
	}
	return p
}

// Plan plans one round from a state, which it takes over. The plan is
// worthless if the job has errors to report, or if ctx was cancelled.
func Plan(ctx context.Context, j *job.Job, stored *state.State, request Request, earlier History) (*plan.Plan, History) {
	j.Report.StartPhase(plan.Planning, earlier.round+1, 0)
	defer j.Report.EndPhase()
	if earlier.explainer == nil {
		earlier.explainer = why.New(j.Config, stored)
	}
	p := planPatiently(ctx, j, stored, request, earlier)
	if ctx.Err() == nil && !j.Report.Failed() {
		p.explain()
	}
	if len(p.plan.Deferred) == 0 {
		return p.plan, History{}
	}
	return p.plan, History{round: p.plan.Round, nodes: p.nodes, schemas: p.plan.Schemas, explainer: earlier.explainer}
}

func (p *planner) run(ctx context.Context) {
	defer p.CloseLeases()
	stages := []func(context.Context){p.checkDependencies, p.matchStored, p.checkMovedTypes, p.listHolds}
	switch p.Mode {
	case plan.Normal:
		stages = append(stages, p.planProgram, p.checkAddresses, p.checkVacated, p.deferPostponed, p.planRemovals, p.guardMissing,
			p.guardImports, p.guardBlockedMoves, p.pairRenames, p.checkDeferrals, p.noteConsequences, p.decideHolds)
	case plan.Destroy:
		stages = append(stages, p.checkAddresses, p.planDestroy, p.guardMissing, p.decideHolds)
	case plan.RefreshOnly:
		stages = append(stages, p.checkAddresses, p.planRefresh, p.guardMissing, p.noteConsequences)
	}
	for _, stage := range append(stages, p.assemble, p.spareShared, p.checkDependencies) {
		if ctx.Err() == nil && !p.Report.Failed() && !p.stalled {
			stage(ctx)
		}
	}
}

// checkDependencies refuses a program whose state would be too large, before that costs the memory.
func (p *planner) checkDependencies(context.Context) {
	if p.Mode == plan.Destroy {
		return
	}
	p.Report.Add(diag.FromError(state.CheckDependencies(func(yield func(*state.Dependencies) bool) {
		for i, n := range p.Config.Nodes {
			if n.Kind != program.ResourceNode || n.Resource.Addr.Mode != addrs.Managed {
				continue
			}
			for range max(1, len(p.nodes[i].changes)) {
				if !yield(p.Dependencies(n)) {
					return
				}
			}
		}
	}))...)
}

// declarationOf returns nil for an instance of a resource that the program does not declare.
func (p *planner) declarationOf(addr addrs.Instance) *program.Resource {
	return p.Config.ByAddr[addr.Declaration()]
}

// note edits the plan from a task.
func (p *planner) note(edit func(*plan.Plan)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit(p.plan)
}

// subject also keeps the object's schema for the plan.
func (p *planner) subject(addr addrs.Object, provider *job.Provider) (*calls.Subject, bool) {
	client, ok := p.Start(provider)
	if !ok {
		return nil, false
	}
	s, ok := calls.About(p.Job, addr, provider, client)
	if p.survey != nil && (addr.Instance.Resource.Mode == addrs.Managed || addr.Instance.Resource.Mode == addrs.Data) {
		s.Client = remembering{s.Client, p.survey.answers.about(addr)}
	}
	if ok {
		p.note(func(round *plan.Plan) { round.Schemas[plan.TypeOf(addr.Instance.Resource, provider.Addr)] = s.Schema })
	}
	return s, ok
}

func (p *planner) assemble(context.Context) {
	round := p.plan
	for _, o := range p.objects {
		round.State.Apply(state.Put(o.addr, o.stored))
		if o.unread && p.survey != nil {
			round.Unread++
		}
		if o.movedFrom != (addrs.Instance{}) && !o.planned && o.stored != nil {
			p.show(o, plan.NoOp)
		}
	}
	byAddress := func(a, b *plan.Change) int { return a.Addr.Compare(b.Addr) }
	slices.SortFunc(round.Changes, byAddress)
	slices.SortFunc(round.Drift, byAddress)
	slices.SortFunc(round.Outputs, func(a, b *plan.OutputChange) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(round.Deferred, func(a, b *plan.Deferred) int { return a.Addr.Compare(b.Addr) })
	slices.SortStableFunc(round.Assertions, func(a, b plan.Assertion) int { return cmp.Compare(a.Check, b.Check) })
	slices.SortFunc(round.Checks, func(a, b plan.Check) int { return a.Addr.Compare(b.Addr) })
}
