// Package flow traces which parts of an expression end up in which part of its value, so that secrets can be followed.
package flow

import (
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// Part picks a part of a value, and all that is in it. Its steps are attribute
// names, map keys after a "[", anyElement, and at the end perhaps outline.
// Steps into lists may be left out.
type Part []string

const (
	AnyElement = "*"
	// Outline is a collection without its elements: its length and its keys.
	Outline = "#"
	// deepest bounds a part, which then stands for more than was asked.
	deepest = 8
)

var JustOutline = Part{Outline}

func (p Part) IsOutline() bool { return len(p) > 0 && p[0] == Outline }

// Within gives the same part as seen from a value that holds this one at the steps.
func (p Part) Within(steps ...string) Part {
	joined := slices.Concat(steps, p)
	return joined[:min(len(joined), deepest)]
}

// OfElement gives the same part as seen from an element.
func (p Part) OfElement() Part {
	if len(p) > 0 && isElementStep(p[0]) {
		return p[1:]
	}
	return p
}

// OfMember gives the same part as seen from a member, if the part has anything of it.
func (p Part) OfMember(name string) (Part, bool) {
	if len(p) == 0 {
		return nil, true
	}
	return p[1:], p[0] == AnyElement || MemberName(p[0]) == name
}

func MemberName(step string) string { return strings.TrimPrefix(step, "[") }

func isElementStep(step string) bool { return step == AnyElement || strings.HasPrefix(step, "[") }

// Untyped tells that the bindings have no traits for any step.
func (p Part) Untyped() bool {
	return !slices.ContainsFunc(p, func(step string) bool { return !isElementStep(step) })
}

// Influence is how a child bears on a part of its parent.
type Influence uint8

const (
	none Influence = iota
	// supplies means that the child's content can end up in the part.
	supplies
	// Steers means that it only decides what ends up there, as a condition or an index does.
	Steers
)

// Trace rewrites the children of e that bear on a part of it, and tells replace which part of each does.
func Trace(e expr.Expr, p Part, replace func(child expr.Expr, p Part, how Influence) expr.Expr) expr.Expr {
	i := -1
	return expr.Rewrite(e, func(child expr.Expr) expr.Expr {
		i++
		if inner, how := influenceOf(e, i, p); how != none {
			return replace(child, inner, how)
		}
		return child
	})
}

func influenceOf(e expr.Expr, child int, p Part) (Part, Influence) {
	switch e := e.(type) {
	case *expr.Attr:
		return p.Within(e.Name), supplies
	case *expr.Index:
		if child > 0 {
			return nil, Steers
		}
		if key, ok := govalue.KnownText(e.Key); ok {
			return p.Within("[" + key), supplies
		}
		return p.Within(AnyElement), supplies
	case *expr.Splat:
		if p.IsOutline() {
			return p, supplies
		}
		return p.OfElement().Within(e.Names...), supplies
	case *expr.Tuple:
		return p.OfElement(), suppliesIf(!p.IsOutline())
	case *expr.Object:
		inner, ok := p.OfMember(e.Items[child].Key)
		return inner, suppliesIf(ok && !p.IsOutline())
	case *expr.Conditional:
		if child == 0 {
			return nil, Steers
		}
		return p, supplies
	case *expr.For:
		return influenceOnLoop(e, child, p)
	case *expr.Call:
		return influenceOnCall(e.Name, child, p)
	default:
		return nil, supplies
	}
}

func suppliesIf(condition bool) Influence {
	if condition {
		return supplies
	}
	return none
}

// influenceOnLoop leaves the elements of the collection to the loop's symbols.
func influenceOnLoop(e *expr.For, child int, p Part) (Part, Influence) {
	result := 1
	if e.ResultKey != nil {
		result++
	}
	switch child {
	case 0:
		return JustOutline, Steers
	case result:
		return p.OfElement(), suppliesIf(!p.IsOutline())
	default:
		return nil, Steers
	}
}

func influenceOnCall(name string, arg int, p Part) (Part, Influence) {
	switch funcs.Named(name).Flow(arg) {
	case funcs.Reveals:
		return nil, none
	case funcs.Outlines:
		return JustOutline, Steers
	case funcs.Steers:
		return nil, Steers
	case funcs.Passes:
		return p, supplies
	case funcs.Picks:
		return p.Within(AnyElement), supplies
	case funcs.Rekeys:
		if p.IsOutline() {
			return p, supplies
		}
		return p.OfElement().Within(AnyElement), supplies
	default:
		return nil, supplies
	}
}

func (p Part) Key() string { return strings.Join(p, "\x00") }
