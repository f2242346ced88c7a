package draw

import (
	"bufio"
	"fmt"
	"strings"
)

// Graphviz reads entities in plain strings too.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func dotText(text string) string { return dotEscaper.Replace(printable(text)) }

func writeDOT(w *bufio.Writer, d *diagram) {
	fmt.Fprintf(w, `digraph corbel {
  graph [rankdir=RL, newrank=true, nodesep=0.2, fontname="Helvetica", fontsize=12]
  node [shape=box, style="filled,rounded", fontname="Helvetica", fontsize=11, fontcolor=%q]
  edge [arrowsize=0.7, fontname="Helvetica", fontsize=9, fontcolor=%q]
`, ink, faintInk)
	d.writeDOTGroup(w, d.groups[0], "  ")
	for e := range d.edges {
		stroke, width := e.line()
		fmt.Fprintf(w, "  \"%s\" -> \"%s\" [label=\"%s\", style=%s, color=%q, penwidth=%g]\n",
			dotText(e.from.id), dotText(e.to.id), dotText(e.label()), lineStyles[e.kind].dot, stroke, width)
	}
	fmt.Fprintln(w, "}")
}

func (d *diagram) writeDOTGroup(w *bufio.Writer, g *group, indent string) {
	for _, n := range g.nodes {
		first, second := d.lines(n)
		stroke, width := n.border()
		shape := ""
		if !n.isResource() {
			shape = ", shape=ellipse"
		}
		fmt.Fprintf(w, "%s\"%s\" [label=\"%s\\n%s\", fillcolor=%q, color=%q, penwidth=%g%s]\n",
			indent, dotText(n.id), dotText(first), dotText(second), n.colour.fill, stroke, width, shape)
	}
	for _, child := range g.children {
		fmt.Fprintf(w, "%ssubgraph cluster_%d {\n", indent, child.index)
		fmt.Fprintf(w, "%s  graph [label=\"%s\", style=\"filled,rounded\", fillcolor=%q, color=%q]\n",
			indent, dotText(child.title), frame.fill, frame.stroke)
		d.writeDOTGroup(w, child, indent+"  ")
		fmt.Fprintf(w, "%s}\n", indent)
	}
}
