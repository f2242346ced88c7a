package draw

import (
	"bufio"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/synth/draw/internal/layout"
)

const (
	mostSVGNodes = 10_000
	margin       = 32
	arrowLength  = 8
	bend         = 10
	keyHeight    = 22
	keyMark      = 26
)

func svgText(text string) string { return html.EscapeString(printable(text)) }

func writeSVG(w *bufio.Writer, d *diagram) {
	p := arrange(d)
	size := p.layout.Groups[0].Box
	size.Width = max(size.Width, 520)
	legend, top := p.legendOfWidth(size.Width)
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" `+
		`font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="%d" fill=%q>`+"\n",
		size.Width+2*margin, top+size.Height+2*margin, smallText, faintInk)
	fmt.Fprintf(w, "<style>.name { font-size: %dpx; font-weight: bold; fill: %s } .edge:hover { stroke: %s; stroke-width: 3 }</style>\n",
		largeText, ink, blue.stroke)
	fmt.Fprintf(w, "<rect width=\"100%%\" height=\"100%%\" fill=%q/>\n", plain.fill)
	fmt.Fprintf(w, "<g transform=\"translate(%d %[1]d)\">\n%s</g>\n", margin, legend)
	fmt.Fprintf(w, "<g transform=\"translate(%d %.0f)\">\n", margin, margin+top)
	for _, g := range d.groups[1:] {
		box := p.layout.Groups[g.index].Box
		fmt.Fprintf(w, "<rect %s rx=\"10\" fill=%q fill-opacity=\"0.06\" stroke=%q/>\n", place(box), faintInk, frame.stroke)
	}
	// Cycles come last, so that nothing covers them.
	for _, inCycle := range []bool{false, true} {
		for i, e := range p.edges {
			if e.inCycle == inCycle {
				p.writeEdge(w, i)
			}
		}
	}
	for _, g := range d.groups[1:] {
		box := p.layout.Groups[g.index].Box
		writeText(w, box.X+inset+2, box.Y+layout.TitleHeight-11, ` class="name"`, g.title)
	}
	for _, n := range d.nodes {
		p.writeNode(w, n)
	}
	fmt.Fprintln(w, "</g>\n</svg>")
}

func place(box layout.Box) string {
	return fmt.Sprintf(`x="%.1f" y="%.1f" width="%.1f" height="%.1f"`, box.X, box.Y, box.Width, box.Height)
}

func writeText(w *bufio.Writer, x, y float64, attributes, text string) {
	fmt.Fprintf(w, "<text x=\"%.1f\" y=\"%.1f\"%s>%s</text>\n", x, y, attributes, svgText(shorten(text)))
}

func (p *picture) writeNode(w *bufio.Writer, n *node) {
	box, radius := p.layout.Nodes[n.index].Box, 5
	if !n.isResource() {
		radius = 16
	}
	stroke, width := n.border()
	fmt.Fprintf(w, "<g><title>%s</title>\n", svgText(n.id))
	fmt.Fprintf(w, "<rect %s rx=\"%d\" fill=%q stroke=%q stroke-width=\"%g\"/>\n", place(box), radius, n.colour.fill, stroke, width)
	kind, name := p.caption(n)
	writeText(w, box.X+inset, box.Y+16, "", kind)
	writeText(w, box.X+inset, box.Y+32, ` class="name"`, name)
	if badge := n.badge(); badge != "" {
		writeText(w, box.Right()-inset, box.Y+32, ` class="name" text-anchor="end"`, badge)
	}
	for i, row := range p.rows[n.index] {
		if i == 0 {
			fmt.Fprintf(w, "<path d=\"M%.1f %.1f H%.1f\" stroke=%q opacity=\"0.3\"/>\n", box.X, box.Y+headHeight, box.Right(), n.colour.stroke)
		}
		writeText(w, box.X+inset, rowMiddle(box.Y, i)+4, "", row)
	}
	fmt.Fprintln(w, "</g>")
}

