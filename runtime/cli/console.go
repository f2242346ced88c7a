package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"golang.org/x/term"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/corbel-iac/corbel/runtime/internal/render/progress"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
	"github.com/corbel-iac/corbel/runtime/internal/render/timeline"
)

// console is a command's way to its user. Results go to standard output, and
// problems and notices to standard error, unless all of it is JSON events.
type console struct {
	flags displayFlags
	// out belongs to the command's own goroutine.
	out *style.Writer
	// outputIsLog says that the command's work counts, and not whether its output could be written.
	outputIsLog bool

	mu sync.Mutex
	// At most one of display and events is set.
	display  *progress.Display
	events   *progress.Events
	timeline *timeline.Recorder
	refresh  *refreshClock
	// warnings wait here so that those which repeat are printed as one.
	warnings diag.List
}

func newConsole(flags displayFlags) *console {
	c := &console{flags: flags}
	c.out = style.NewWriter(os.Stdout, c.palette(os.Stdout))
	return c
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func takesEscapes(file *os.File) bool {
	return isTerminal(file) && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}

func (c *console) palette(file *os.File) style.Palette {
	return style.Palette(!c.flags.NoColor && os.Getenv("NO_COLOR") == "" && takesEscapes(file))
}

// showProgress prints the steps of the run to file from now on.
func (c *console) showProgress(file *os.File) {
	var size func() (int, int)
	// Redrawing would erase providers' logs.
	if takesEscapes(file) && (os.Getenv("TF_LOG") == "" || os.Getenv("TF_LOG_PATH") != "") {
		size = func() (int, int) {
			width, height, err := term.GetSize(int(file.Fd()))
			if err != nil || width == 0 {
				return 80, 24
			}
			return width, height
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.display = progress.New(file, c.palette(file), size)
}

// endProgress takes the live status off the terminal. It may be called from any goroutine.
func (c *console) endProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.display != nil {
		c.display.Close()
	}
}

// showEvents turns all that is printed from now on into JSON events.
func (c *console) showEvents() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.events = progress.NewEvents(os.Stdout)
}

func (c *console) event(e plan.Event) {
	if c.refresh != nil {
		c.refresh.event(e)
	}
	if c.timeline != nil {
		c.timeline.Event(e)
	}
	switch {
	case c.events != nil:
		c.events.Event(e)
	case c.display != nil:
		c.display.Event(e)
	}
}

// notice may be called from any goroutine.
func (c *console) notice(line string) { c.announce("", line) }

// signalNotice is a notice that steps past the ^C which a terminal has echoed.
func (c *console) signalNotice(line string) {
	if isTerminal(os.Stderr) {
		c.announce("\n", line)
	} else {
		c.notice(line)
	}
}

func (c *console) announce(lead, line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.events != nil {
		c.events.Notice(line)
	} else {
		c.aside(func(w *style.Writer) { w.Line(lead, style.Escape(line)) })
	}
}

// aside prints to standard error. c.mu is held.
func (c *console) aside(print func(*style.Writer)) {
	write := func() {
		w := style.NewWriter(os.Stderr, c.palette(os.Stderr))
		print(w)
		_ = w.Flush() // There is nowhere left to report this.
	}
	if c.display != nil {
		c.display.Aside(write)
	} else {
		write()
	}
}

func (c *console) warn(warnings ...diag.Diagnostic) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.warnings = append(c.warnings, warnings...)
}

// problems takes the waiting warnings, and adds what err holds.
func (c *console) problems(err error) diag.List {
	c.mu.Lock()
	defer c.mu.Unlock()
	problems := slices.Concat(c.warnings, problemsOf(err))
	c.warnings = nil
	return problems
}

func problemsOf(err error) diag.List {
	if _, explained := errors.AsType[diag.List](err); !explained && errors.Is(err, engine.ErrInterrupted) {
		return diag.List{diag.Errorf(diag.Pos{}, "interrupted").Mend("Whatever had finished is saved. Run the command again to go on.")}
	}
	return diag.FromError(err)
}

// report prints the waiting warnings and then err, which may be nil.
func (c *console) report(err error) {
	problems := c.problems(err)
	if len(problems) == 0 {
		return
	}
	_ = c.out.Flush() // The error is kept, and finish reports it.
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.events != nil {
		c.events.Diagnostics(problems)
		return
	}
	for i := range problems {
		if c.flags.CompactWarnings && problems[i].Severity == diag.Warning {
			problems[i].Detail = ""
		}
	}
	c.aside(func(w *style.Writer) { human.Diagnostics(w, problems) })
}

// finish prints all that is left, and reports whether the command succeeded.
func (c *console) finish(err error) bool {
	c.endProgress()
	if unwritten := c.out.Flush(); err == nil && unwritten != nil && !readerLeft(unwritten) && !c.outputIsLog {
		err = fmt.Errorf("the output is incomplete: %w", unwritten)
	}
	if c.refresh != nil && c.refresh.hint() != "" {
		c.notice(c.refresh.hint())
	}
	c.report(err)
	return err == nil
}
