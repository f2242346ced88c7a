// Package schedule runs a graph of work: each node as soon as its own
// dependencies end, and the longest remaining path first when slots are scarce.
// It uses a goroutine for each running task, not for each node.
package schedule

import "sync/atomic"

// ID names a node. IDs count from 0, in the order of Add.
type ID int32

// None is no node.
const None ID = -1

// Kind tells what running a node takes.
type Kind uint8

// The kinds of node.
const (
	// Join runs nothing. It spares an edge for each pair of two groups.
	Join Kind = iota
	// Turn is a Join that passes no failure on: what follows it only waits for its turn.
	Turn
	// Background runs without a slot, because it mostly waits.
	Background
	// Chore takes a slot for a moment.
	Chore
	// Step takes a slot, and counts in the length of a path.
	Step
)

// Strength decides which edge of a cycle gives way: the weakest.
type Strength uint8

// Required is the strength of an edge that never gives way.
const Required Strength = 255

type edge struct {
	before, after ID
	strength      Strength
	dropped       bool
}

// Graph is work and its order. The zero value is empty.
type Graph struct {
	kinds    []Kind
	edges    []edge
	assigned map[ID]*Lane
	busy     atomic.Bool
}

// Busy reports whether a run of the graph has every slot at work, and could fill one more that was lent.
func (g *Graph) Busy() bool { return g.busy.Load() }

// Add makes a node.
func (g *Graph) Add(kind Kind) ID {
	g.kinds = append(g.kinds, kind)
	return ID(len(g.kinds) - 1)
}

// Order makes one node end before another starts.
func (g *Graph) Order(before, after ID) { g.Prefer(before, after, Required) }

// Prefer is Order, unless the edge is the weakest of a cycle.
func (g *Graph) Prefer(before, after ID, strength Strength) {
	g.edges = append(g.edges, edge{before: before, after: after, strength: strength})
}

// adjacency lists, for each node, the indexes of the edges at one of its ends.
type adjacency struct{ starts, edges []int32 }

func (a adjacency) of(id ID) []int32 { return a.edges[a.starts[id]:a.starts[id+1]] }

func (g *Graph) adjacency(end func(edge) ID) adjacency {
	a := adjacency{make([]int32, len(g.kinds)+1), make([]int32, len(g.edges))}
	for _, e := range g.edges {
		a.starts[end(e)]++
	}
	for i := range g.kinds {
		a.starts[i+1] += a.starts[i]
	}
	for i := len(g.edges) - 1; i >= 0; i-- {
		id := end(g.edges[i])
		a.starts[id]--
		a.edges[a.starts[id]] = int32(i)
	}
	return a
}

// waiting counts, for each node, the edges that lead to it.
func (g *Graph) waiting() []int32 {
	counts := make([]int32, len(g.kinds))
	for _, e := range g.edges {
		if !e.dropped {
			counts[e.after]++
		}
	}
	return counts
}

// pathLengths gives each node the number of steps on the longest path that starts at it.
func (g *Graph) pathLengths(order []ID, out adjacency) []int32 {
	lengths := make([]int32, len(order))
	for i := len(order) - 1; i >= 0; i-- {
		id := order[i]
		for _, index := range out.of(id) {
			if e := g.edges[index]; !e.dropped {
				lengths[id] = max(lengths[id], lengths[e.after])
			}
		}
		if g.kinds[id] == Step {
			lengths[id]++
		}
	}
	return lengths
}
