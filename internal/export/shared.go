package export

import (
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// A hoisted expression is a large one with several uses, which becomes a local of the innermost module around
// them all. OpenTofu evaluates a local whether or not it is used, so one that might fail needlessly is guarded.
type hoisted struct {
	owner   *module
	guarded bool
	// name is empty until it is written.
	name string
}

// demand is what is known of all uses of an expression.
type demand struct {
	// around is the innermost module that holds them.
	around *module
	// sureFrom is the least depth of a module in each of whose instances some use is evaluated.
	sureFrom int
}

const neverSure = math.MaxInt

func (d *demand) include(other demand) {
	if d.around == nil {
		*d = other
	}
	for !d.around.Addr.Contains(other.around.Addr) {
		d.around = d.around.parent
	}
	d.sureFrom = min(d.sureFrom, other.sureFrom)
}

// hoist chooses the expressions that become locals.
func (w *writer) hoist() {
	f, demands := newForest(&w.measure, func(expr.Expr) bool { return false }), map[*vertex]*demand{}
	use := func(v *vertex, d demand) {
		if demands[v] == nil {
			demands[v] = &demand{}
		}
		demands[v].include(d)
	}
	w.eachExpression(func(e expr.Expr, m *module, sure bool) {
		if v := f.plant(e); v != nil && sure {
			use(v, demand{m, m.sureFrom()})
		} else if v != nil {
			use(v, demand{m, neverSure})
		}
	})
	f.finish()
	// On its way into a module, a local with an ephemeral part would become ephemeral as a whole.
	ephemeral := ephemeralSearch(w.config)
	for _, v := range slices.Backward(f.ranked) {
		d := demands[v]
		if v.earnsName && len(w.measure.unbound.In(v.e)) == 0 && !ephemeral(v.e) {
			if above := v.dominator; above != nil && demands[above].sureFrom < d.sureFrom && f.needs(above, v) {
				d.sureFrom = demands[above].sureFrom
			}
			if d.sureFrom <= d.around.depth || w.measure.cannotFail(v.e) {
				w.hoisted[v.e] = &hoisted{owner: d.around}
			} else if v.dominator == nil && w.measure.earnsGuard(v) {
				w.hoisted[v.e] = &hoisted{owner: d.around, guarded: true}
			}
		}
		for _, child := range v.children {
			use(child, demand{d.around, neverSure})
		}
		for _, child := range needed(v.e) {
			if below := f.vertices[child]; below != nil {
				use(below, *d)
			}
		}
	}
}

// sureFrom is the depth of the outermost module of which each instance is sure to have an instance of m.
func (m *module) sureFrom() int {
	for m.parent != nil && !mayBeEmpty(m.Repetition) {
		m = m.parent
	}
	return m.depth
}

// eachExpression visits what may use a local. sure tells that it is evaluated in each instance of its module.
func (w *writer) eachExpression(visit func(e expr.Expr, m *module, sure bool)) {
	var body func(expr.Body, *module, bool)
	body = func(b expr.Body, m *module, sure bool) {
		for _, argument := range b.Arguments {
			visit(argument.Value, m, sure)
		}
		for _, block := range b.Blocks {
			if block.Dynamic != nil {
				visit(block.Dynamic.Over, m, sure)
			}
			body(block.Body, m, sure && block.Dynamic == nil)
		}
	}
	repetition := func(r program.Repetition, m *module) {
		if over, _ := r.Over(); over != nil {
			visit(over, m, true)
		}
	}
	for _, p := range w.config.Providers {
		body(p.Body, w.root, false)
	}
	for _, m := range w.config.Modules[1:] {
		repetition(m.Repetition, w.modules[m.Parent.Addr])
	}
	for _, r := range w.config.Resources {
		m := w.modules[r.Addr.Module]
		repetition(r.Repetition, m)
		body(r.Body, m, !r.Scoped && !mayBeEmpty(r.Repetition))
		for _, condition := range slices.Concat(r.Lifecycle.Preconditions, r.Lifecycle.Postconditions) {
			visit(condition.Holds, m, false)
			visit(condition.Message, m, false)
		}
	}
	for _, v := range w.config.Values {
		visit(v.Expr, w.modules[v.Addr.Module], true)
	}
	for _, output := range w.config.Outputs {
		visit(output.Value, w.root, true)
	}
}

// hoistedAs returns the local that stands for e here, or nil. A validation cannot use one, since that may wait for it.
func (s *scope) hoistedAs(e expr.Expr) *hoisted {
	if h := s.hoisted[e]; h != nil && !s.validating && h.owner.Addr.Contains(s.module.Addr) {
		return h
	}
	return nil
}

// useHoisted spells the local that stands for e, which it writes if this is the first use.
func (s *scope) useHoisted(e expr.Expr, h *hoisted) syntax.Expr {
	if h.name == "" {
		definition := s.scope(h.owner, s.address)
		definition.path, definition.sensitivityStated = slices.Clone(s.path), s.sensitivityStated
		value := definition.define(e, h.guarded)
		h.name = h.owner.locals.names.claim(s.wishFor(e))
		h.owner.locals.members = append(h.owner.locals.members, local{h.name, value})
	}
	if s.reading {
		s.waitFor(e)
	}
	return unguard(s.local(h.owner, h.name), h.guarded)
}

// wishFor names a value after the file that it is read from, or else after the first place that uses it.
func (s *scope) wishFor(e expr.Expr) string {
	for call, ok := e.(*expr.Call); ok && len(call.Args) > 0; call, ok = call.Args[0].(*expr.Call) {
		if path, literal := call.Args[0].(*expr.Literal); literal && call.Name == "file" && path.Value.Type() == cty.String {
			return leadingName(filepath.Base(path.Value.AsString()))
		}
	}
	place := s.address[strings.LastIndexByte(s.address, '.')+1:]
	if len(s.path) > 0 {
		place += "_" + s.path[len(s.path)-1]
	}
	return leadingName(place)
}

// waitFor keeps a data source waiting for the resources that a local hides from it.
func (s *scope) waitFor(hidden expr.Expr) {
	expr.Walk(hidden, func(e expr.Expr) bool {
		if ref, ok := e.(*expr.Ref); ok && ref.Resource.Mode == addrs.Managed {
			s.foreignResources = append(s.foreignResources, program.Dependency{Target: addrs.Target{Resource: ref.Resource.Unkeyed()}})
		}
		return true
	})
}

// define spells the value of a name. Guarded, it is a list that is empty if the value fails.
func (s *scope) define(e expr.Expr, guarded bool) syntax.Expr {
	value := s.spellOut(e)
	if guarded {
		return syntax.Call("try", []syntax.Expr{syntax.List(value), syntax.List()}, false)
	}
	return value
}

func unguard(name syntax.Expr, guarded bool) syntax.Expr {
	if guarded {
		return name.Index(syntax.Raw("0"))
	}
	return name
}
