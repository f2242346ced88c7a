package schedule

import (
	"cmp"
	"fmt"
	"slices"
)

// CycleError is a cycle of required edges.
type CycleError struct{ Nodes []ID }

func (e *CycleError) Error() string { return fmt.Sprintf("%d steps wait for each other", len(e.Nodes)) }

// sorter finds a topological order, and drops an edge whenever a cycle stalls it.
type sorter struct {
	*Graph
	out, in adjacency
	waiting []int32
	order   []ID
	// passed counts, for each node, the leading edges into it that no longer hold it back.
	passed []int32
}

func (g *Graph) sort(out adjacency) ([]ID, error) {
	s := sorter{Graph: g, out: out, waiting: g.waiting(), order: make([]ID, 0, len(g.kinds))}
	for id, count := range s.waiting {
		if count == 0 {
			s.order = append(s.order, ID(id))
		}
	}
	var stalled ID
	for next := 0; next < len(g.kinds); next++ {
		for next == len(s.order) {
			for s.waiting[stalled] == 0 {
				stalled++
			}
			if err := s.breakCycleBehind(stalled); err != nil {
				return nil, err
			}
		}
		for _, index := range out.of(s.order[next]) {
			if e := g.edges[index]; !e.dropped {
				s.release(e.after)
			}
		}
	}
	return s.order, nil
}

func (s *sorter) release(id ID) {
	if s.waiting[id]--; s.waiting[id] == 0 {
		s.order = append(s.order, id)
	}
}

func (s *sorter) breakCycleBehind(id ID) error {
	cycle := s.cycleBehind(id)
	weakest := slices.MinFunc(cycle, func(a, b *edge) int { return cmp.Compare(a.strength, b.strength) })
	if weakest.strength == Required {
		err := &CycleError{}
		for _, e := range cycle {
			err.Nodes = append(err.Nodes, e.after)
		}
		return err
	}
	weakest.dropped = true
	s.release(weakest.after)
	return nil
}

// cycleBehind walks backwards from a stalled node, which must lead into a cycle.
func (s *sorter) cycleBehind(id ID) []*edge {
	if s.passed == nil {
		s.in, s.passed = s.adjacency(func(e edge) ID { return e.after }), make([]int32, len(s.kinds))
	}
	var path []*edge
	for places := map[ID]int{}; ; id = path[len(path)-1].before {
		if place, seen := places[id]; seen {
			return path[place:]
		}
		places[id] = len(path)
		path = append(path, s.holdingBack(id))
	}
}

func (s *sorter) holdingBack(id ID) *edge {
	for ; ; s.passed[id]++ {
		if e := &s.edges[s.in.of(id)[s.passed[id]]]; !e.dropped && s.waiting[e.before] > 0 {
			return e
		}
	}
}
