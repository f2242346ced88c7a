package moves

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
)

// statements finds the moves that may concern an instance.
type statements struct {
	from map[source][]*program.Move
	// rekeyed holds the resources whose keys a statement changes. No move is implied for them.
	rekeyed map[addrs.Declaration]bool
	// named holds the module instances at either end of a statement with a key. No move is implied from or to them.
	named map[moduleKey]bool
}

type moduleKey struct {
	call addrs.Call
	key  addrs.Key
}

// source is the From of a move, and the module that it starts in.
type source struct {
	module addrs.Call
	from   addrs.Target
}

func index(declared []program.Move) statements {
	s := statements{map[source][]*program.Move{}, map[addrs.Declaration]bool{}, map[moduleKey]bool{}}
	for i, move := range declared {
		key := source{move.Module, move.From}
		s.from[key] = append(s.from[key], &declared[i])
		if absolute := move.Absolute(); keyed(move.From) || keyed(move.To) {
			s.note(absolute.From)
			s.note(absolute.To)
		}
	}
	return s
}

func (s statements) note(end addrs.Target) {
	if steps := end.Resource.Module.Steps(); end.IsModule() {
		s.named[moduleKey{end.Resource.Module.Call(), steps[len(steps)-1].Key()}] = true
	} else {
		s.rekeyed[end.Resource.Declaration()] = true
	}
}

func (s statements) follow(c *program.Config, from addrs.Instance) journey {
	j := journey{Move: Move{from, from}}
	for len(s.from) > 0 && s.advance(&j) {
	}
	r := c.ByAddr[j.To.Declaration()]
	if r != nil && r.Fits(j.To) {
		return j
	}
	if r != nil && r.Addr.Mode == addrs.Managed && !s.rekeyed[r.Addr] {
		j.To.Key = implied(j.To.Key, r.Repetition)
	}
	var module addrs.Module
	for _, step := range j.To.Resource.Module.Steps() {
		key := step.Key()
		if m := c.ByCall[step.All.Call()]; m != nil {
			if to := implied(key, m.Repetition); !s.named[moduleKey{m.Addr, key}] && !s.named[moduleKey{m.Addr, to}] {
				key = to
			}
		}
		module = module.Child(step.Name, key)
	}
	j.To.Resource.Module = module
	return j
}

// implied keeps the only instance when Count is added, and the first when it is dropped.
func implied(key addrs.Key, r program.Repetition) addrs.Key {
	switch kind := r.KeyKind(); {
	case kind == addrs.IntKeyKind && key == addrs.NoKey:
		return addrs.IntKey(0)
	case kind == addrs.NoKeyKind && key == addrs.IntKey(0):
		return addrs.NoKey
	default:
		return key
	}
}

// advance takes the most specific statement that has not been taken yet, from the innermost module that has one.
func (s statements) advance(j *journey) bool {
	for _, step := range slices.Backward(j.To.Resource.Module.Steps()) {
		if s.advanceIn(step.Instance, j) {
			return true
		}
	}
	return s.advanceIn(addrs.Root, j)
}

func (s statements) advanceIn(module addrs.Module, j *journey) bool {
	relative, call := j.To, module.Call()
	relative.Resource.Module = relative.Resource.Module.Below(module)
	candidates := []addrs.Target{addrs.Target(relative), {Resource: relative.Resource}}
	for _, step := range slices.Backward(relative.Resource.Module.Steps()) {
		candidates = append(candidates, addrs.ModuleTarget(step.Instance), addrs.ModuleTarget(step.All))
	}
	for _, candidate := range candidates {
		for _, statement := range s.from[source{call, candidate}] {
			if to, ok := Destination(*statement, relative); ok && !slices.Contains(j.taken, statement) {
				to.Resource.Module = module.Join(to.Resource.Module)
				j.To, j.taken = to, append(j.taken, statement)
				return true
			}
		}
	}
	return false
}
