package moves

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Changes returns the edits that carry out the moves. Stored dependencies follow
// what they name, so that deletes keep their order.
func Changes(s *state.State, moves []Move) []state.Change {
	if len(moves) == 0 {
		return nil
	}
	destinations := make(map[addrs.Instance]addrs.Instance, len(moves))
	for _, move := range moves {
		destinations[move.From] = move.To
	}
	names := newNames(s, destinations)
	var removals, puts []state.Change
	for addr, object := range s.Objects {
		to, moved := destinations[addr.Instance]
		if moved {
			removals, addr.Instance = append(removals, state.Remove(addr)), to
		}
		if dependencies := names.rename(object.Dependencies); dependencies != object.Dependencies {
			renamed := *object
			renamed.Dependencies = dependencies
			puts = append(puts, state.Put(addr, &renamed))
		} else if moved {
			puts = append(puts, state.Put(addr, object))
		}
	}
	return append(removals, puts...)
}

// renames gives, for each resource that lost an instance, the resources that hold its instances now.
type renames struct {
	now  map[state.Dependency][]state.Dependency
	done map[*state.Dependencies]*state.Dependencies
}

func newNames(s *state.State, destinations map[addrs.Instance]addrs.Instance) renames {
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
	r := renames{map[state.Dependency][]state.Dependency{}, map[*state.Dependencies]*state.Dependencies{}}
	for old, holder := range holders {
		for resource := range holder {
			r.now[state.On(old)] = append(r.now[state.On(old)], state.On(resource))
		}
	}
	return r
}

func (r renames) rename(set *state.Dependencies) *state.Dependencies {
	if renamed, ok := r.done[set]; ok {
		return renamed
	}
	r.done[set] = set
	if slices.ContainsFunc(set.Closure(), func(d state.Dependency) bool { return r.now[d] != nil }) {
		var members []state.Dependency
		for _, dependency := range set.Closure() {
			if now := r.now[dependency]; now != nil {
				members = append(members, now...)
			} else {
				members = append(members, dependency)
			}
		}
		r.done[set] = state.NewDependencies(members)
	}
	return r.done[set]
}
