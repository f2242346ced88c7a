// Package progress reports a run while it lasts: as plain lines, as lines above
// a live status on a terminal, or as JSON events.
package progress

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/corbel-iac/corbel/internal/terminal"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

const (
	// tick is how often output is written: lines are gathered in between.
	tick = 100 * time.Millisecond
	// reminder is how often a pipe hears of a step that is still running.
	reminder = 10 * time.Second
)

// Display prints the steps of a run. Its methods may be called concurrently, and
// a slow reader holds up the run only at the end of a phase.
type Display struct {
	palette style.Palette
	// size is nil unless out is a terminal.
	size func() (width, height int)
	stop func()

	// writing is taken before mu, and guards out and drawn.
	writing sync.Mutex
	out     io.Writer
	// drawn is how many lines of live status the terminal shows.
	drawn int

	mu      sync.Mutex
	pending bytes.Buffer
	// latest is the last event, and began the time of the phase that is under way, if one is.
	latest  plan.Event
	began   time.Time
	printed bool
	running map[int]*runningStep
}

type runningStep struct {
	plan.Step
	reminded time.Time
}

// New starts a display, which must be closed. With size, which gives that of a
// terminal, it keeps a live status below its lines.
func New(out io.Writer, palette style.Palette, size func() (width, height int)) *Display {
	d := &Display{out: out, palette: palette, size: size, running: map[int]*runningStep{}}
	done := make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		ticker := time.NewTicker(tick)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case now := <-ticker.C:
				d.flush(now, nil)
			}
		}
	})
	d.stop = sync.OnceFunc(func() {
		close(done)
		ticking.Wait()
	})
	return d
}

// Event takes the next event of the run.
func (d *Display) Event(e plan.Event) {
	d.record(e)
	if e.Kind == plan.PhaseEnded {
		d.flush(e.Time, nil)
	}
}

// Aside runs print, which may write whole lines to the same terminal, with the live status out of its way.
func (d *Display) Aside(print func()) { d.flush(time.Now(), print) }

// Close writes what is left and removes the live status.
func (d *Display) Close() {
	d.stop()
	d.mu.Lock()
	d.began = time.Time{}
	d.mu.Unlock()
	d.flush(time.Now(), nil)
}

func (d *Display) record(e plan.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.latest = e
	switch e.Kind {
	case plan.PhaseStarted:
		d.began, d.printed = e.Time, false
	case plan.PhaseEnded:
		d.began = time.Time{}
		if d.printed {
			d.pending.WriteByte('\n')
		}
	case plan.StepStarted:
		d.running[e.Step.ID] = &runningStep{e.Step, e.Step.Started}
		if e.Phase == plan.Applying && d.size == nil {
			d.line(e.Step, started(e.Step))
		}
	case plan.StepOutput:
		d.line(e.Step, "(local-exec) "+style.Escape(e.Line))
	case plan.StepFinished, plan.StepFailed, plan.StepSkipped:
		delete(d.running, e.Step.ID)
		if e.Phase == plan.Applying && e.Kind != plan.StepSkipped {
			d.line(e.Step, ended(d.palette, e))
		}
	}
}

func (d *Display) line(step plan.Step, text string) {
	d.printed = true
	d.pending.WriteString(d.palette.Paint(style.Bold, style.Escape(step.Addr.String())+":") + " " + text + "\n")
}

// flush ignores write errors: a run must not suffer from a reader that has gone.
func (d *Display) flush(now time.Time, aside func()) {
	d.writing.Lock()
	defer d.writing.Unlock()
	lines, status := d.take(now)
	if terminal.Prompting() {
		// The status is no longer the last thing on the screen, so it stays where it is.
		d.drawn, status = 0, nil
	}
	frame := append(erase(d.drawn), lines...)
	if aside != nil {
		if len(frame) > 0 {
			_, _ = d.out.Write(frame)
		}
		aside()
		frame = nil
	}
	for _, line := range status {
		frame = append(append(frame, line...), '\n')
	}
	if d.drawn = len(status); len(frame) > 0 {
		_, _ = d.out.Write(frame)
	}
}

func (d *Display) take(now time.Time) (lines []byte, status []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.began.IsZero():
	case d.size != nil:
		status = d.status(now)
	default:
		d.remind(now)
	}
	lines = bytes.Clone(d.pending.Bytes())
	d.pending.Reset()
	return lines, status
}

func (d *Display) remind(now time.Time) {
	for _, step := range d.oldestFirst() {
		if now.Sub(step.reminded) >= reminder {
			step.reminded = now
			d.line(step.Step, "Still "+verbs[step.Action].during+"... ["+elapsed(step.Started, now)+" elapsed]")
		}
	}
}
