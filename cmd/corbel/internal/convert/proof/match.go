package proof

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// matcher compares normal forms: h is always the configuration's, and g the program's.
type matcher struct {
	forms *Forms
	// closed holds the trees that use no symbol from outside, and matched remembers those that were found to be the same.
	closed  map[expr.Expr]bool
	matched map[[2]expr.Expr][]Use
	// partners leads from the symbols of the program's loops to those of the configuration's.
	partners map[*expr.Symbol]*expr.Symbol
	// clash is the smallest pair that differs.
	clash [2]expr.Expr
}

func (m *matcher) same(h, g expr.Expr, u Use) bool {
	if h == nil || g == nil {
		return h == g
	}
	pair := [2]expr.Expr{h, g}
	if m.closed[h] && slices.ContainsFunc(m.matched[pair], u.equal) {
		return true
	}
	if !m.equivalent(h, g, u) {
		if m.clash[0] == nil {
			m.clash = pair
		}
		return false
	}
	if m.closed[h] {
		m.matched[pair] = append(m.matched[pair], u)
	}
	return true
}

func (u Use) equal(other Use) bool {
	typed := u.Type != cty.NilType
	return u.blind == other.blind && u.Caught == other.Caught && typed == (other.Type != cty.NilType) && (!typed || u.Type.Equals(other.Type))
}

func (m *matcher) all(hs, gs []expr.Expr, use func(int) Use) bool {
	for i := range min(len(hs), len(gs)) {
		if !m.same(hs[i], gs[i], use(i)) {
			return false
		}
	}
	return len(hs) == len(gs)
}

// unwrap returns the argument of a call that has one, or else nil.
func unwrap(e expr.Expr, function string) expr.Expr {
	if called, ok := e.(*expr.Call); ok && called.Name == function && len(called.Args) == 1 && !called.Spread {
		return called.Args[0]
	}
	return nil
}

var conversions = map[string]cty.Type{"tostring": cty.String, "tonumber": cty.Number, "tobool": cty.Bool}

// equivalent takes off what only the program has, where that changes nothing.
func (m *matcher) equivalent(h, g expr.Expr, u Use) bool {
	form := m.forms.Of(h)
	for function, t := range conversions {
		inner, other := unwrap(g, function), unwrap(h, function)
		switch converted := u.Type != cty.NilType && u.Type.Equals(t); {
		case inner != nil && other != nil:
			return m.same(other, inner, u.As(t))
		case inner != nil && (converted || form.Kind == scalars[t]):
			return m.same(h, inner, u.As(t))
		}
	}
	if single, ok := h.(*expr.Template); ok && len(single.Parts) == 1 && !u.Caught {
		if _, also := g.(*expr.Template); !also && (m.forms.Of(single.Parts[0]).Kind == String || u.Type == cty.String) {
			return m.same(single.Parts[0], g, u.As(cty.String))
		}
	}
	switch {
	case unwrap(g, "tolist") != nil && unwrap(h, "tolist") == nil:
		return (form.Kind == List || u.Loose() && form.Uniform()) && m.same(h, unwrap(g, "tolist"), u)
	case unwrap(g, "toset") != nil && unwrap(h, "toset") == nil:
		return form.Kind == Set && m.same(h, unwrap(g, "toset"), u.Plain())
	case unwrap(g, "one") != nil && unwrap(h, "one") == nil:
		return !u.Caught && m.soleElement(h, unwrap(g, "one"))
	case copied(g) != nil && copied(h) == nil:
		return (form.Kind == Tuple || u.Loose() && form.Ordered()) && m.same(h, copied(g), u)
	}
	return m.splatAndLoop(h, g, u) || m.alike(h, g, u)
}

// copied returns the collection of [for x in collection : x], or else nil.
func copied(e expr.Expr) expr.Expr {
	if loop, ok := e.(*expr.For); ok && loop.Result == expr.Expr(loop.Value) && loop.If == nil && loop.ResultKey == nil {
		return loop.Over
	}
	return nil
}

// soleElement reports whether h, wherever it does not fail, is the only element of the program's list.
func (m *matcher) soleElement(h, list expr.Expr) bool {
	if each, ok := list.(*expr.Splat); ok {
		if h = withoutSteps(h, each.Names); h == nil {
			return false
		}
		if first := firstOf(h); first != nil && m.forms.Of(first).atMostOne {
			return m.soleElement(h, each.X)
		}
		return m.forms.Of(h).Kind == Mapping && m.same(h, each.X, Use{})
	}
	blocks := firstOf(h)
	if blocks == nil || !m.forms.Of(blocks).atMostOne {
		return false
	}
	if lists := unwrap(list, "flatten"); lists != nil {
		return m.soleElement(blocks, lists)
	}
	return m.same(blocks, list, Use{})
}

// firstOf returns the list of list[0], or else nil.
func firstOf(e expr.Expr) expr.Expr {
	if index, ok := e.(*expr.Index); ok {
		if at, ok := literalAs(index.Key, cty.Number); ok && at.Equals(cty.Zero).True() {
			return index.X
		}
	}
	return nil
}

// withoutSteps returns what e reads the attributes from, or nil if it does not end with them.
func withoutSteps(e expr.Expr, names []string) expr.Expr {
	for _, name := range slices.Backward(names) {
		index, ok := e.(*expr.Index)
		if !ok {
			return nil
		}
		if key, ok := TextOf(index.Key); !ok || key != name {
			return nil
		}
		e = index.X
	}
	return e
}

// splatAndLoop matches list[*].a with [for x in list : x.a], whichever side has which. The splat of a list is a list.
func (m *matcher) splatAndLoop(h, g expr.Expr, u Use) bool {
	isSplatOf := func(loop *expr.For, each *expr.Splat) bool {
		return loop.If == nil && loop.ResultKey == nil && withoutSteps(loop.Result, each.Names) == expr.Expr(loop.Value)
	}
	fits := func(over, other expr.Expr) bool {
		form := m.forms.Of(over)
		return (form.Kind == Tuple || u.Loose() && !u.Caught && (form.Ordered() || form.Kind == Set)) && m.same(over, other, u.Iterated())
	}
	switch h := h.(type) {
	case *expr.Splat:
		loop, ok := g.(*expr.For)
		return ok && isSplatOf(loop, h) && fits(h.X, loop.Over)
	case *expr.For:
		each, ok := g.(*expr.Splat)
		return ok && isSplatOf(h, each) && fits(h.Over, each.X)
	case *expr.Each:
		loop, ok := g.(*expr.For)
		if !ok || loop.If != nil || loop.ResultKey != nil || !u.Loose() && m.forms.Of(h.Over).Kind != Tuple {
			return false
		}
		m.pair(h.Loop, loop.Loop)
		return m.same(&expr.Splat{X: h.Over}, loop.Over, u.Iterated()) && m.same(h.Result, loop.Result, u.Plain())
	default:
		return false
	}
}

func (m *matcher) pair(h, g expr.Loop) {
	m.partners[g.Key], m.partners[g.Value] = h.Key, h.Value
}
