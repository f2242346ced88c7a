package why

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

func (r *round) traceResource(addr addrs.Resource, selected *selector) finding {
	return r.once(question{resource: addr, selected: selected}, func() finding {
		subjects := r.byResource[addr]
		if r.config.ByAddr[addr.Declaration()].KeyKind() != addrs.NoKeyKind {
			var key addrs.Key
			key, selected = selected.element()
			if s := r.subjects[addr.Instance(key)]; s != nil && key != addrs.NoKey {
				subjects = []*subject{s}
			} else if key != addrs.NoKey {
				subjects = nil
			}
		}
		for _, s := range subjects {
			if attribute, altered := s.alters(selected); altered {
				if source := r.linkFor(s, attribute); source != nil {
					return finding{source: source}
				}
			}
		}
		// An earlier run may have changed it, and not got to its readers.
		return finding{names: []string{addr.String()}}
	})
}

func (r *round) traceNamed(v *program.Value, in addrs.Module, selected *selector) finding {
	return r.once(question{value: v, at: place{in: in}, selected: selected}, func() finding {
		at := place{in: in}
		if v.Addr.Kind == addrs.Input {
			if at.in = in.Parent(); v.Module.Repeats() {
				at.call, at.key = v.Module, keyAt(in, v.Module.Addr)
			}
		}
		f, name := r.trace(v.Expr, selected, at), v.Addr.In(in)
		if f.source != nil {
			return finding{source: f.source, names: []string{name}, more: f.more}.with(f.names...)
		}
		return f.with(name + " at " + r.spell(v.Pos))
	})
}

// traceSymbol follows an element to its collection. A key stays as it is for as long as its instance does.
func (r *round) traceSymbol(symbol *expr.Symbol, selected *selector, at place) finding {
	switch {
	case symbol.Role == expr.LoopValue:
		key := addrs.NoKey
		if r.reach = wholePlace; symbol == at.element {
			key = at.elementKey
		}
		return r.trace(symbol.Of, r.at(key, selected), at)
	case symbol.Role != expr.EachValue:
		return finding{}
	case symbol.Module != addrs.Root:
		in := r.resolve(at, symbol.Module)
		return r.traceElement(r.config.ByCall[symbol.Module].ForEach, keyAt(in, symbol.Module), selected, in.Parent())
	}
	switch r.reach = wholePlace; {
	case at.call != nil:
		return r.traceElement(at.call.ForEach, at.key, selected, at.in)
	case at.resource != nil:
		return r.traceElement(at.resource.ForEach, at.key, selected, at.in)
	default:
		return finding{}
	}
}

func (r *round) traceElement(collection expr.Expr, key addrs.Key, selected *selector, in addrs.Module) finding {
	// The element of a set is its key.
	if call, ok := collection.(*expr.Call); ok && call.Name == "toset" {
		return finding{}
	}
	return r.trace(collection, r.at(key, selected), place{in: in})
}

// keyAt returns the key that one of the modules on the way to an instance has.
func keyAt(instance addrs.Module, call addrs.Call) addrs.Key {
	for _, step := range instance.Steps() {
		if step.Instance.Call() == call {
			return step.Key()
		}
	}
	return addrs.NoKey
}
