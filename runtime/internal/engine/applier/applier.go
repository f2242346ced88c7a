// Package applier carries out one round's plan, and makes each result durable before anything builds on it.
package applier

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// Outcome is what a round did.
type Outcome struct {
	// Values holds every resource that was not deferred.
	Values *values.Table
	// Complete tells that no work failed or was skipped.
	Complete bool
}

type applier struct {
	*job.Job
	plan    *plan.Plan
	session *store.Session
	table   *values.Table
	// halt keeps new work from starting.
	halt func()

	graph schedule.Graph
	// tasks is by ID in the graph, and nil for joins.
	tasks []*task
	// read marks the nodes whose expressions this round evaluates, and afterWrite those that depend on one of its writes.
	read, afterWrite []bool
	spans            map[addrs.Resource]*span
	// connections and lanes are by Provider.Index.
	connections []connection
	lanes       job.Lanes
	credentials map[*job.Provider]cty.Value
	// effects is by cause, and released lists the interrupted creates that a new object settles.
	effects  map[addrs.Instance][]effect
	released map[addrs.Instance][]state.Operation

	checks []*program.Check
	// afterDeferred, by node, is worked out with the first of the openings.
	openings      map[*program.Node]*opening
	afterDeferred []bool

	incomplete atomic.Bool
	mu         sync.Mutex
	counts     *plan.Counts
}

type connection struct {
	id schedule.ID
	// stale tells that the process from planning was configured before its upstream changed.
	stale bool
}

type taskKind uint8

const (
	stepTask taskKind = iota
	checkTask
	providerTask
	outputTask
	settleTask
	openTask
	closeTask
)

// task is one node of the schedule.
type task struct {
	kind taskKind
	// action is a step's own: a replacement has a Create and a Delete.
	action plan.Action
	change *plan.Change
	// deposed is the key that the old object has once its replacement is made.
	deposed  string
	provider *job.Provider
	output   *program.Output
	computed *program.Node
	opening  *opening
	// dependency stands for a step's resource, once its order is being worked out.
	dependency state.Dependency
	// event is a step's ID in the events.
	event int
}

// Apply does what the plan says, and adds what succeeded to counts. Problems go to the job's reporter.
// credentials holds settings whose secrets take the place of the plan's.
func Apply(ctx context.Context, j *job.Job, p *plan.Plan, credentials map[*job.Provider]cty.Value, session *store.Session, counts *plan.Counts) Outcome {
	scheduling, halt := context.WithCancel(ctx)
	defer halt()
	a := &applier{Job: j, plan: p, credentials: credentials, session: session, halt: halt, counts: counts}
	a.spans, a.read = map[addrs.Resource]*span{}, make([]bool, len(j.Config.Nodes))
	if a.table = plannedValues(j, p); j.Report.Failed() {
		return Outcome{}
	}
	steps := a.order()
	a.adopt()
	a.prepareOwed()

	if j.Parallelism > 1 {
		session.Pace(a.graph.Busy)
		defer session.Pace(nil)
	}
	j.Report.StartPhase(plan.Applying, p.Round, steps)
	defer j.Report.EndPhase()
	err := j.Run(scheduling, &a.graph, func(running *schedule.Task) (succeeded bool) {
		defer func() {
			if !succeeded {
				a.incomplete.Store(true)
			}
		}()
		return a.run(ctx, a.tasks[running.ID], running)
	}, a.skip)
	if cycle, ok := errors.AsType[*schedule.CycleError](err); ok {
		j.Report.Add(a.explain(cycle))
	}
	a.reportHolds()
	if err == nil && !a.incomplete.Load() {
		a.decideChecks(ctx)
	}
	for i, c := range a.connections {
		if c.stale {
			j.Retire(j.Providers[i])
		}
	}
	return Outcome{a.table, err == nil && !a.incomplete.Load()}
}

func (a *applier) run(ctx context.Context, t *task, running *schedule.Task) bool {
	switch t.kind {
	case providerTask:
		return a.connect(t.provider)
	case outputTask:
		return a.storeOutput(t.output)
	case settleTask:
		return a.settle(t.computed)
	case openTask:
		return a.open(ctx, t.opening, running)
	case closeTask:
		t.opening.close()
		return true
	case checkTask:
		return a.check(t.change)
	default:
		return a.step(ctx, t, running)
	}
}

func (a *applier) skip(id schedule.ID) {
	a.incomplete.Store(true)
	if t := a.tasks[id]; t.kind == stepTask {
		event := t.describe()
		a.Report.Step(plan.StepSkipped, &event)
	}
}

func (a *applier) explain(cycle *schedule.CycleError) diag.Diagnostic {
	var names []string
	for _, id := range cycle.Nodes {
		if t := a.tasks[id]; t != nil && t.kind == stepTask {
			names = append(names, t.action.String()+" "+t.addr().String())
		}
	}
	return diag.Errorf(diag.Pos{}, "these steps wait for each other: %s", strings.Join(names, ", ")).
		Mend("Apply the change in two parts, with --target.")
}

func (a *applier) count(record func(*plan.Counts)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	record(a.counts)
}

// adopt stores what planning found out: moves, refreshes, imports and data sources.
func (a *applier) adopt() {
	stored, next := a.session.State(), a.plan.State
	// A crash must not come between the two halves of a move.
	var together []state.Change
	for addr := range stored.Objects {
		if next.Objects[addr] == nil {
			together = append(together, state.Remove(addr))
		}
	}
	for _, change := range a.plan.Changes {
		if change.Moved() {
			a.counts.Move++
			for _, addr := range []addrs.Object{{Instance: change.MovedFrom, Deposed: change.Addr.Deposed}, change.Addr} {
				together = append(together, state.Put(addr, next.Objects[addr]))
			}
		}
		if change.Import != nil {
			a.counts.Import++
		}
	}
	a.session.Stage(together...)
	for addr, object := range next.Objects {
		if object != stored.Objects[addr] {
			a.session.Stage(state.Put(addr, object))
		}
	}
	for _, change := range a.plan.Changes {
		r, object := a.Config.ByAddr[change.Addr.Instance.Declaration()], next.Objects[change.Addr]
		if r != nil && object != nil && change.Action.Writes() {
			a.session.Stage(state.Put(change.Addr, a.Restamp(object, r)))
		}
	}
	for _, output := range a.plan.Outputs {
		if output.Action == plan.Delete {
			a.session.Stage(state.RemoveOutput(output.Name))
			continue
		}
		value, _ := output.After.Unmark()
		planned := &state.Output{Value: value, Sensitive: output.After.HasMark(marks.Sensitive), Echo: output.After.HasMark(marks.Echo)}
		// An echo that comes or goes is stored without being a change.
		if old := next.Outputs[output.Name]; output.Action == plan.NoOp && old != nil && old.Echo != planned.Echo {
			planned.Extra = old.Extra
			a.session.Stage(state.SetOutput(output.Name, planned))
		} else if a.plan.Mode == plan.RefreshOnly && output.Action != plan.NoOp {
			a.session.Stage(state.SetOutput(output.Name, planned))
		}
	}
}

// storeOutput leaves an output alone while it waits for a later round.
func (a *applier) storeOutput(output *program.Output) bool {
	next, ok := a.Output(output, a.table)
	switch {
	case !ok || !next.Value.IsWhollyKnown():
	case next.Value.IsNull():
		a.session.Stage(state.RemoveOutput(output.Name))
	default:
		if stored := a.plan.State.Outputs[output.Name]; stored != nil {
			next.Extra = stored.Extra
		}
		a.session.Stage(state.SetOutput(output.Name, next))
	}
	return ok
}
