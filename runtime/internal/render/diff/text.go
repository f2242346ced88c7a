package diff

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

const contextLines = 3

// isText reports whether each side is a string or absent, and one of them has several lines or holds JSON.
func (p printer) isText(change pair) bool {
	long := false
	for _, side := range []cty.Value{change.before, change.after} {
		if !present(side) {
			continue
		}
		if !solid(side) || side.Type() != cty.String {
			return false
		}
		long = long || severalLines(side.AsString())
	}
	if !long {
		_, long = p.documents(change)
	}
	return long
}

func severalLines(text string) bool { return strings.Contains(strings.TrimSuffix(text, "\n"), "\n") }

func (p printer) text(depth int, change pair) (note string) {
	if documents, ok := p.documents(change); ok {
		p.jsonencode(depth, change, documents)
		return ""
	}
	p.w.Line("<<-EOT", p.forces(len(change.forced) > 0))
	p.lines(depth+1, linesOf(change.before), linesOf(change.after), p.whole || change.symbol() == Same)
	p.start(depth, Same)
	p.w.Print("EOT")
	if present(change.before) && present(change.after) {
		switch had, has := endsLine(change.before), endsLine(change.after); {
		case has && !had:
			return p.w.Paint(style.Yellow, " # final newline added")
		case had && !has:
			return p.w.Paint(style.Yellow, " # final newline removed")
		}
	}
	return ""
}

func endsLine(v cty.Value) bool { return strings.HasSuffix(v.AsString(), "\n") }

func linesOf(v cty.Value) []string {
	if !present(v) || v.AsString() == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(v.AsString(), "\n"), "\n")
}

func (p printer) lines(depth int, before, after []string, whole bool) {
	var lines []string
	var symbols []Symbol
	add := func(symbol Symbol, some []string) {
		for _, line := range some {
			lines, symbols = append(lines, line), append(symbols, symbol)
		}
	}
	i, j := 0, 0
	for _, m := range common(before, after) {
		add(Delete, before[i:m.before])
		add(Create, after[j:m.after])
		add(Same, after[m.after:m.after+1])
		i, j = m.before+1, m.after+1
	}
	add(Delete, before[i:])
	add(Create, after[j:])

	skipped := 0
	for i, line := range lines {
		if !whole && !nearChange(symbols, i, contextLines) {
			skipped++
			continue
		}
		p.hidden(depth, skipped, "line")
		skipped = 0
		p.start(depth, symbols[i])
		p.w.Line(style.Escape(line))
	}
	p.hidden(depth, skipped, "line")
}
