package state

import (
	"iter"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program/moves"
)

// Instances yields the instance of each object, in no order.
func (s *State) Instances() iter.Seq[addrs.Instance] {
	return func(yield func(addrs.Instance) bool) {
		for addr := range s.Objects {
			if !yield(addr.Instance) {
				return
			}
		}
	}
}

// Moving returns the edits that carry out the moves. Stored dependencies follow
// what they name, so that deletes keep their order.
func (s *State) Moving(resolved []moves.Move) []Change {
	if len(resolved) == 0 {
		return nil
	}
	destinations := make(map[addrs.Instance]addrs.Instance, len(resolved))
	for _, move := range resolved {
		destinations[move.From] = move.To
	}
	names := newNames(s, destinations)
	var removals, puts []Change
	for addr, object := range s.Objects {
		to, moved := destinations[addr.Instance]
		if moved {
			removals, addr.Instance = append(removals, Remove(addr)), to
		}
		if dependencies := names.rename(object.Dependencies); dependencies != object.Dependencies {
			renamed := *object
			renamed.Dependencies = dependencies
			puts = append(puts, Put(addr, &renamed))
		} else if moved {
			puts = append(puts, Put(addr, object))
		}
	}
	return append(removals, puts...)
}

// renames gives, for each resource that lost an instance, the resources that hold its instances now.
type renames struct {
	now  map[Dependency][]Dependency
	done map[*Dependencies]*Dependencies
}

func newNames(s *State, destinations map[addrs.Instance]addrs.Instance) renames {
	holders := map[addrs.Declaration]map[addrs.Declaration]bool{}
	for from, to := range destinations {
		if from.Resource != to.Resource {
			holders[from.Declaration()] = map[addrs.Declaration]bool{}
		}
	}
	for addr := range s.Objects {
		if holder := holders[addr.Instance.Declaration()]; holder != nil {
			to, moved := destinations[addr.Instance]
			if !moved {
				to = addr.Instance
			}
			holder[to.Declaration()] = true
		}
	}
	r := renames{map[Dependency][]Dependency{}, map[*Dependencies]*Dependencies{}}
	for old, holder := range holders {
		for resource := range holder {
			r.now[On(old)] = append(r.now[On(old)], On(resource))
		}
	}
	return r
}

func (r renames) rename(set *Dependencies) *Dependencies {
	if renamed, ok := r.done[set]; ok {
		return renamed
	}
	r.done[set] = set
	if slices.ContainsFunc(set.Closure(), func(d Dependency) bool { return r.now[d] != nil }) {
		var members []Dependency
		for _, dependency := range set.Closure() {
			if now := r.now[dependency]; now != nil {
				members = append(members, now...)
			} else {
				members = append(members, dependency)
			}
		}
		r.done[set] = NewDependencies(members)
	}
	return r.done[set]
}
