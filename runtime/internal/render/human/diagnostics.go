package human

import (
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// maxPlaces is how many places are listed for one warning.
const maxPlaces = 10

// Diagnostics prints warnings and then errors, each followed by an empty line. A problem that
// occurs in several places is printed once. Source lines are never quoted: they can hold secrets.
func Diagnostics(w *style.Writer, problems diag.List) {
	problems = problems.Sorted()
	for _, severity := range []diag.Severity{diag.Warning, diag.Error} {
		for _, group := range grouped(problems.Only(severity), textOf) {
			diagnostic(w, group)
		}
	}
}

func textOf(d diag.Diagnostic) [2]string { return [2]string{d.Summary, d.Detail} }

// grouped gathers the items that share a key, in the order that the keys first occur.
func grouped[T any, K comparable](items []T, keyOf func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		i, seen := index[key]
		if !seen {
			i, index[key] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

func diagnostic(w *style.Writer, group diag.List) {
	d, color, listed := group[0], style.Red, group
	if d.Severity == diag.Warning {
		color, listed = style.Yellow, group[:min(len(group), maxPlaces)]
	}
	first, rest, _ := strings.Cut(d.Summary, "\n")
	w.Line(w.Paint(style.Bold+color, d.Severity.String()+":"), " ", w.Paint(style.Bold, style.Escape(first)))
	indented(w, rest)
	for _, one := range listed {
		place(w, one)
	}
	if more := len(group) - len(listed); more > 0 {
		w.Line("  and in ", style.Count(more, "more place"))
	}
	indented(w, d.Detail)
	w.Line()
}

func place(w *style.Writer, d diag.Diagnostic) {
	var parts []string
	if d.Pos.File != "" {
		parts = append(parts, "at "+w.Paint(style.Cyan, style.Escape(d.Pos.String())))
	}
	if d.Address != "" {
		parts = append(parts, "in "+style.Escape(d.Address))
	}
	if d.Attribute != "" {
		parts = append(parts, "attribute "+style.Escape(d.Attribute))
	}
	if len(parts) > 0 {
		w.Line("  ", strings.Join(parts, ", "))
	}
}

func indented(w *style.Writer, text string) {
	for line := range strings.Lines(strings.TrimRight(text, "\r\n")) {
		if line = strings.TrimRight(line, "\r\n"); line == "" {
			w.Line()
		} else {
			w.Line("  ", style.Escape(line))
		}
	}
}
