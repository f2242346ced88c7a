package expr

import "slices"

// Children calls visit with each direct child of e, in written order.
func Children(e Expr, visit func(Expr)) {
	Rewrite(e, func(child Expr) Expr {
		visit(child)
		return child
	})
}

// Walk calls visit with e and, unless that returns false, with everything
// below it. A node that many paths lead to is visited at least once, but not for each.
func Walk(e Expr, visit func(Expr) bool) {
	var walked Memo[Expr, struct{}]
	var walk func(Expr)
	walk = func(e Expr) {
		walked.Do(e, func() (nothing struct{}) {
			if visit(e) {
				Children(e, walk)
			}
			return nothing
		})
	}
	walk(e)
}

// Rewrite returns e with each direct child replaced, or e itself if none changed.
func Rewrite(e Expr, replace func(Expr) Expr) Expr {
	r := rewriter{replace: replace}
	switch e := e.(type) {
	case *Attr:
		return keep(&r, e, Attr{r.one(e.X), e.Name, e.Traits, e.Pos})
	case *Index:
		return keep(&r, e, Index{r.one(e.X), r.one(e.Key), e.Pos})
	case *Splat:
		return keep(&r, e, Splat{r.one(e.X), e.Names, e.Traits})
	case *Call:
		return keep(&r, e, Call{e.Name, r.all(e.Args), e.Spread, e.Pos, e.Provider})
	case *Template:
		return keep(&r, e, Template{r.all(e.Parts), e.Pos})
	case *Conditional:
		return keep(&r, e, Conditional{r.one(e.If), r.one(e.Then), r.one(e.Else), e.Pos})
	case *Binary:
		return keep(&r, e, Binary{e.Op, r.one(e.X), r.one(e.Y), e.Pos})
	case *Unary:
		return keep(&r, e, Unary{e.Op, r.one(e.X), e.Pos})
	case *Tuple:
		return keep(&r, e, Tuple{r.all(e.Items)})
	case *Object:
		return keep(&r, e, Object{rewriteEach(&r, e.Items, func(item *Item) *Expr { return &item.Value })})
	case *For:
		loop := Loop{r.one(e.Over), e.Key, e.Value}
		return keep(&r, e, For{loop, r.one(e.ResultKey), r.one(e.Result), r.one(e.If), e.Group, e.Pos})
	case *Pairs:
		return keep(&r, e, Pairs{r.all(e.Keys), r.all(e.Values), e.Pos})
	case *Each:
		return keep(&r, e, Each{Loop{r.one(e.Over), e.Key, e.Value}, r.one(e.Result), e.Pos})
	case *Join:
		return keep(&r, e, Join{r.one(e.X), e.Pos})
	default:
		return e
	}
}

type rewriter struct {
	replace func(Expr) Expr
	changed bool
}

func (r *rewriter) one(child Expr) Expr {
	if child == nil {
		return nil
	}
	next := r.replace(child)
	r.changed = r.changed || next != child
	return next
}

func (r *rewriter) all(children []Expr) []Expr {
	return rewriteEach(r, children, func(child *Expr) *Expr { return child })
}

// rewriteEach copies items only when one of them changes.
func rewriteEach[T any](r *rewriter, items []T, child func(*T) *Expr) []T {
	result, copied := items, false
	for i := range items {
		old := *child(&items[i])
		if next := r.one(old); next != old {
			if !copied {
				result, copied = slices.Clone(items), true
			}
			*child(&result[i]) = next
		}
	}
	return result
}

func keep[T any](r *rewriter, old *T, next T) *T {
	if r.changed {
		return new(next)
	}
	return old
}

// Uses reports whether the symbol occurs in e, which may be nil.
func Uses(e Expr, symbol *Symbol) bool {
	found := false
	if e != nil && symbol != nil {
		Walk(e, func(node Expr) bool {
			found = found || node == Expr(symbol)
			return !found
		})
	}
	return found
}

// Each calls visit with every expression in the body and the dotted path of the argument or block it feeds.
func (b Body) Each(visit func(path string, e Expr)) { b.each("", visit) }

func (b Body) each(prefix string, visit func(string, Expr)) {
	for _, argument := range b.Arguments {
		visit(prefix+argument.Name, argument.Value)
	}
	for _, block := range b.Blocks {
		path := prefix + block.Name
		if block.Dynamic != nil {
			visit(path, block.Dynamic.Over)
		}
		if block.Label != nil {
			visit(path, block.Label)
		}
		block.Body.each(path+".", visit)
	}
}
