// Package moves works out where stored instances go when addresses change.
package moves

import (
	"cmp"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/engine/values"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Move takes an instance, with its deposed objects, to another address.
type Move struct{ From, To addrs.Instance }

// Destination returns where a statement takes an instance, if it covers it.
// When either end has a key, both ends name one instance.
func Destination(statement program.Move, i addrs.Instance) (addrs.Instance, bool) {
	from, to := statement.From, statement.To
	switch {
	case !from.Contains(i):
		return i, false
	case from.IsModule():
		rest := strings.TrimPrefix(string(i.Resource.Module), string(from.Resource.Module))
		if strings.HasPrefix(rest, "[") && (keyed(from) || keyed(to)) {
			return i, false
		}
		i.Resource.Module = to.Resource.Module + addrs.Module(rest)
		return i, true
	case from.Key == addrs.NoKey && to.Key == addrs.NoKey:
		return to.Resource.Instance(i.Key), true
	default:
		return addrs.Instance(to), from.Key == i.Key
	}
}

func keyed(module addrs.Target) bool { return strings.HasSuffix(string(module.Resource.Module), "]") }

// journey is a move and the statements that led to it.
type journey struct {
	Move
	taken []*program.Move
}

// Resolve returns the moves that a program asks for, or implies by adding or dropping
// Count. An instance whose destination is taken stays, with a warning.
func Resolve(c *program.Config, s *state.State) ([]Move, diag.List) {
	statements := index(c.Moves)
	var journeys []journey
	seen := map[addrs.Instance]bool{}
	for addr := range s.Objects {
		if j := statements.follow(c, addr.Instance); j.To != j.From && !seen[j.From] {
			seen[j.From], journeys = true, append(journeys, j)
		}
	}
	if len(journeys) == 0 {
		return nil, nil
	}
	// Along a chain, the instance that is furthest already has the best claim.
	slices.SortFunc(journeys, func(a, b journey) int { return cmp.Or(cmp.Compare(len(a.taken), len(b.taken)), a.From.Compare(b.From)) })
	occupied := map[addrs.Instance]bool{}
	for addr := range s.Objects {
		occupied[addr.Instance] = true
	}
	var moves []Move
	var warnings diag.List
	for _, j := range journeys {
		if !occupied[j.To] {
			occupied[j.To], occupied[j.From], moves = true, false, append(moves, j.Move)
		} else if len(j.taken) > 0 {
			warnings = append(warnings, diag.Warnf(j.taken[0].Pos, "it cannot move to %s, where the state has another object", j.To).
				On(j.From.String(), "").Mend("It stays, and is deleted unless the program declares it. To keep it, use state mv or state rm first."))
		}
	}
	return moves, warnings
}

type statements struct {
	from      map[addrs.Target][]*program.Move
	mentioned map[addrs.Resource]bool
}

func index(declared []program.Move) statements {
	s := statements{map[addrs.Target][]*program.Move{}, map[addrs.Resource]bool{}}
	for i, move := range declared {
		s.from[move.From] = append(s.from[move.From], &declared[i])
		if move.From.Key != addrs.NoKey || move.To.Key != addrs.NoKey {
			s.mentioned[move.From.Resource], s.mentioned[move.To.Resource] = true, true
		}
	}
	return s
}

func (s statements) follow(c *program.Config, from addrs.Instance) journey {
	j := journey{Move: Move{from, from}}
	for len(s.from) > 0 && s.advance(&j) {
	}
	if r := c.ByAddr[j.To.Declaration()]; r != nil && r.Addr.Mode == addrs.Managed && !s.mentioned[j.To.Resource] {
		switch kind := values.KeyKind(r); {
		case kind == addrs.IntKeyKind && j.To.Key == addrs.NoKey:
			j.To.Key = addrs.IntKey(0)
		case kind == addrs.NoKeyKind && j.To.Key == addrs.IntKey(0):
			j.To.Key = addrs.NoKey
		}
	}
	return j
}

// advance takes the most specific statement that has not been taken yet.
func (s statements) advance(j *journey) bool {
	candidates := []addrs.Target{addrs.Target(j.To), {Resource: j.To.Resource}}
	for module := j.To.Resource.Module; module != addrs.Root; module = module[:max(0, strings.LastIndexAny(string(module), ".["))] {
		candidates = append(candidates, addrs.ModuleTarget(module))
	}
	for _, candidate := range candidates {
		for _, statement := range s.from[candidate] {
			if to, ok := Destination(*statement, j.To); ok && !slices.Contains(j.taken, statement) {
				j.To, j.taken = to, append(j.taken, statement)
				return true
			}
		}
	}
	return false
}
