// Package report gathers the problems and events of a run from its many
// goroutines, and hands them on one at a time with secrets struck out.
package report

import (
	"runtime/debug"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// Listener is where a run's news goes. Any of its functions may be nil.
type Listener struct {
	Event func(plan.Event)
	Warn  func(diag.Diagnostic)
	// Blame completes each problem.
	Blame func(diag.Diagnostic) diag.Diagnostic
}

// Reporter is safe for concurrent use.
type Reporter struct {
	listener Listener

	problemsMu sync.Mutex
	problems   diag.List
	// secrets are yet to be spelled, and strike finds those that are.
	secrets []cty.Value
	spelled spellings
	strike  func(string) string

	// mu is held while the listener runs.
	mu       sync.Mutex
	warned   map[diag.Diagnostic]bool
	progress plan.Event
	steps    int
}

// New returns a reporter for one command.
func New(listener Listener) *Reporter {
	return &Reporter{listener: listener, spelled: spellings{}, warned: map[diag.Diagnostic]bool{}}
}

// Add keeps problems until Flush, and reports whether all of them are mere warnings.
func (r *Reporter) Add(problems ...diag.Diagnostic) bool {
	if len(problems) == 0 {
		return true
	}
	r.problemsMu.Lock()
	defer r.problemsMu.Unlock()
	for _, problem := range problems {
		if r.listener.Blame != nil {
			problem = r.listener.Blame(problem)
		}
		r.problems = append(r.problems, problem)
	}
	return !diag.List(problems).HasErrors()
}

// Failed reports whether Flush would return errors.
func (r *Reporter) Failed() bool {
	r.problemsMu.Lock()
	defer r.problemsMu.Unlock()
	return r.problems.HasErrors()
}

// Conceal notes a value whose sensitive parts a provider might quote in a message.
func (r *Reporter) Conceal(value cty.Value) {
	if !marks.Within(value) {
		return
	}
	r.problemsMu.Lock()
	defer r.problemsMu.Unlock()
	r.secrets = append(r.secrets, value)
}

// Flush delivers the warnings so far that are new, and returns the errors.
func (r *Reporter) Flush() diag.List {
	r.problemsMu.Lock()
	problems := r.redact(r.problems).Sorted()
	r.problems = nil
	r.problemsMu.Unlock()

	r.mu.Lock()
	defer r.mu.Unlock()
	for _, warning := range problems.Only(diag.Warning) {
		if !r.warned[warning] && r.listener.Warn != nil {
			r.warned[warning] = true
			r.listener.Warn(warning)
		}
	}
	return problems.Only(diag.Error)
}

// Recover, when deferred, turns a panic into an error, so that the run still saves what it has done.
func (r *Reporter) Recover() {
	if cause := recover(); cause != nil {
		r.Add(diag.Errorf(diag.Pos{}, "internal error: %v", cause).Mend("This is a bug in Corbel. Please report it with this trace:\n%s", debug.Stack()))
	}
}

// StartPhase announces a phase of so many steps.
func (r *Reporter) StartPhase(phase plan.Phase, round, total int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress = plan.Event{Phase: phase, Round: round, Total: total}
	r.send(plan.PhaseStarted, &plan.Step{})
}

// EndPhase announces that every step has ended.
func (r *Reporter) EndPhase() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.send(plan.PhaseEnded, &plan.Step{})
}

// Step announces a turn in the life of a step, and fills in its ID and times.
func (r *Reporter) Step(kind plan.EventKind, step *plan.Step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if step.ID == 0 {
		r.steps++
		step.ID = r.steps
	}
	if kind != plan.StepStarted {
		r.progress.Done++
	}
	r.send(kind, step)
}

// Output passes on a line from a command of a step that has started.
func (r *Reporter) Output(step *plan.Step, line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress.Line = line
	r.send(plan.StepOutput, step)
	r.progress.Line = ""
}

// EndStep announces that a step has finished or failed.
func (r *Reporter) EndStep(step *plan.Step, succeeded bool) {
	if succeeded {
		r.Step(plan.StepFinished, step)
	} else {
		r.Step(plan.StepFailed, step)
	}
}

func (r *Reporter) send(kind plan.EventKind, step *plan.Step) {
	if r.listener.Event == nil {
		return
	}
	event := r.progress
	event.Kind, event.Time = kind, time.Now()
	switch kind {
	case plan.StepStarted:
		step.Started = event.Time
	case plan.StepFinished, plan.StepFailed:
		step.Ended = event.Time
	}
	event.Step = *step
	r.listener.Event(event)
}
