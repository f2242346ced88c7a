package golang

import (
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// part picks a part of a value, and all that is in it. Its steps are attribute
// names, map keys after a "[", anyElement, and at the end perhaps outline.
// Steps into lists may be left out.
type part []string

const (
	anyElement = "*"
	// outline is a collection without its elements: its length and its keys.
	outline = "#"
	// deepest bounds a part, which then stands for more than was asked.
	deepest = 8
)

var justOutline = part{outline}

func (p part) isOutline() bool { return len(p) > 0 && p[0] == outline }

// within gives the same part as seen from a value that holds this one at the steps.
func (p part) within(steps ...string) part {
	joined := slices.Concat(steps, p)
	return joined[:min(len(joined), deepest)]
}

// ofElement gives the same part as seen from an element.
func (p part) ofElement() part {
	if len(p) > 0 && isElementStep(p[0]) {
		return p[1:]
	}
	return p
}

// ofMember gives the same part as seen from a member, if the part has anything of it.
func (p part) ofMember(name string) (part, bool) {
	if len(p) == 0 {
		return nil, true
	}
	return p[1:], p[0] == anyElement || memberName(p[0]) == name
}

func memberName(step string) string { return strings.TrimPrefix(step, "[") }

func isElementStep(step string) bool { return step == anyElement || strings.HasPrefix(step, "[") }

// untyped tells that the bindings have no traits for any step.
func (p part) untyped() bool {
	return !slices.ContainsFunc(p, func(step string) bool { return !isElementStep(step) })
}

// influence is how a child bears on a part of its parent.
type influence uint8

const (
	none influence = iota
	// supplies means that the child's content can end up in the part.
	supplies
	// steers means that it only decides what ends up there, as a condition or an index does.
	steers
)

// trace rewrites the children of e that bear on a part of it, and tells replace which part of each does.
func trace(e expr.Expr, p part, replace func(child expr.Expr, p part, how influence) expr.Expr) expr.Expr {
	i := -1
	return expr.Rewrite(e, func(child expr.Expr) expr.Expr {
		i++
		if inner, how := influenceOf(e, i, p); how != none {
			return replace(child, inner, how)
		}
		return child
	})
}

func influenceOf(e expr.Expr, child int, p part) (part, influence) {
	switch e := e.(type) {
	case *expr.Attr:
		return p.within(e.Name), supplies
	case *expr.Index:
		if child > 0 {
			return nil, steers
		}
		if key, ok := KnownText(e.Key); ok {
			return p.within("[" + key), supplies
		}
		return p.within(anyElement), supplies
	case *expr.Splat:
		if p.isOutline() {
			return p, supplies
		}
		return p.ofElement().within(e.Names...), supplies
	case *expr.Tuple:
		return p.ofElement(), suppliesIf(!p.isOutline())
	case *expr.Object:
		inner, ok := p.ofMember(e.Items[child].Key)
		return inner, suppliesIf(ok && !p.isOutline())
	case *expr.Conditional:
		if child == 0 {
			return nil, steers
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

func suppliesIf(condition bool) influence {
	if condition {
		return supplies
	}
	return none
}

// influenceOnLoop leaves the elements of the collection to the loop's symbols.
func influenceOnLoop(e *expr.For, child int, p part) (part, influence) {
	result := 1
	if e.ResultKey != nil {
		result++
	}
	switch child {
	case 0:
		return justOutline, steers
	case result:
		return p.ofElement(), suppliesIf(!p.isOutline())
	default:
		return nil, steers
	}
}

func influenceOnCall(name string, arg int, p part) (part, influence) {
	switch funcs.Named(name).Flow(arg) {
	case funcs.Reveals:
		return nil, none
	case funcs.Outlines:
		return justOutline, steers
	case funcs.Steers:
		return nil, steers
	case funcs.Passes:
		return p, supplies
	case funcs.Picks:
		return p.within(anyElement), supplies
	case funcs.Rekeys:
		if p.isOutline() {
			return p, supplies
		}
		return p.ofElement().within(anyElement), supplies
	default:
		return nil, supplies
	}
}
