package why

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// mostNames is how many names a link keeps.
const mostNames = 3

// finding is the change that an expression passes on, with the named values on the way.
// Without a source, the names are of what it reads, where an edit may have been made.
type finding struct {
	source *plan.Link
	names  []string
	more   bool
}

func (f finding) or(other finding) finding {
	switch {
	case f.source != nil:
		return f
	case other.source != nil || len(f.names) == 0:
		return other
	}
	f.more = f.more || other.more
	return f.with(other.names...)
}

func (f finding) with(names ...string) finding {
	for _, name := range names {
		switch {
		case slices.Contains(f.names, name):
		case len(f.names) == mostNames:
			f.more = true
		default:
			f.names = append(slices.Clip(f.names), name)
		}
	}
	return f
}

// part is what is read of an expression.
type part struct {
	e        expr.Expr
	selected *selector
}

func (r *round) traceAll(parts []part, at place) (f finding) {
	for _, p := range parts {
		if f = f.or(r.trace(p.e, p.selected, at)); f.source != nil {
			break
		}
	}
	return f
}

func (r *round) traceEach(es []expr.Expr, selected *selector, at place) (f finding) {
	for _, e := range es {
		if f = f.or(r.trace(e, selected, at)); f.source != nil {
			break
		}
	}
	return f
}

// traceKey finds what makes a resource or a module have an instance, or lack it.
func (r *round) traceKey(repetition program.Repetition, key addrs.Key, in addrs.Module) finding {
	if over, _ := repetition.Over(); repetition.ForEach == nil {
		return r.trace(over, nil, place{in: in})
	}
	return r.trace(repetition.ForEach, r.at(key, present), place{in: in})
}

// descend is trace without its memory.
func (r *round) descend(e expr.Expr, selected *selector, at place) finding {
	switch e := e.(type) {
	case *expr.Var:
		return finding{names: []string{"var." + e.Name}}
	case *expr.Ref:
		return r.traceResource(e.Resource.In(r.resolve(at, e.Resource.Module)), selected)
	case *expr.Named:
		return r.traceNamed(r.config.ByValue[e.Value], r.resolve(at, e.Value.Module)+addrs.Module(e.Key.String()), selected)
	case *expr.ModuleRef:
		return r.traceModule(r.config.ByCall[e.Module], r.resolve(at, e.Module), selected)
	case *expr.Symbol:
		return r.traceSymbol(e, selected, at)
	case *expr.Attr:
		return r.trace(e.X, r.at(addrs.StringKey(e.Name), selected), at)
	case *expr.Index:
		return r.traceIndex(e.X, e.Key, selected, at)
	case *expr.Splat:
		key, rest := selected.element()
		for _, name := range slices.Backward(e.Names) {
			rest = r.at(addrs.StringKey(name), rest)
		}
		return r.trace(e.X, r.at(key, rest), at)
	case *expr.Conditional:
		branches := []expr.Expr{e.Then, e.Else}
		if holds := r.evaluate(e.If, at); holds.RawEquals(cty.True) {
			branches = branches[:1]
		} else if holds.RawEquals(cty.False) {
			branches = branches[1:]
		}
		return r.traceEach(branches, selected, at).or(r.trace(e.If, nil, at))
	case *expr.Tuple:
		key, rest := selected.element()
		if key.Kind == addrs.IntKeyKind && key.Index >= 0 && key.Index < len(e.Items) {
			return r.traceMember(e.Items[key.Index:key.Index+1], rest, at)
		}
		return r.traceMember(e.Items, rest, at)
	case *expr.Object:
		key, rest := selected.element()
		return r.traceMember(r.members(e, key), rest, at)
	case *expr.For:
		return r.traceLoop(e, selected, at)
	case *expr.Each:
		return r.traceLoop(&expr.For{Loop: e.Loop, Result: e.Result}, selected, at)
	case *expr.Call:
		return r.traceCall(e, selected, at)
	}
	return r.traceChildren(e, at)
}

func (r *round) traceChildren(e expr.Expr, at place) finding {
	var children []expr.Expr
	expr.Children(e, func(child expr.Expr) { children = append(children, child) })
	return r.traceEach(children, nil, at)
}

// traceMember is for the members that a constructor spells out, which are there whatever their values.
func (r *round) traceMember(members []expr.Expr, selected *selector, at place) finding {
	if selected == present {
		return finding{}
	}
	return r.traceEach(members, selected, at)
}

func (r *round) traceIndex(collection, key expr.Expr, selected *selector, at place) finding {
	known := r.keyOf(key, at)
	return r.trace(collection, r.at(known, selected), at).or(r.trace(key, nil, at))
}

func (r *round) traceLoop(e *expr.For, selected *selector, at place) finding {
	key, rest := selected.element()
	keys, turn := r.at(addrs.NoKey, present), at
	// Only such a loop keeps each element at its key.
	if key != addrs.NoKey && !e.Group && (e.ResultKey == expr.Expr(e.Key) || e.ResultKey == nil && e.If == nil && key.Kind == addrs.IntKeyKind) {
		turn.element, turn.elementKey = e.Value, key
		if e.ResultKey != nil {
			keys = r.at(key, present)
		}
	}
	return r.traceMember([]expr.Expr{e.Result}, rest, turn).or(r.traceAll([]part{{e.Over, keys}, {e.ResultKey, nil}, {e.If, nil}}, turn))
}

// traceCall knows the functions that pass parts of their arguments on as they are. Any other reads all of them.
func (r *round) traceCall(e *expr.Call, selected *selector, at place) finding {
	_, ofElements := selected.element()
	switch name := e.Name; {
	case e.Spread || e.Provider != nil:
	case slices.Contains([]string{"merge", "try", "coalesce", "tomap", "tolist", "sensitive", "nonsensitive"}, name):
		return r.traceEach(e.Args, selected, at)
	case name == "concat" || name == "values":
		return r.traceEach(e.Args, r.at(addrs.NoKey, ofElements), at)
	case name == "length" || name == "keys":
		return r.traceEach(e.Args, shape, at)
	case name == "one":
		return r.traceEach(e.Args, r.at(addrs.NoKey, selected), at)
	case (name == "lookup" || name == "element") && len(e.Args) >= 2:
		f := r.traceIndex(e.Args[0], e.Args[1], selected, at).or(r.traceEach(e.Args[2:], selected, at))
		if f.source == nil && name == "element" {
			// Its index wraps around.
			f = r.trace(e.Args[0], r.at(addrs.NoKey, selected), at).or(f)
		}
		return f
	case funcs.Named(name).Impure || strings.HasPrefix(name, "file") || name == "templatefile" || name == "plantimestamp":
		return finding{names: []string{name + "()"}}.or(r.traceChildren(e, at))
	}
	return r.traceChildren(e, at)
}
