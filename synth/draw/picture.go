package draw

import (
	"cmp"
	"slices"

	"golang.org/x/text/width"

	"github.com/corbel-iac/corbel/synth/draw/internal/layout"
)

// Sizes, in pixels.
const (
	smallText, largeText = 11, 13
	headHeight           = 40
	rowHeight            = 16
	inset                = 10
)

const (
	// mostNodesWithRows is the largest picture that spells out attributes. Larger ones have them as tooltips.
	mostNodesWithRows = 60
	mostRows          = 8
	mostCharacters    = 48
)

// picture is a diagram with a place for everything.
type picture struct {
	*diagram
	layout layout.Graph
	edges  []*edge
	// rows lists each node's attributes, from top to bottom. Their edges start there.
	rows [][]string
}

func arrange(d *diagram) *picture {
	p := &picture{diagram: d, edges: slices.Collect(d.edges), rows: make([][]string, len(d.nodes))}
	p.layout.Strict = d.view == Waves
	for _, e := range p.edges {
		style := int(e.kind)
		if e.inCycle {
			style += len(lineStyles)
		}
		p.layout.Edges = append(p.layout.Edges, layout.Edge{From: e.from.index, To: e.to.index, Style: style})
		rows, label := &p.rows[p.holder(e).index], e.label()
		if (len(d.nodes) <= mostNodesWithRows || e.inCycle) && label != "" && len(*rows) < mostRows && !slices.Contains(*rows, label) {
			*rows = append(*rows, label)
		}
	}
	for _, g := range d.groups {
		parent := cmp.Or(g.parent, g).index
		p.layout.Groups = append(p.layout.Groups, layout.Group{Parent: parent, Box: layout.Box{Width: textWidth(g.title, largeText)}})
	}
	for _, n := range d.nodes {
		p.layout.Nodes = append(p.layout.Nodes, layout.Node{Group: n.group.index, Box: p.measure(n)})
	}
	p.layout.Arrange()
	p.untangleRows()
	return p
}

// holder is the end of an edge that has its attributes.
func (d *diagram) holder(e *edge) *node {
	if d.view == PlanDestroy {
		return e.to
	}
	return e.from
}

func (p *picture) measure(n *node) layout.Box {
	kind, name := p.caption(n)
	box := layout.Box{Height: headHeight, Width: max(textWidth(kind, smallText), textWidth(name, largeText))}
	if badge := n.badge(); badge != "" {
		box.Width = max(box.Width, textWidth(name, largeText)+inset+textWidth(badge, largeText))
	}
	for _, row := range p.rows[n.index] {
		box.Width, box.Height = max(box.Width, textWidth(row, smallText)), box.Height+rowHeight
	}
	if box.Height > headHeight {
		box.Height += inset / 2
	}
	box.Width += 2 * inset
	return box
}

// untangleRows orders each node's rows by the height that their edges come from.
func (p *picture) untangleRows() {
	type row struct {
		node  int
		label string
	}
	heights := map[row]float64{}
	for i, e := range p.edges {
		stops, holder := p.stops(i), p.holder(e).index
		next := stops[1]
		if stops[0] != p.layout.Nodes[holder].Box {
			next = stops[len(stops)-2]
		}
		heights[row{holder, e.label()}] = next.Middle()
	}
	for n, rows := range p.rows {
		slices.SortStableFunc(rows, func(a, b string) int { return cmp.Compare(heights[row{n, a}], heights[row{n, b}]) })
	}
}

// sides returns an edge's ends as they lie in the picture.
func (p *picture) sides(e *edge) (left, right *node) {
	if p.layout.Nodes[e.to.index].X > p.layout.Nodes[e.from.index].X {
		return e.from, e.to
	}
	return e.to, e.from
}

// stops lists the boxes along an edge, from left to right.
func (p *picture) stops(edge int) []layout.Box {
	left, right := p.sides(p.edges[edge])
	return slices.Concat([]layout.Box{p.layout.Nodes[left.index].Box}, p.layout.Edges[edge].Lanes, []layout.Box{p.layout.Nodes[right.index].Box})
}

// port is the height at which an edge meets one of its ends.
func (p *picture) port(e *edge, n *node) float64 {
	top := p.layout.Nodes[n.index].Y
	if row := slices.Index(p.rows[n.index], e.label()); row >= 0 && n == p.holder(e) {
		return rowMiddle(top, row)
	}
	return top + headHeight/2
}

func rowMiddle(top float64, row int) float64 {
	return top + headHeight + 2 + rowHeight*(float64(row)+0.5)
}

// shorten cuts the middle out of a long text, since names tend to differ at their ends.
func shorten(text string) string {
	runes := []rune(printable(text))
	if len(runes) > mostCharacters {
		runes = slices.Concat(runes[:mostCharacters/2], []rune("…"), runes[len(runes)-mostCharacters/2+1:])
	}
	return string(runes)
}

// textWidth relies on a monospace font, whose characters are about 0.6 em wide.
func textWidth(text string, size float64) (total float64) {
	for _, r := range shorten(text) {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			total += size
		} else {
			total += 0.61 * size
		}
	}
	return total
}
