package draw

import (
	"bufio"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/corbel-iac/corbel/internal/program"
)

// writeLists lists what needs the focused nodes and what they need, or else every edge.
func writeLists(w *bufio.Writer, d *diagram) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	focused := slices.DeleteFunc(slices.Clone(d.nodes), func(n *node) bool { return !n.focused })
	if len(focused) == 0 {
		for _, n := range d.nodes {
			fmt.Fprintf(table, "%s\n", n.title())
			for _, e := range n.edges {
				fmt.Fprintf(table, "  %s\n", e.sentence())
			}
		}
		return
	}
	for _, n := range focused {
		fmt.Fprintf(table, "%s\n", n.title())
	}
	dependents := map[*node][]*edge{}
	for e := range d.edges {
		dependents[e.to] = append(dependents[e.to], e)
	}
	writeReached(table, "Needed by", focused, func(n *node) []*edge { return dependents[n] }, func(e *edge) (*node, string) {
		return e.from, e.sentence()
	})
	writeReached(table, "Needs", focused, func(n *node) []*edge { return n.edges }, func(e *edge) (*node, string) {
		return e.to, "for " + printable(e.from.id) + e.reason()
	})
}

// writeReached has one line for each node, nearest first, with the edge by which it was reached.
func writeReached(table *tabwriter.Writer, heading string, start []*node, edges func(*node) []*edge, follow func(*edge) (*node, string)) {
	reached := map[*node]bool{}
	for _, n := range start {
		reached[n] = true
	}
	var lines []string
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		for _, e := range edges(queue[0]) {
			if n, how := follow(e); !reached[n] {
				reached[n], queue, lines = true, append(queue, n), append(lines, n.title()+"\t"+how)
			}
		}
	}
	if len(lines) == 0 {
		fmt.Fprintf(table, "\n%s nothing.\n", heading)
		return
	}
	fmt.Fprintf(table, "\n%s %d:\n", heading, len(lines))
	for _, line := range lines {
		fmt.Fprintf(table, "  %s\n", line)
	}
}

func (n *node) title() string {
	title := n.id
	if n.repetition != "" {
		title += "[*]"
	}
	if n.pos.File != "" {
		title += " (" + n.pos.String() + ")"
	}
	if action := n.mainAction().action; action != NoChange {
		title += ", " + string(action)
	}
	return printable(title)
}

func (e *edge) sentence() string { return "needs " + printable(e.to.id) + e.reason() }

func (e *edge) reason() string {
	switch {
	case e.kind == program.ProviderEdge:
		return " as its provider"
	case len(e.attributes) == 0:
		return ""
	default:
		return " in " + printable(e.label())
	}
}
