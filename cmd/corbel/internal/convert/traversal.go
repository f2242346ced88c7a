package convert

import (
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

func stringLiteral(text string) expr.Expr { return &expr.Literal{Value: cty.StringVal(text)} }

// step is an attribute or an index: from[key].
type step struct{ node, from, key expr.Expr }

func (s step) name() (string, bool) { return proof.TextOf(s.key) }

func (s step) position() (int, bool) {
	if literal, ok := s.key.(*expr.Literal); ok && literal.Value.Type() == cty.Number {
		key, whole := addrs.KeyOf(literal.Value)
		return key.Index, whole
	}
	return 0, false
}

func stepsOf(e expr.Expr) (start expr.Expr, steps []step) {
	for {
		switch node := e.(type) {
		case *expr.Attr:
			steps, e = append(steps, step{node, node.X, stringLiteral(node.Name)}), node.X
		case *expr.Index:
			steps, e = append(steps, step{node, node.X, node.Key}), node.X
		default:
			slices.Reverse(steps)
			return e, steps
		}
	}
}

// traversal takes steps with fields and methods for as long as those mean the same, and the rest in HCL.
func (p *printer) traversal(e expr.Expr, w want) code {
	start, steps := stepsOf(e)
	c := p.expression(start, want{Use: w.Iterated()})
	for len(steps) > 0 {
		next, taken := p.step(c, steps, w.Use)
		if taken == 0 {
			break
		}
		c, steps = next, steps[taken:]
	}
	if len(steps) == 0 {
		return c
	}
	t, reached := c.t, &expr.Symbol{Role: expr.LoopValue}
	var rest expr.Expr = reached
	for _, s := range steps {
		t, rest = t.after(s), &expr.Index{X: rest, Key: s.key}
	}
	if t.kind == anyKind || t.kind == nullKind {
		t = or(w.t, t)
	}
	p.symbols[reached] = c
	return p.verbatim(rest, t)
}

// after is the type of what a step leads to in HCL.
func (t *goType) after(s step) *goType {
	name, _ := s.name()
	switch {
	case t.kind == listKind || t.kind == mapKind:
		return t.element
	case t.structure == nil:
		return anyType
	}
	switch f, ok := t.field(name); {
	case !ok:
		return anyType
	case f.asList:
		return listOf(f.t.element)
	case f.t.kind == pointerKind:
		return f.t.element
	default:
		return f.t
	}
}

// step takes one or two, or else none.
func (p *printer) step(c code, steps []step, u proof.Use) (_ code, taken int) {
	s := steps[0]
	name, named := s.name()
	position, numbered := s.position()
	if seen := p.behind(s.from); isCollection(seen) && (c.t.structure != nil || p.isLiteral(s.key)) {
		// Go would pick the member at once, and with it drop the edges of the others, or fail even inside a try.
		if !proof.Constant(seen) || proof.Pick(seen, p.behind(s.key)) == nil {
			if local := p.target(s.from); local != nil && local.kind == "local" {
				p.giveName(local)
			}
			return c, 0
		}
	}
	keyUse := p.forms.Key(&expr.Index{X: s.from}, u)
	switch {
	case c.t.structure != nil && named:
		return p.field(c, steps, u)
	case c.t.kind == anyKind && numbered, c.t.kind == listKind && numbered && p.ordered(s.from, c.t, u.Iterated()):
		return code{text: c.text + ".At(" + strconv.Itoa(position) + ")", t: c.t.after(s)}, 1
	case (c.t.kind == anyKind || c.t.kind == mapKind) && named:
		next := code{text: c.text + ".Get(" + strconv.Quote(name) + ")", t: c.t.after(s)}
		if next.t.kind == anyKind {
			next.member = []string{c.text, strconv.Quote(name)}
		}
		return next, 1
	case c.t.kind == listKind && p.ordered(s.from, c.t, u.Iterated()):
		return code{text: apply("infra.Index", c.text, p.as(s.key, numberType, keyUse).bare()), t: c.t.element}, 1
	case c.t.kind == mapKind:
		return code{text: apply("infra.Lookup", c.text, p.as(s.key, stringType, keyUse).bare()), t: c.t.element}, 1
	default:
		return c, 0
	}
}

// field reads one of a struct. Those of a block that may be absent are null where HCL fails, which only a try can tell.
func (p *printer) field(c code, steps []step, u proof.Use) (_ code, taken int) {
	name, _ := steps[0].name()
	f, ok := c.t.field(name)
	direct := c.sure || c.t.kind == structKind
	if !ok || !direct && (u.Caught || p.forms.Of(steps[0].from).Kind != proof.Mapping) {
		return c, 0
	}
	next := code{text: c.text + "." + f.name, t: f.t, sure: direct && f.always && !f.set}
	if !f.asList {
		return next, 1
	}
	if position, numbered := at(steps, 1).position(); !numbered || position != 0 || len(steps) < 3 || u.Caught && !next.sure {
		return c, 0
	}
	return next, 2
}

// ordered reports whether the functions of infra that count on an order leave a list as it is, or as good as.
// They make a list of whatever may be a set.
func (p *printer) ordered(list expr.Expr, t *goType, u proof.Use) bool {
	switch form := p.forms.Of(list); {
	case !p.mayBeSet(list):
		return true
	case t.mixed():
		return form.Kind == proof.Tuple || u.Loose() && form.Ordered()
	default:
		return form.Kind == proof.List || u.Loose() && form.Uniform()
	}
}

// mayBeSet is true wherever the Go front end thinks so.
func (p *printer) mayBeSet(e expr.Expr) bool {
	switch e := p.behind(e).(type) {
	case *expr.Tuple, *expr.For, *expr.Splat, *expr.Each, *expr.Ref, *expr.ModuleRef, *expr.Var, *expr.Literal:
		return false
	case *expr.Conditional:
		return p.mayBeSet(e.Then) || p.mayBeSet(e.Else)
	case *expr.Call:
		return mayGiveSet(e.Name)
	default:
		return true
	}
}
