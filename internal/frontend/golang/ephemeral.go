package golang

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/flow"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// Applying is terraform.applying.
func (s *Scope) Applying() expr.Expr {
	s.program.config.ReadsPhase = true
	return &expr.Applying{Pos: govalue.Caller()}
}

// trail is the last step on an ephemeral value's way. Nil means that there is no such value.
type trail struct {
	name string
	pos  diag.Pos
	from *trail
}

func (r *trail) steps() (steps []string) {
	for ; r != nil; r = r.from {
		steps = append(steps, fmt.Sprintf("%s (%s)", r.name, r.pos))
	}
	slices.Reverse(steps)
	return steps
}

// tracer finds, without a provider, the ephemeral values in expressions of Go and of HCL.
type tracer struct {
	program *Program
	results map[addrs.Call][]*program.Value
	// over holds the collection of each loop's element.
	over   map[*expr.Symbol]expr.Expr
	named  map[question]*trail
	traced expr.Memo[reading, *trail]
}

// reading is a question, and the module that asks it.
type reading struct {
	question
	reader addrs.Call
}

func newTracer(p *Program) *tracer {
	t := &tracer{program: p, results: map[addrs.Call][]*program.Value{}, over: map[*expr.Symbol]expr.Expr{}, named: map[question]*trail{}}
	for _, v := range p.config.Values {
		if v.Addr.Kind == addrs.Result {
			t.results[v.Addr.Module] = append(t.results[v.Addr.Module], v)
		}
	}
	return t
}

// find follows a part of e, which may be nil, back to an ephemeral value.
func (t *tracer) find(e expr.Expr, p flow.Part, reader addrs.Call) *trail {
	if e == nil {
		return nil
	}
	return t.traced.Do(reading{question{e: e, part: p.Key()}, reader}, func() *trail { return t.findAnew(e, p, reader) })
}

func (t *tracer) findAnew(e expr.Expr, p flow.Part, reader addrs.Call) (found *trail) {
	switch c := t.program.config; e := e.(type) {
	case *expr.Applying:
		return &trail{name: "terraform.applying", pos: e.Pos}
	case *expr.Ref:
		if r := c.ByAddr[e.Resource]; r.IsEphemeral() && (!p.IsOutline() || !r.Repeats()) {
			return &trail{name: r.Addr.String(), pos: r.Pos}
		}
	case *expr.Var:
		if v := t.program.variables[e.Name]; v != nil && v.Ephemeral {
			return &trail{name: "var." + v.Name, pos: v.Pos}
		}
	case *expr.Named:
		return t.inValue(c.ByValue[e.Value], p, reader)
	case *expr.ModuleRef:
		return t.inModule(c.ByCall[e.Module], p, reader)
	case *expr.Symbol:
		return t.find(t.over[e], p.Within(flow.AnyElement), reader)
	case *expr.For:
		t.over[e.Value] = e.Over
	case *expr.Each:
		t.over[e.Value] = e.Over
		return cmp.Or(t.find(e.Over, flow.JustOutline, reader), t.find(e.Result, p.OfElement(), reader))
	case *expr.Call:
		if f := funcs.Named(e.Name); f.DropsEphemerals {
			return nil
		} else if f.Flow(0) == funcs.Reveals && len(e.Args) == 1 {
			return t.find(e.Args[0], p, reader)
		}
	}
	flow.Trace(e, p, func(child expr.Expr, p flow.Part, _ flow.Influence) expr.Expr {
		if found == nil {
			found = t.find(child, p, reader)
		}
		return child
	})
	return found
}

// inValue takes nil for a value that is not declared. Whatever crosses a
// module's boundary is ephemeral as a whole or not at all, as in the export.
func (t *tracer) inValue(v *program.Value, p flow.Part, reader addrs.Call) *trail {
	if v == nil || isGate(v) && !v.IsEphemeral() {
		return nil
	}
	if v.Addr.Kind != addrs.Local || v.Module.Addr != reader {
		p = nil
	}
	q := question{value: v, part: p.Key()}
	if _, asked := t.named[q]; !asked {
		t.named[q] = nil // This ends the search in a cycle.
		if from := t.find(v.Expr, p, evaluatedIn(v)); from != nil || isGate(v) {
			t.named[q] = &trail{v.Addr.String(), v.Pos, from}
		}
	}
	return t.named[q]
}

// isGate reports whether a value has to be declared ephemeral to pass such a value on. Go's results need not.
func isGate(v *program.Value) bool {
	return v.Variable != nil || v.Addr.Kind == addrs.Result && v.Pos.IsHCL()
}

func evaluatedIn(v *program.Value) addrs.Call {
	if v.Addr.Kind == addrs.Input {
		return v.Module.Parent.Addr
	}
	return v.Module.Addr
}

func (t *tracer) inModule(m *program.Module, p flow.Part, reader addrs.Call) *trail {
	switch {
	case m == nil || m.Parent == nil:
		return nil
	case m.Parent.Addr != reader:
		p = nil
	case m.Repeats():
		p = p.OfElement()
	}
	for _, result := range t.results[m.Addr] {
		if _, wanted := p.OfMember(result.Addr.Name); wanted {
			if found := t.inValue(result, nil, reader); found != nil {
				return found
			}
		}
	}
	return nil
}
