package layout

import (
	"cmp"
	"slices"
)

// lanesPerElement keeps the number of lanes in proportion to the graph.
const lanesPerElement = 16

// makeLanes reserves height for each edge in the columns that it crosses, and
// makes neighbours of the items along it.
func (a *arrangement) makeLanes() {
	type branch struct {
		previous, group *item
		style           int
	}
	shared := map[branch]*item{}
	budget := lanesPerElement * (len(a.Nodes) + len(a.Edges))
	a.lanes = make([][]*item, len(a.Edges))
	for _, i := range a.shortestFirst() {
		left, right := a.ends(i)
		if budget -= right.first - left.first; budget < 0 || left.first == right.first {
			continue
		}
		previous := left
		for column := left.first + 1; column < right.first; column++ {
			key := branch{previous, laneGroup(left, right, column), a.Edges[i].Style}
			lane := shared[key]
			if lane == nil {
				lane = &item{first: column, last: column, gap: laneGap, wish: left.wish}
				shared[key] = lane
				key.group.adopt(lane)
				a.columns[column] = append(a.columns[column], lane)
				link(previous, lane)
			}
			a.lanes[i], previous = append(a.lanes[i], lane), lane
		}
		link(previous, right)
	}
}

func link(left, right *item) {
	left.right, right.left = append(left.right, right), append(right.left, left)
}

func (a *arrangement) ends(edge int) (left, right *item) {
	left, right = a.nodes[a.Edges[edge].To], a.nodes[a.Edges[edge].From]
	if left.first > right.first {
		return right, left
	}
	return left, right
}

func (a *arrangement) shortestFirst() []int {
	edges, length := make([]int, len(a.Edges)), make([]int, len(a.Edges))
	for i := range edges {
		left, right := a.ends(i)
		edges[i], length[i] = i, right.first-left.first
	}
	slices.SortStableFunc(edges, func(i, j int) int { return cmp.Compare(length[i], length[j]) })
	return edges
}

// laneGroup keeps an edge inside the frames of its own ends, and out of all others.
func laneGroup(left, right *item, column int) *item {
	innermost := func(it *item) *item {
		for !it.spans(column) {
			it = it.parent
		}
		return it
	}
	from, to := innermost(left), innermost(right)
	if to.depth > from.depth {
		return to
	}
	return from
}
