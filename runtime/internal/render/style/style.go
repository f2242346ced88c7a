// Package style colours terminal text, and keeps users' text from acting on the terminal.
package style

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Color is an escape sequence that selects how text looks.
type Color string

// The colours.
const (
	Bold   Color = "\x1b[1m"
	Faint  Color = "\x1b[2m"
	Red    Color = "\x1b[31m"
	Green  Color = "\x1b[32m"
	Yellow Color = "\x1b[33m"
	Cyan   Color = "\x1b[36m"

	reset = "\x1b[0m"
)

// Palette is true where colours are wanted.
type Palette bool

// Paint returns text in a colour, or unchanged if colours are not wanted.
func (p Palette) Paint(color Color, text string) string {
	if !p || text == "" {
		return text
	}
	return string(color) + text + reset
}

// Writer buffers text. Its first write error is returned by Flush.
type Writer struct {
	Palette
	buffer *bufio.Writer
}

// NewWriter wraps out.
func NewWriter(out io.Writer, palette Palette) *Writer {
	return &Writer{palette, bufio.NewWriterSize(out, 32<<10)}
}

// Print writes the parts with nothing between them.
func (w *Writer) Print(parts ...string) {
	for _, part := range parts {
		_, _ = w.buffer.WriteString(part)
	}
}

// Write is Print for encoders. It never fails, so that Flush is the one place to learn of a failure.
func (w *Writer) Write(p []byte) (int, error) {
	_, _ = w.buffer.Write(p)
	return len(p), nil
}

// Line is Print and a line end.
func (w *Writer) Line(parts ...string) {
	w.Print(parts...)
	w.Print("\n")
}

// Flush writes out what is buffered.
func (w *Writer) Flush() error { return w.buffer.Flush() }

// Escape spells out line ends, control characters, direction overrides and
// invalid bytes, so that text cannot move the cursor or pass for other text. Tabs stay.
func Escape(text string) string {
	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var escaped strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		part := text[:size]
		if needsEscape(r) {
			part = strings.Trim(strconv.Quote(part), `"`)
		}
		escaped.WriteString(part)
		text = text[size:]
	}
	return escaped.String()
}

func needsEscape(r rune) bool { return r == utf8.RuneError || (r != '\t' && !unicode.IsGraphic(r)) }

// Count spells a number of things, such as "1 block" or "2 blocks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Duration spells a time span as precisely as is worth reading: 12ms, 1.2s, 1m20s.
func Duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1ms"
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < 10*time.Second:
		return d.Round(100 * time.Millisecond).String()
	default:
		return d.Round(time.Second).String()
	}
}
