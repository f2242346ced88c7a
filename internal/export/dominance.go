package export

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// A vertex is a node of an expression that is not small.
type vertex struct {
	e        expr.Expr
	children []*vertex
	// uses counts the places that hold it.
	uses int
	// rank is higher than that of all that it holds.
	rank int
	// dominator is the lowest vertex that all uses lie under. It is nil if only the top does.
	dominator *vertex
	// earnsName tells that it is better written once than for each use, and withinNamed that it is part of one that is.
	earnsName, withinNamed bool
}

// forest is the graph of some expressions, without their small parts.
type forest struct {
	measure *measure
	// opaque tells which nodes to leave out, with all that is below them.
	opaque   func(expr.Expr) bool
	vertices map[expr.Expr]*vertex
	// ranked is in the order of rank.
	ranked []*vertex
	roots  []*vertex
}

func newForest(m *measure, opaque func(expr.Expr) bool) *forest {
	return &forest{measure: m, opaque: opaque, vertices: map[expr.Expr]*vertex{}}
}

// plant adds a root, unless it is left out.
func (f *forest) plant(e expr.Expr) *vertex {
	v := f.add(e)
	if v != nil {
		f.roots = append(f.roots, v)
	}
	return v
}

func (f *forest) add(e expr.Expr) *vertex {
	v := f.vertices[e]
	if v == nil {
		if f.measure.size(e) < small || f.opaque(e) {
			return nil
		}
		v = &vertex{e: e}
		expr.Children(e, func(child expr.Expr) {
			if below := f.add(child); below != nil {
				v.children = append(v.children, below)
			}
		})
		v.rank, f.vertices[e], f.ranked = len(f.ranked), v, append(f.ranked, v)
	}
	v.uses++
	return v
}

// finish completes each vertex, once all roots are planted.
func (f *forest) finish() {
	met := make([]bool, len(f.ranked))
	for _, root := range f.roots {
		met[root.rank] = true
	}
	for _, parent := range slices.Backward(f.ranked) {
		size := f.measure.size(parent.e)
		parent.earnsName = parent.uses > 1 && (parent.withinNamed || size >= large || min(parent.uses, crowded)*size >= crowded)
		for _, child := range parent.children {
			child.withinNamed = child.withinNamed || parent.withinNamed || parent.earnsName
			if met[child.rank] {
				child.dominator = commonDominator(child.dominator, parent)
			} else {
				child.dominator, met[child.rank] = parent, true
			}
		}
	}
}

func commonDominator(a, b *vertex) *vertex {
	for a != nil && b != nil && a != b {
		if a.rank < b.rank {
			a = a.dominator
		} else {
			b = b.dominator
		}
	}
	if a != b {
		return nil
	}
	return a
}

// needs reports whether a failure of target is sure to be a failure of v.
func (f *forest) needs(v, target *vertex) bool {
	var memo expr.Memo[*vertex, bool]
	var needs func(expr.Expr) bool
	needs = func(e expr.Expr) bool {
		v := f.vertices[e]
		if v == nil || v.rank <= target.rank {
			return v == target
		}
		return memo.Do(v, func() bool {
			choice, ok := e.(*expr.Conditional)
			return slices.ContainsFunc(needed(e), needs) || ok && needs(choice.Then) && needs(choice.Else)
		})
	}
	return needs(v.e)
}

// needed lists the children whose failure is always that of e.
func needed(e expr.Expr) (children []expr.Expr) {
	switch e := e.(type) {
	case *expr.Conditional:
		return []expr.Expr{e.If}
	case *expr.For:
		return []expr.Expr{e.Over}
	case *expr.Binary:
		if e.Op == "&&" || e.Op == "||" {
			return nil
		}
	case *expr.Call:
		if e.Name == "try" || e.Name == "can" {
			return nil
		}
	}
	expr.Children(e, func(child expr.Expr) { children = append(children, child) })
	return children
}
