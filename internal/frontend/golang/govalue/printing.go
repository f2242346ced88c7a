package govalue

import (
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/corbel-iac/corbel/internal/diag"
)

// Printings notes where a program turns Outputs into Go text. The placeholder alone would
// not give that away: it does not outlast a hash or an encoding.
type Printings struct {
	mu     sync.Mutex
	places []diag.Pos
}

// watched maps the goroutine of each running program to its printings. An Output does not
// know its program, fmt swallows panics, and tests run several programs at once.
var watched sync.Map

var goroutineNumber = regexp.MustCompile(`\Agoroutine (\d+)|\ncreated by .* in goroutine (\d+)\n`)

// goroutines names the current goroutine, and then the one that started it.
func goroutines() (numbers []string) {
	for _, match := range goroutineNumber.FindAllStringSubmatch(string(debug.Stack()), -1) {
		numbers = append(numbers, match[1]+match[2])
	}
	return numbers
}

// Watch runs a program's function, and notes the printings in it and in the goroutines that it starts.
func (p *Printings) Watch(run func()) {
	self := goroutines()[0]
	if outer, nested := watched.Swap(self, p); nested {
		defer watched.Store(self, outer)
	} else {
		defer watched.Delete(self)
	}
	run()
}

var (
	// formatter matches the functions that lie between the user's line and an Output's methods.
	formatter = regexp.MustCompile(`^(fmt|reflect|text/template|html/template|encoding/\w+(/\w+)?)\.`)
	// logger matches those whose text only a person reads.
	logger = regexp.MustCompile(`^(fmt\.Print|log\.|log/slog\.|testing\.)`)
)

func notePrinting() {
	var p *Printings
	for _, number := range goroutines() {
		if found, ok := watched.Load(number); ok && p == nil {
			p = found.(*Printings)
		}
	}
	if p == nil {
		return
	}
	counters := make([]uintptr, 256)
	const ownFrames = 3 // Callers, this function and the Output's method
	frames := runtime.CallersFrames(counters[:runtime.Callers(ownFrames, counters)])
	frame, more := frames.Next()
	for more && !logger.MatchString(frame.Function) && (formatter.MatchString(frame.Function) || strings.HasPrefix(frame.File, "<")) {
		frame, more = frames.Next()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if pos := (diag.Pos{File: frame.File, Line: frame.Line}); !logger.MatchString(frame.Function) && !slices.Contains(p.places, pos) {
		p.places = append(p.places, pos)
	}
}

// Problems leaves out the lines on which the placeholder was found already.
func (p *Printings) Problems(reported diag.List) (problems diag.List) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, pos := range p.places {
		if !slices.ContainsFunc(reported, func(d diag.Diagnostic) bool { return d.Pos == pos && d.Summary == printedSummary }) {
			problems = append(problems, diag.Errorf(pos, "%s", printedSummary).Mend("%s", printedMend))
		}
	}
	return problems
}

const (
	printedSummary = "an Output was printed into a Go string, but it has no value while the program runs"
	printedMend    = "Use infra.Format in place of fmt.Sprintf, infra.Template in place of text/template, and infra.JSONEncode in place of encoding/json."
)
