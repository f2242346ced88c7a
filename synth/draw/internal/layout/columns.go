package layout

import (
	"math"
	"slices"
)

// ranking is the graph without the edges that close cycles.
type ranking struct {
	// order lists each node after those on its left.
	order       []int
	left, right [][]int
	column      []int
}

func (g *Graph) assignColumns() []int {
	r := g.breakCycles()
	for _, n := range r.order {
		for _, left := range r.left[n] {
			r.column[n] = max(r.column[n], r.column[left]+1)
		}
	}
	if !g.Strict {
		r.tighten()
		r.gatherLoners(g)
		r.wrap(g)
	}
	return r.column
}

func (g *Graph) breakCycles() *ranking {
	count := len(g.Nodes)
	r := &ranking{left: make([][]int, count), right: make([][]int, count), column: make([]int, count)}
	targets := make([][]int, count)
	for _, e := range g.Edges {
		targets[e.From] = append(targets[e.From], e.To)
	}
	entered, done := make([]bool, count), make([]bool, count)
	var visit func(int)
	visit = func(n int) {
		if entered[n] {
			return
		}
		entered[n] = true
		for _, to := range targets[n] {
			if visit(to); done[to] {
				r.left[n], r.right[to] = append(r.left[n], to), append(r.right[to], n)
			}
		}
		done[n] = true
		r.order = append(r.order, n)
	}
	for n := range slices.Backward(targets) {
		visit(n)
	}
	return r
}

// tighten moves a node to the right where that shortens more edges than it stretches.
func (r *ranking) tighten() {
	for _, n := range slices.Backward(r.order) {
		if len(r.right[n]) > len(r.left[n]) {
			r.column[n] = math.MaxInt
			for _, right := range r.right[n] {
				r.column[n] = min(r.column[n], r.column[right]-1)
			}
		}
	}
}

// gatherLoners keeps nodes without edges from stretching their group to the first column.
func (r *ranking) gatherLoners(g *Graph) {
	alone := func(n int) bool { return len(r.left[n])+len(r.right[n]) == 0 }
	start := map[int]int{}
	note := func(group, column int) {
		if first, ok := start[group]; !ok || column < first {
			start[group] = column
		}
	}
	for n, node := range g.Nodes {
		if !alone(n) {
			note(node.Group, r.column[n])
		}
	}
	for group := len(g.Groups) - 1; group > 0; group-- {
		if column, ok := start[group]; ok {
			note(g.Groups[group].Parent, column)
		}
	}
	for group := range g.Groups {
		if _, ok := start[group]; !ok {
			start[group] = start[g.Groups[group].Parent]
		}
	}
	for n, node := range g.Nodes {
		if alone(n) {
			r.column[n] = start[node.Group]
		}
	}
}

// wrap deals a tall stack of nodes that nothing follows out over several columns.
func (r *ranking) wrap(g *Graph) {
	type place struct{ group, column int }
	stacks := map[place][]int{}
	for n, node := range g.Nodes {
		if len(r.right[n]) == 0 {
			at := place{node.Group, r.column[n]}
			stacks[at] = append(stacks[at], n)
		}
	}
	for _, stack := range stacks {
		// A node with its gaps is about five times as wide as it is high.
		columns := max(1, int(math.Sqrt(float64(len(stack))/5)))
		for i, n := range stack {
			r.column[n] += i % columns
		}
	}
}
