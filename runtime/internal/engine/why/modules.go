package why

import (
	"cmp"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// modules are the instances of a repeated module. siblings is by the address that lacks only the last key.
type modules struct {
	byAddr   map[addrs.Module]*eval.Module
	siblings map[addrs.Module][]addrs.Module
}

func (r *round) modulesOf(m *program.Module) *modules {
	if r.modules[m] == nil {
		listed := &modules{map[addrs.Module]*eval.Module{}, map[addrs.Module][]addrs.Module{}}
		instances, _ := r.table.Modules(m)
		for _, instance := range instances {
			all := instance.Outer.Resolve(m.Addr)
			listed.byAddr[instance.Addr], listed.siblings[all] = instance, append(listed.siblings[all], instance.Addr)
		}
		r.modules[m] = listed
	}
	return r.modules[m]
}

// traceModule reads the outputs of all, which is a module's address without its own key.
func (r *round) traceModule(m *program.Module, all addrs.Module, selected *selector) finding {
	return r.once(question{at: place{in: all, call: m}, selected: selected}, func() (f finding) {
		instances, key := []addrs.Module{all}, addrs.NoKey
		if m.Repeats() {
			if m.Enabled == nil {
				key, selected = selected.element()
			}
			if instances[0] += addrs.Module(key.String()); key == addrs.NoKey {
				instances = r.modulesOf(m).siblings[all]
			}
			f = r.traceKey(m.Repetition, key, all.Parent())
		}
		name, rest := selected.element()
		for _, instance := range instances {
			for _, result := range m.Results {
				if f.source == nil && selected != present && (name == addrs.NoKey || name.Text == result.Addr.Name) {
					f = f.or(r.traceNamed(result, instance, rest))
				}
			}
		}
		if f.source == nil && m.Repeats() {
			f = f.or(r.traceTurnover(all, key))
		}
		return f
	})
}

// traceTurnover finds an instance of a module that comes or goes as a whole. Without a key, any will do.
func (r *round) traceTurnover(all addrs.Module, key addrs.Key) finding {
	if r.turnover == nil {
		r.findTurnover()
	}
	if s := r.turnover[all+addrs.Module(key.String())]; s != nil {
		return finding{source: r.mainLink(s)}
	}
	return finding{}
}

// findTurnover lists such instances, with their keys and without, each with the first object in it.
func (r *round) findTurnover() {
	const comes, goes, stays = 1, 2, 4
	fates := map[addrs.Module]int{}
	for _, s := range r.inOrder {
		fate := stays
		if s.Action == plan.Delete || s.Action == plan.Forget {
			fate = goes
		} else if s.Action == plan.Create && !s.gone() || s.isData() && s.lastRead == nil {
			fate = comes
		}
		for _, step := range s.Addr.Instance.Resource.Module.Steps() {
			fates[step.Instance] |= fate
		}
	}
	r.turnover = map[addrs.Module]*subject{}
	for _, s := range r.inOrder {
		for _, step := range s.Addr.Instance.Resource.Module.Steps() {
			if fate := fates[step.Instance]; fate == comes || fate == goes {
				r.turnover[step.Instance], r.turnover[step.All] = cmp.Or(r.turnover[step.Instance], s), cmp.Or(r.turnover[step.All], s)
			}
		}
	}
}
