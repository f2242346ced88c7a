package why

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/values"
)

// memory keeps the cost of a round linear: no question is answered twice.
type memory struct {
	findings map[question]finding
	// reach is how much of its place the expression being traced has depended on so far.
	reach   reach
	reaches map[expr.Expr]reach

	selectors   map[selector]*selector
	firings     map[watch]firing
	firstActing map[*program.Resource]*subject
	bodies      map[*program.Resource]map[string]*argument
	objects     map[*expr.Object]map[addrs.Key][]expr.Expr
	expanded    map[*program.Resource][]values.Instance
	modules     map[*program.Module]*modules
	// turnover is nil until it is needed.
	turnover map[addrs.Module]*subject
}

func newMemory() memory {
	return memory{
		findings: map[question]finding{}, reaches: map[expr.Expr]reach{}, selectors: map[selector]*selector{*shape: shape},
		firings: map[watch]firing{}, firstActing: map[*program.Resource]*subject{}, bodies: map[*program.Resource]map[string]*argument{},
		objects: map[*expr.Object]map[addrs.Key][]expr.Expr{}, expanded: map[*program.Resource][]values.Instance{}, modules: map[*program.Module]*modules{},
	}
}

// question asks what changes a part of an expression, a named value, a resource or a module.
type question struct {
	e        expr.Expr
	value    *program.Value
	resource addrs.Resource
	selected *selector
	at       place
	reach    reach
}

type reach uint8

const (
	anywhere reach = iota
	moduleOnly
	wholePlace
)

// trace finds the change that the selected part of an expression passes on. The expression may be nil.
func (r *round) trace(e expr.Expr, selected *selector, at place) finding {
	switch e.(type) {
	case nil, *expr.Literal, *expr.Secret, *expr.Context:
		return finding{}
	}
	places := [...]place{anywhere: {}, moduleOnly: {in: at.in}, wholePlace: at}
	for level, known := range places {
		if f, ok := r.findings[question{e: e, selected: selected, at: known, reach: reach(level)}]; ok {
			r.reach = max(r.reach, reach(level))
			return f
		}
	}
	outer := r.reach
	r.reach = anywhere
	f := r.descend(e, selected, at)
	r.findings[question{e: e, selected: selected, at: places[r.reach], reach: r.reach}] = f
	r.reach = max(r.reach, outer)
	return f
}

// once answers a question that names its own place, so that the asker's plays no part.
func (r *round) once(q question, answer func() finding) finding {
	f, ok := r.findings[q]
	if !ok {
		outer := r.reach
		f = answer()
		r.findings[q], r.reach = f, outer
	}
	return f
}

// reachOf tells how much of its place an expression's value may depend on.
func (r *round) reachOf(e expr.Expr) reach {
	level, ok := r.reaches[e]
	if ok {
		return level
	}
	var module addrs.Call
	switch e := e.(type) {
	case *expr.Symbol:
		level = wholePlace
	case *expr.Ref:
		module = e.Resource.Module
	case *expr.Named:
		module = e.Value.Module
	case *expr.ModuleRef:
		module = e.Module
	}
	if module != addrs.Root {
		level = moduleOnly
	}
	expr.Children(e, func(child expr.Expr) { level = max(level, r.reachOf(child)) })
	r.reaches[e] = level
	return level
}
