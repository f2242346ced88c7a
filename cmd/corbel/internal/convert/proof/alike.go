package proof

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// alike reports whether two nodes are of one kind, and have equivalent children.
func (m *matcher) alike(h, g expr.Expr, u Use) bool {
	switch h := h.(type) {
	case *expr.Literal:
		// Go hides the literals that end up in secret places.
		if secret, ok := g.(*expr.Secret); ok {
			return sameValue(h.Value, secret.Value, u)
		}
		g, ok := g.(*expr.Literal)
		return ok && sameValue(h.Value, g.Value, u)
	case *expr.Secret:
		g, ok := g.(*expr.Secret)
		return ok && sameValue(h.Value, g.Value, u)
	case *expr.Index:
		g, ok := g.(*expr.Index)
		return ok && m.same(h.X, g.X, u.Iterated()) && m.same(h.Key, g.Key, m.forms.Key(h, u))
	case *expr.Splat:
		g, ok := g.(*expr.Splat)
		return ok && slices.Equal(h.Names, g.Names) && m.same(h.X, g.X, u.Plain())
	case *expr.Call:
		g, ok := g.(*expr.Call)
		return ok && h.Name == g.Name && h.Spread == g.Spread && sameDefiner(h, g) && m.all(h.Args, g.Args, func(i int) Use { return u.Argument(h, i) })
	case *expr.Template:
		g, ok := g.(*expr.Template)
		return ok && m.template(h, g, u)
	case *expr.Conditional:
		g, ok := g.(*expr.Conditional)
		branch := u.Branch(h, m.forms)
		return ok && m.same(h.If, g.If, u.As(cty.Bool)) && m.same(h.Then, g.Then, branch) && m.same(h.Else, g.Else, branch)
	case *expr.Binary:
		g, ok := g.(*expr.Binary)
		return ok && h.Op == g.Op && m.same(h.X, g.X, u.Operand(h.Op)) && m.same(h.Y, g.Y, u.Operand(h.Op))
	case *expr.Unary:
		g, ok := g.(*expr.Unary)
		return ok && h.Op == g.Op && m.same(h.X, g.X, u.Operand(h.Op))
	case *expr.Tuple:
		g, ok := g.(*expr.Tuple)
		return ok && m.all(h.Items, g.Items, func(int) Use { return u.Element() })
	case *expr.Object:
		g, ok := g.(*expr.Object)
		return ok && m.object(h, g, u)
	case *expr.For:
		g, ok := g.(*expr.For)
		return ok && m.loop(h, g, u)
	case *expr.Each:
		g, ok := g.(*expr.Each)
		if ok {
			m.pair(h.Loop, g.Loop)
		}
		return ok && m.same(h.Over, g.Over, u.Plain()) && m.same(h.Result, g.Result, u.Plain())
	default:
		return m.reference(h, g)
	}
}

// Key is the use of the key of an index.
func (fs *Forms) Key(e *expr.Index, u Use) Use {
	switch form := fs.Of(e.X); {
	case form.Ordered():
		return u.As(cty.Number)
	case form.Kind == Mapping:
		return u.As(cty.String)
	default:
		return u.Plain()
	}
}

func sameDefiner(h, g *expr.Call) bool {
	return (h.Provider == nil) == (g.Provider == nil) && (h.Provider == nil || h.Provider.Matches(g.Provider.Source))
}

func sameValue(h, g cty.Value, u Use) bool {
	if h.IsNull() || g.IsNull() {
		return h.IsNull() == g.IsNull()
	}
	if u.Type != cty.NilType && !h.Type().Equals(g.Type()) {
		first, firstErr := convert.Convert(h, u.Type)
		second, secondErr := convert.Convert(g, u.Type)
		return firstErr == nil && secondErr == nil && first.RawEquals(second)
	}
	return h.RawEquals(g)
}