func (p *picture) writeEdge(w *bufio.Writer, index int) {
	e := p.edges[index]
	tooltip := e.from.id + " waits for " + e.to.id
	if len(e.attributes) > 0 {
		tooltip += " (" + strings.Join(e.attributes, ", ") + ")"
	}
	stroke, width := e.line()
	curve, head := p.route(index)
	fmt.Fprintf(w, "<g class=\"edge\" stroke=%q stroke-width=\"%g\"><title>%s</title>\n", stroke, width, svgText(tooltip))
	fmt.Fprintf(w, "<path d=%q fill=\"none\" stroke-dasharray=%q/><path d=%q fill=%q/></g>\n", curve, lineStyles[e.kind].dashes, head, stroke)
}

// route returns the paths of an edge's line and of its arrowhead.
func (p *picture) route(index int) (curve, head string) {
	e, stops := p.edges[index], p.stops(index)
	left, right := p.sides(e)
	x, y := stops[0].Right(), p.port(e, left)
	if left == right {
		tip := stops[0].Y + inset
		return fmt.Sprintf("M%.1f %.1f C%.1f %.1[2]f %.1[3]f %.1f %.1f %.1[4]f", x, y, x+margin, tip, x+arrowLength), arrowhead(x, tip, arrowLength)
	}
	end := &stops[len(stops)-1]
	*end = layout.Box{X: end.X, Y: p.port(e, right)}
	if e.to == left {
		head, x = arrowhead(x+1, y, arrowLength), x+arrowLength
	} else {
		head, end.X = arrowhead(end.X-1, end.Y, -arrowLength), end.X-arrowLength
	}
	path := fmt.Appendf(nil, "M%.1f %.1f", x, y)
	for i, stop := range stops[1:] {
		if riser := p.layout.Edges[index].Risers[i]; riser > 0 && math.Abs(stop.Y-y) > 2*bend {
			turn := math.Copysign(bend, stop.Y-y)
			path = fmt.Appendf(path, " H%.1f q%d 0 %[2]d %g V%.1f q0 %[3]g %[2]d %[3]g H%.1[5]f", riser-bend, bend, turn, stop.Y-turn, stop.X)
		} else {
			path = fmt.Appendf(path, " C%.1f %.1f %.1[1]f %.1[3]f %.1f %.1[3]f", (x+stop.X)/2, y, stop.Y, stop.X)
		}
		if x, y = stop.Right(), stop.Y; stop.Width > 0 {
			path = fmt.Appendf(path, " H%.1f", x)
		}
	}
	return string(path), head
}

// arrowhead points left, or right if its length is negative.
func arrowhead(x, y, length float64) string {
	return fmt.Sprintf("M%.1f %.1f l%g -3 v6 Z", x, y, length)
}

// legendOfWidth explains the colours and the kinds of edge that occur, in as many lines as it takes.
func (p *picture) legendOfWidth(width float64) (legend string, height float64) {
	var text []byte
	x, y := 0.0, 0.0
	add := func(mark, meaning string) {
		needed := keyMark + inset + textWidth(meaning, smallText)
		if x+needed > width {
			x, y = 0, y+keyHeight
		}
		text = fmt.Appendf(text, "<g transform=\"translate(%.0f %.0f)\">%s<text x=\"%d\" y=\"11\">%s</text></g>\n",
			x, y, mark, keyMark+inset/2, svgText(shorten(meaning)))
		x += needed + inset
	}
	line := func(stroke, dashes string) string {
		return fmt.Sprintf(`<path d="M8 7 H%d" stroke=%q stroke-dasharray=%q/><path d=%q fill=%[2]q/>`, keyMark, stroke, dashes, arrowhead(0, 7, arrowLength))
	}
	for _, s := range p.legend {
		add(fmt.Sprintf(`<rect width="%d" height="14" rx="3" fill=%q stroke=%q/>`, keyMark, s.colour.fill, s.colour.stroke), s.name)
	}
	for kind, style := range lineStyles {
		if slices.ContainsFunc(p.edges, func(e *edge) bool { return e.kind == program.EdgeKind(kind) }) {
			add(line(style.stroke, style.dashes), style.meaning)
		}
	}
	if slices.ContainsFunc(p.edges, func(e *edge) bool { return e.inCycle }) {
		add(line(red.stroke, "none"), "cycle")
	}
	return string(text), y + 2*keyHeight
}
