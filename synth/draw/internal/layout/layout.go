// Package layout arranges a directed graph in columns, with nested boxes around
// groups of nodes. Edges change height only between columns, so they pass no node.
package layout

import "cmp"

// Distances, in pixels.
const (
	// TitleHeight is the room at the top of a group's box.
	TitleHeight = 30
	padding     = 12
	nodeGap     = 14
	laneGap     = 8
	columnGap   = 56
	riserGap    = 12
	widestGap   = 300
	// steep is the climb from which a curve is harder to follow than a riser.
	steep = 280
)

// Box is a rectangle. Y grows downwards.
type Box struct{ X, Y, Width, Height float64 }

// Right is the X of the right side.
func (b Box) Right() float64 { return b.X + b.Width }

// Middle is the Y of the centre.
func (b Box) Middle() float64 { return b.Y + b.Height/2 }

// Graph is a layout's input and, after Arrange, its result.
type Graph struct {
	// Groups starts with the root, which has no frame. Parents precede their children,
	// and every other group has a node at some depth.
	Groups []Group
	Nodes  []Node
	Edges  []Edge
	// Strict puts every node in the first column it can have, however tall that makes it,
	// and the root's children as high as they go.
	Strict bool
}

// Group is a frame around nodes and other groups. Set Width to that of its title.
type Group struct {
	Box
	Parent int
}

// Node needs its Width and Height. It is widened to fill its column.
type Node struct {
	Box
	Group int
}

// Edge puts To on the left of From, unless it closes a cycle.
type Edge struct {
	From, To int
	// Edges of one Style that leave the same node to the right share their lanes.
	Style int
	// Lanes are the flat boxes in which it crosses the columns between its ends, from
	// left to right. The longest edges of a very tangled graph get none.
	Lanes []Box
	// Risers has, for the left end and for each lane, the X at which the edge then runs
	// straight up or down, together with others from there. Zero stands for a curve.
	Risers []float64
}

// item is a node, a lane or a group: something that takes height in a range of columns.
type item struct {
	first, last int
	parent      *item
	// outermost is the child of the root that the item is inside, if any.
	outermost   *item
	depth       int
	height, gap float64
	// y is the top, relative to the parent's until locate has run.
	y float64
	// wish is where the item would like its middle.
	wish float64
	// riser numbers, from 1, the items of a column that have steep edges to the right.
	riser int

	// left and right are the neighbours of a node or a lane.
	left, right []*item
	// children belong to a group. If flush is set, their wishes only order them.
	children []*item
	flush    bool
}

func (it *item) adopt(child *item) {
	child.parent, child.depth = it, it.depth+1
	if it.parent != nil {
		child.outermost = cmp.Or(it.outermost, it)
	}
	it.children = append(it.children, child)
}

func (it *item) spans(column int) bool { return it.first <= column && column <= it.last }

type arrangement struct {
	*Graph
	groups, nodes []*item
	// lanes has those of each edge.
	lanes [][]*item
	// columns holds the nodes and lanes.
	columns [][]*item
}

// Arrange fills in all boxes. The root's starts at the origin and holds the others.
func (g *Graph) Arrange() {
	if len(g.Nodes) == 0 {
		return
	}
	a := &arrangement{Graph: g}
	a.makeItems(g.assignColumns())
	a.makeLanes()
	a.stack()
	a.spread()
}

func (a *arrangement) makeItems(columns []int) {
	for i, group := range a.Groups {
		a.groups = append(a.groups, &item{first: len(a.Nodes), gap: nodeGap + padding/2, flush: a.Strict && i == 0})
		if i > 0 {
			a.groups[group.Parent].adopt(a.groups[i])
		}
	}
	for i, node := range a.Nodes {
		it := &item{first: columns[i], last: columns[i], height: node.Height, gap: nodeGap, wish: float64(i)}
		a.groups[node.Group].adopt(it)
		a.nodes = append(a.nodes, it)
		for group := it.parent; group != nil; group = group.parent {
			group.first, group.last = min(group.first, it.first), max(group.last, it.last)
		}
	}
	a.columns = make([][]*item, a.groups[0].last+1)
	for _, it := range a.nodes {
		a.columns[it.first] = append(a.columns[it.first], it)
	}
}

// spread gives the columns their widths, and copies the result into the boxes.
func (a *arrangement) spread() {
	columns := a.measureColumns()
	x := 0.0
	for i := range columns {
		columns[i].x = x + columns[i].before
		x = columns[i].x + columns[i].width + columns[i].after + columns[i].gap
	}
	boxOf := func(it *item, margin float64) Box {
		first, last := columns[it.first], columns[it.last]
		return Box{first.x - margin, it.y, last.x + last.width - first.x + 2*margin, it.height}
	}
	for i, it := range a.nodes {
		a.Nodes[i].Box = boxOf(it, 0)
	}
	for i, margin := range a.margins() {
		a.Groups[i].Box = boxOf(a.groups[i], margin)
	}
	last := columns[len(columns)-1]
	a.Groups[0].Box = Box{Width: x - last.gap, Height: a.groups[0].height}
	for i, lanes := range a.lanes {
		edge := &a.Edges[i]
		previous, right := a.ends(i)
		for _, lane := range lanes {
			edge.Lanes = append(edge.Lanes, boxOf(lane, 0))
			edge.Risers, previous = append(edge.Risers, columns[previous.first].riser(previous, lane)), lane
		}
		edge.Risers = append(edge.Risers, columns[previous.first].riser(previous, right))
	}
}

// column has room before and after it for frames, and then a gap for edges to bend in.
type column struct {
	x, before, width, after, gap float64
	risers                       int
}

func (c column) riser(from, to *item) float64 {
	if from.riser == 0 || from.climb(to) < steep/4 {
		return 0
	}
	return c.x + c.width + c.after + columnGap/4 + (c.gap-columnGap/2)*float64(from.riser)/float64(c.risers+1)
}

func (a *arrangement) measureColumns() []column {
	columns := make([]column, len(a.columns))
	for i, it := range a.nodes {
		columns[it.first].width = max(columns[it.first].width, a.Nodes[i].Width)
	}
	for i, margin := range a.margins()[1:] {
		group := a.groups[i+1]
		first, last := &columns[group.first], &columns[group.last]
		first.before, last.after = max(first.before, margin), max(last.after, margin)
		first.width = max(first.width, a.Groups[i+1].Width)
	}
	for i, items := range a.columns {
		steepest := 0.0
		for _, it := range items {
			for _, next := range it.right {
				if steepest = max(steepest, it.climb(next)); it.climb(next) > steep && it.riser == 0 {
					columns[i].risers++
					it.riser = columns[i].risers
				}
			}
		}
		columns[i].gap = min(columnGap+min(steepest, steep)/10+riserGap*float64(columns[i].risers), widestGap)
	}
	return columns
}

// margins tells how far each group's frame stands out from its columns.
func (a *arrangement) margins() []float64 {
	margins := make([]float64, len(a.Groups))
	for i := len(margins) - 1; i > 0; i-- {
		margins[i] += padding
		parent := a.Groups[i].Parent
		margins[parent] = max(margins[parent], margins[i])
	}
	return margins
}