// template lets the program hide some of the text, which then is a part of its own.
func (m *matcher) template(h, g *expr.Template, u Use) bool {
	revealed := func(e *expr.Template) (parts []expr.Expr, secrets int) {
		parts = slices.Clone(e.Parts)
		for i, part := range parts {
			if secret, ok := part.(*expr.Secret); ok {
				parts[i], secrets = &expr.Literal{Value: secret.Value}, secrets+1
			}
		}
		if joined, ok := template(parts).(*expr.Template); ok {
			return joined.Parts, secrets
		}
		return []expr.Expr{template(parts)}, secrets
	}
	hs, hidden := revealed(h)
	gs, hiddenToo := revealed(g)
	return hiddenToo >= hidden && m.all(hs, gs, func(int) Use { return u.As(cty.String) })
}

// object takes a missing member for null where the value gets an object's type.
func (m *matcher) object(h, g *expr.Object, u Use) bool {
	members := func(object *expr.Object) map[string]expr.Expr {
		byName := map[string]expr.Expr{}
		for _, item := range object.Items {
			if !IsNull(item.Value) || u.Type == cty.NilType || !u.Type.IsObjectType() {
				byName[item.Key] = item.Value
			}
		}
		return byName
	}
	hs, gs := members(h), members(g)
	return !slices.ContainsFunc(union(hs, gs), func(name string) bool { return !m.same(hs[name], gs[name], u.Member(name)) })
}

func (m *matcher) loop(h, g *expr.For, u Use) bool {
	picks := h
	if filter := Filter(h.Over); filter != nil && h.If == nil && g.If != nil && m.forms.Joins(filter) && (filter.ResultKey != nil || !expr.Uses(h, h.Key)) {
		picks = filter
	}
	if h.Group != g.Group || !m.same(picks.Over, g.Over, u.Iterated()) {
		return false
	}
	m.pair(picks.Loop, g.Loop)
	if !m.same(picks.If, g.If, u.As(cty.Bool)) {
		return false
	}
	m.pair(h.Loop, g.Loop)
	return m.same(h.ResultKey, g.ResultKey, u.As(cty.String)) && m.same(h.Result, g.Result, u.Result(h))
}

// Filter returns e if it is a loop that only leaves elements out, and else nil.
func Filter(e expr.Expr) *expr.For {
	loop, ok := e.(*expr.For)
	if !ok || loop.If == nil || loop.Group || loop.Result != expr.Expr(loop.Value) || loop.ResultKey != nil && loop.ResultKey != expr.Expr(loop.Key) {
		return nil
	}
	return loop
}

// Joins reports whether a loop over a filter may take the filter's collection and condition for its own.
// That keeps the keys of a map. Those of a list are other numbers, so the loop must not use them.
func (fs *Forms) Joins(filter *expr.For) bool {
	if filter.ResultKey == nil {
		return !expr.Uses(filter.If, filter.Key)
	}
	return fs.Of(filter.Over).Kind == Mapping
}

// Result is the use of what a loop makes of each element.
func (u Use) Result(e *expr.For) Use {
	switch {
	case e.Group:
		return u.Plain()
	case e.ResultKey != nil:
		return u.Member("")
	default:
		return u.Element()
	}
}

func (m *matcher) reference(h, g expr.Expr) bool {
	switch h := h.(type) {
	case *expr.Ref:
		g, ok := g.(*expr.Ref)
		return ok && h.Resource == g.Resource
	case *expr.Var:
		g, ok := g.(*expr.Var)
		return ok && h.Name == g.Name
	case *expr.Named:
		g, ok := g.(*expr.Named)
		return ok && h.Value == g.Value && h.Key == g.Key
	case *expr.ModuleRef:
		g, ok := g.(*expr.ModuleRef)
		return ok && h.Module == g.Module
	case *expr.Applying:
		_, ok := g.(*expr.Applying)
		return ok
	case *expr.Symbol:
		g, ok := g.(*expr.Symbol)
		return ok && h.Role == g.Role && h.Module == g.Module && (h.Role != expr.LoopKey && h.Role != expr.LoopValue || m.partners[g] == h)
	default:
		return false
	}
}
