package plan

import (
	"time"

	"github.com/corbel-iac/corbel/internal/addrs"
)

// Phase is the half of a round that an event belongs to.
type Phase uint8

// The phases.
const (
	// Planning has Read steps only: refreshes, imports and data sources. Its Total is 0, for not known.
	Planning Phase = iota
	Applying
)

// EventKind tells what happened.
type EventKind uint8

// The kinds of event. Each StepStarted is followed by StepFinished or StepFailed.
const (
	PhaseStarted EventKind = iota
	StepStarted
	StepFinished
	StepFailed
	// StepSkipped is a step that never starts, because of a failure before it or an interrupt.
	StepSkipped
	PhaseEnded
	// StepOutput is a Line from a provisioner of a running step.
	StepOutput
)

// Event is one moment of a run. Events are delivered one at a time, in order.
type Event struct {
	Kind  EventKind
	Phase Phase
	Round int
	Time  time.Time
	// Done counts the steps of this phase and round that have finished, failed or been skipped, out of Total.
	Done, Total int
	// Step is the zero value on the two phase events.
	Step Step
	Line string
}

// Step is one call that reads or changes an object. A replacement is two steps.
type Step struct {
	// ID counts from 1, and is unique over all the rounds of a run.
	ID       int
	Addr     addrs.Object
	Provider addrs.ProviderConfig
	// Action is Create, Read, Update, Delete or Forget.
	Action Action
	// ObjectID is the object's "id" attribute, if it is known and not sensitive.
	ObjectID string
	// WaitedFor is the ID of the last of its dependencies to end, or 0 if it had none.
	// Following it back from the step that ended last gives the critical path.
	WaitedFor int
	// Ready is when its dependencies had ended. It then waits for a free slot until Started.
	Ready, Started time.Time
	// Ended is zero until the step has finished or failed.
	Ended time.Time
}
