// Package timeline draws what an apply ran when, as an SVG picture. It shows addresses and times, never a value.
package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// Recorder gathers the events of a run. The zero value is ready.
//
// Its clock runs only while a round is being applied, so planning and waiting for approval take no room.
type Recorder struct {
	// Parallelism is how many steps may run at once, or zero if that is not known.
	Parallelism int

	bars []*bar
	// rounds holds the time at which each one began, and length that at which the last one ended.
	rounds []time.Duration
	length time.Duration

	// zero is when the clock would have started, had it never stopped.
	zero time.Time
	// byID and last cover the steps of the current round.
	byID map[int]*bar
	last *bar
}

// bar is a step that ran. From ready to start it waited: for a free slot, its provider, its final plan and the journal.
type bar struct {
	address           string
	action            plan.Action
	ready, start, end time.Duration
	waitedFor         *bar
	failed, critical  bool
	row               int
}

// Event takes the next event of the run.
func (r *Recorder) Event(e plan.Event) {
	if e.Phase != plan.Applying {
		return
	}
	switch e.Kind {
	case plan.PhaseStarted:
		r.zero, r.byID, r.last = e.Time.Add(-r.length), map[int]*bar{}, nil
	case plan.StepFinished, plan.StepFailed:
		r.add(e.Step, e.Kind == plan.StepFailed)
	case plan.PhaseEnded:
		if r.last == nil {
			return
		}
		r.rounds, r.length = append(r.rounds, r.length), r.last.end
		for b := r.last; b != nil; b = b.waitedFor {
			b.critical = true
		}
	}
}

func (r *Recorder) add(step plan.Step, failed bool) {
	b := &bar{
		address: step.Addr.String(), action: step.Action, failed: failed, waitedFor: r.byID[step.WaitedFor],
		start: step.Started.Sub(r.zero), end: step.Ended.Sub(r.zero),
	}
	if b.ready = b.start; !step.Ready.IsZero() {
		b.ready = min(b.start, max(r.length, step.Ready.Sub(r.zero)))
	}
	r.bars, r.byID[step.ID], r.last = append(r.bars, b), b, b
}

// Empty reports whether no step has run.
func (r *Recorder) Empty() bool { return len(r.bars) == 0 }

// slotsRanOut reports whether as many steps ever ran at once as were allowed to.
func (r *Recorder) slotsRanOut() bool {
	var starts, ends []time.Duration
	for _, b := range r.bars {
		starts, ends = append(starts, b.start), append(ends, b.end)
	}
	slices.Sort(starts)
	slices.Sort(ends)
	for i := r.Parallelism - 1; i >= 0 && i < len(starts); i++ {
		if ends[i+1-r.Parallelism] > starts[i] {
			return true
		}
	}
	return false
}

// maxRows is how many steps get a row each. More of them share lanes.
const maxRows = 100

// arrange gives each bar its row, and returns how many rows there are.
func (r *Recorder) arrange() int {
	slices.SortStableFunc(r.bars, func(a, b *bar) int { return cmp.Compare(a.start, b.start) })
	var busyUntil []time.Duration
	for _, b := range r.bars {
		b.row = -1
		if len(r.bars) > maxRows {
			b.row = slices.IndexFunc(busyUntil, func(end time.Duration) bool { return end <= b.start })
		}
		if b.row < 0 {
			b.row, busyUntil = len(busyUntil), append(busyUntil, 0)
		}
		busyUntil[b.row] = b.end
	}
	return len(busyUntil)
}
