// Package moves works out where stored instances go when addresses change.
package moves

import (
	"cmp"
	"iter"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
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
		steps, depth := i.Resource.Module.Steps(), len(from.Resource.Module.Steps())
		moved := steps[depth-1]
		destination := to.Resource.Module
		if !keyed(from) && moved.KeyKind() != addrs.NoKeyKind {
			if keyed(to) {
				return i, false
			}
			destination += addrs.Module(moved.Key().String())
		}
		i.Resource.Module = destination.Join(i.Resource.Module.Below(moved.Instance))
		return i, true
	case from.Key == addrs.NoKey && to.Key == addrs.NoKey:
		return to.Resource.Instance(i.Key), true
	default:
		return addrs.Instance(to), from.Key == i.Key
	}
}

// keyed reports whether a target names one instance of a resource or a module.
func keyed(t addrs.Target) bool {
	if !t.IsModule() {
		return t.Key != addrs.NoKey
	}
	steps := t.Resource.Module.Steps()
	return steps[len(steps)-1].KeyKind() != addrs.NoKeyKind
}

// journey is a move and the statements that led to it.
type journey struct {
	Move
	taken []*program.Move
}

// Resolve returns the moves that a program asks for, or implies by adding or dropping
// Count. An instance whose destination is taken stays, with a warning. So does, without one, an instance
// that would go to another type which is not declared, since nothing could convert it.
func Resolve(c *program.Config, stored iter.Seq[addrs.Instance]) ([]Move, diag.List) {
	statements := index(c.Moves)
	var journeys []journey
	seen := map[addrs.Instance]bool{}
	for instance := range stored {
		if j := statements.follow(c, instance); j.To != j.From && !seen[j.From] {
			seen[j.From], journeys = true, append(journeys, j)
		}
	}
	if len(journeys) == 0 {
		return nil, nil
	}
	// Along a chain, the instance that is furthest already has the best claim.
	slices.SortFunc(journeys, func(a, b journey) int { return cmp.Or(cmp.Compare(len(a.taken), len(b.taken)), a.From.Compare(b.From)) })
	occupied := map[addrs.Instance]bool{}
	for instance := range stored {
		occupied[instance] = true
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
	return slices.DeleteFunc(moves, func(m Move) bool {
		return m.From.Resource.Type != m.To.Resource.Type && c.ByAddr[m.To.Declaration()] == nil
	}), warnings
}

// CheckVacated refuses each statement that would move one of the declared instances. Every plan would take that instance's object away.
func CheckVacated(c *program.Config, declared iter.Seq[addrs.Instance]) (problems diag.List) {
	if len(c.Moves) == 0 {
		return nil
	}
	statements, refused := index(c.Moves), map[*program.Move]bool{}
	for instance := range declared {
		if j := (journey{Move: Move{instance, instance}}); statements.advance(&j) && !refused[j.taken[0]] {
			refused[j.taken[0]] = true
			problems = append(problems, diag.Errorf(j.taken[0].Pos, "%s is moved, but still declared", instance).
				Mend("Remove the move, or that instance."))
		}
	}
	return problems
}

// Forgotten returns the test for the resources that a program has asked to leave in place.
func Forgotten(c *program.Config) func(addrs.Declaration) bool {
	targets := make([]addrs.Target, len(c.Forgets))
	for i, forget := range c.Forgets {
		targets[i] = forget.Target
	}
	return addrs.Touching(targets)
}
