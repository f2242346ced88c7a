package plugin

import (
	"bytes"
	"encoding/json"
	"strings"
	"sync"
	"unicode"

	"github.com/hashicorp/go-hclog"
)

// The bounds on what is kept of a provider's output.
const (
	maxLineBytes  = 256 << 10
	maxShownBytes = 500
	maxLastLines  = 20
	maxTraceLines = 40
)

// lineWriter calls each for every line, cut to maxLineBytes. The line is valid only during the call.
type lineWriter struct {
	each    func(line []byte)
	mu      sync.Mutex
	pending []byte
}

func (w *lineWriter) Write(chunk []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for piece := range bytes.Lines(chunk) {
		text, whole := bytes.CutSuffix(piece, []byte("\n"))
		w.pending = append(w.pending, text[:min(len(text), maxLineBytes-len(w.pending))]...)
		if whole {
			w.each(bytes.TrimSuffix(w.pending, []byte("\r")))
			w.pending = w.pending[:0]
		}
	}
	return len(chunk), nil
}

func (w *lineWriter) flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.pending) > 0 {
		w.each(w.pending)
		w.pending = nil
	}
}

// output passes what a provider writes to the log, and keeps its end for errors.
type output struct {
	log     *providerLog
	streams []*lineWriter

	mu   sync.Mutex
	last []string
	// trace is the start of a Go panic, which says more than its end.
	trace []string
}

// stream returns a writer for one source of lines. Call it before the process starts.
func (o *output) stream() *lineWriter {
	w := &lineWriter{each: o.add}
	o.streams = append(o.streams, w)
	return w
}

func (o *output) add(line []byte) {
	level := levelOf(line)
	o.log.write(level, line)
	// Debugging output is where providers dump requests, secrets included.
	if level == hclog.Trace || level == hclog.Debug {
		return
	}
	text := readable(line)
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case len(o.trace) >= maxTraceLines:
	case o.trace != nil || strings.HasPrefix(text, "panic: ") || strings.HasPrefix(text, "fatal error: "):
		o.trace = append(o.trace, text)
	default:
		o.last = append(o.last[max(0, len(o.last)+1-maxLastLines):], text)
	}
}

// ending describes the last output of a process that has ended.
func (o *output) ending() string {
	for _, w := range o.streams {
		w.flush()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	text := strings.TrimSpace(strings.Join(o.last, "\n") + "\n" + strings.Join(o.trace, "\n"))
	if text == "" {
		return "It wrote nothing to stderr. Set TF_LOG=debug to see its logs."
	}
	return "The end of its stderr:\n  " + strings.ReplaceAll(text, "\n", "\n  ")
}

// readable reduces a JSON log entry to its message, and makes the line safe for a terminal.
func readable(line []byte) string {
	var entry struct {
		Message string `json:"@message"`
		Error   string `json:"error"`
	}
	text := string(line)
	if strings.HasPrefix(text, "{") && json.Unmarshal(line, &entry) == nil && entry.Message != "" {
		text = strings.TrimSuffix(entry.Message+": "+entry.Error, ": ")
	}
	if len(text) > maxShownBytes {
		text = text[:maxShownBytes] + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return ' '
		}
		return r
	}, text)
}
