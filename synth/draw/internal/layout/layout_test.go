package layout

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func randomGraph(seed uint64) (g *Graph, cyclic bool) {
	random := rand.New(rand.NewPCG(seed, 0))
	g, cyclic = &Graph{Groups: []Group{{}}, Strict: seed%5 == 0}, seed%3 == 0
	for n := range 1 + random.IntN(60) {
		group := random.IntN(len(g.Groups))
		for random.IntN(6) == 0 {
			g.Groups = append(g.Groups, Group{Parent: group, Box: Box{Width: 300 * random.Float64()}})
			group = len(g.Groups) - 1
		}
		g.Nodes = append(g.Nodes, Node{Group: group, Box: Box{Width: 50 + 100*random.Float64(), Height: 20 + 80*random.Float64()}})
		for range min(n, random.IntN(1+int(seed%4))) {
			edge := Edge{From: n, To: random.IntN(n), Style: random.IntN(2)}
			if cyclic && random.IntN(4) == 0 {
				edge.From, edge.To = random.IntN(n+1), n
			}
			g.Edges = append(g.Edges, edge)
		}
	}
	return g, cyclic
}

const rounding = 1e-6

func overlap(a, b Box) bool {
	return a.X < b.Right() && b.X < a.Right() && a.Y < b.Y+b.Height && b.Y < a.Y+a.Height
}

func holds(outer, inner Box) bool {
	return outer.X <= inner.X+rounding && inner.Right() <= outer.Right()+rounding &&
		outer.Y <= inner.Y+rounding && inner.Y+inner.Height <= outer.Y+outer.Height+rounding
}

func TestBoxesNestAndNeverOverlap(t *testing.T) {
	for seed := range uint64(150) {
		g, _ := randomGraph(seed)
		g.Arrange()
		contents := make([][]Box, len(g.Groups))
		for _, node := range g.Nodes {
			contents[node.Group] = append(contents[node.Group], node.Box)
		}
		for _, group := range g.Groups[1:] {
			contents[group.Parent] = append(contents[group.Parent], group.Box)
		}
		for group, boxes := range contents {
			for i, box := range boxes {
				require.True(t, holds(g.Groups[group].Box, box), "seed %d: a box sticks out of its group", seed)
				for _, other := range boxes[:i] {
					require.False(t, overlap(box, other), "seed %d: boxes overlap", seed)
				}
			}
		}
	}
}

func TestEdgesPointLeftAndPassNoNode(t *testing.T) {
	for seed := range uint64(150) {
		g, cyclic := randomGraph(seed)
		g.Arrange()
		for _, edge := range g.Edges {
			left, right := g.Nodes[edge.To].Box, g.Nodes[edge.From].Box
			if left.X >= right.X {
				require.True(t, cyclic, "seed %d: an edge points right", seed)
				left, right = right, left
			}
			for i, next := range append(edge.Lanes, right) {
				bend := Box{X: left.Right() + rounding, Width: next.X - left.Right() - 2*rounding, Height: g.Groups[0].Height}
				for _, node := range g.Nodes {
					if edge.From != edge.To && overlap(node.Box, bend) || next != right && overlap(node.Box, next) {
						t.Fatalf("seed %d: an edge passes a node", seed)
					}
				}
				require.True(t, edge.Risers[i] == 0 || left.Right() < edge.Risers[i] && edge.Risers[i] < next.X)
				left = next
			}
		}
	}
}

func TestATreeHasNoCrossings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	g := &Graph{Groups: []Group{{}}, Strict: true}
	for n := range 80 {
		if g.Nodes = append(g.Nodes, Node{Box: Box{Width: 100, Height: 40}}); n > 0 {
			g.Edges = append(g.Edges, Edge{From: n, To: random.IntN(n)})
		}
	}
	g.Arrange()
	for _, a := range g.Edges {
		for _, b := range g.Edges {
			if g.Nodes[a.To].X == g.Nodes[b.To].X && g.Nodes[a.To].Y < g.Nodes[b.To].Y {
				require.Less(t, g.Nodes[a.From].Y, g.Nodes[b.From].Y)
			}
		}
	}
}

func TestAWideGraphIsNotOneTallColumn(t *testing.T) {
	g := &Graph{Groups: []Group{{}}}
	for range 200 {
		g.Nodes = append(g.Nodes, Node{Box: Box{Width: 150, Height: 40}})
	}
	g.Arrange()
	assert.Less(t, g.Groups[0].Height, 2*g.Groups[0].Width)
}

func TestLanesStayInProportion(t *testing.T) {
	g := &Graph{Groups: []Group{{}}, Nodes: make([]Node, 500)}
	for n := 1; n < len(g.Nodes); n++ {
		g.Edges = append(g.Edges, Edge{From: n, To: n - 1}, Edge{From: len(g.Nodes) - 1, To: n - 1})
	}
	g.Arrange()
	lanes := 0
	for _, edge := range g.Edges {
		lanes += len(edge.Lanes)
	}
	assert.LessOrEqual(t, lanes, lanesPerElement*(len(g.Nodes)+len(g.Edges)))
}
