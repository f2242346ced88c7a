package convert

import (
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// isStatement tells the units that a function declares from those that are fields, or stay HCL.
func (d *directory) isStatement(u *unit) bool {
	return u.kept == "" && (d.isRoot() || u.kind != "output" && (u.kind != "variable" || u.variable.Validations != nil))
}

// needs lists the statements that must come before a unit.
func (p *printer) needs(u *unit) []*unit {
	needed := p.referred(u.expressions(p.original.Config)...)
	for _, name := range slices.Sorted(maps.Values(u.providers())) {
		needed = append(needed, p.byAddress["provider."+name])
	}
	return slices.DeleteFunc(needed, func(other *unit) bool {
		return other == nil || other == u || !p.isStatement(other) || !p.isRoot() && other.kind == "variable"
	})
}

// runs divides the statements into functions, each for one file. Go needs a value declared before its
// use, so a statement may move up, and a file whose blocks need each other's in turn gets several functions.
func (p *printer) runs() (runs [][]*unit) {
	left := slices.DeleteFunc(slices.Clone(p.units), func(u *unit) bool { return !p.isStatement(u) })
	needs, done := map[*unit][]*unit{}, map[*unit]bool{}
	for _, u := range left {
		needs[u] = p.needs(u)
	}
	for len(left) > 0 {
		var best []*unit
		for _, f := range p.files {
			run, whole := runIn(f, left, needs, done)
			if whole && run != nil {
				best = run
				break
			}
			if len(run) > len(best) {
				best = run
			}
		}
		if best == nil { // Modules use each other's outputs. The first refers to the others by name.
			best = []*unit{find(left, func(u *unit) bool { return u.call != nil })}
		}
		for _, u := range best {
			done[u] = true
		}
		if last := len(runs) - 1; last >= 0 && runs[last][0].file() == best[0].file() {
			runs[last] = append(runs[last], best...)
		} else {
			runs = append(runs, best)
		}
		left = slices.DeleteFunc(left, func(u *unit) bool { return done[u] })
	}
	return runs
}

// runIn lists the units of a file that need no other file's which are left, and reports whether those are all.
func runIn(f *sourceFile, left []*unit, needs map[*unit][]*unit, done map[*unit]bool) (run []*unit, whole bool) {
	ready := map[*unit]bool{}
	var visit func(u *unit) bool
	visit = func(u *unit) bool {
		if outcome, visited := ready[u]; visited || done[u] || u.file() != f {
			return outcome || done[u]
		}
		ready[u] = false
		if !slices.ContainsFunc(needs[u], func(other *unit) bool { return !visit(other) }) {
			ready[u], run = true, append(run, u)
		}
		return ready[u]
	}
	whole = true
	for _, u := range left {
		if u.file() == f && !visit(u) {
			whole = false
		}
	}
	return run, whole
}

// nameLocals keeps those in the graph that cannot be mere Go variables.
func (p *printer) nameLocals() {
	used := map[*unit]bool{}
	for _, u := range p.units {
		for _, local := range p.referred(u.expressions(p.original.Config)...) {
			if local.kind != "local" {
				continue
			}
			// A data source waits for the resources that it refers to directly.
			if used[local] = true; u.kept != "" || u.verbatim[everything] || u.kind == "data" && p.reachesResource(local) {
				p.giveName(local)
			}
		}
	}
	for _, u := range p.units {
		if u.kind == "local" && (!used[u] || proof.Impure(u.value.Expr) || proof.IsNull(u.value.Expr)) {
			p.giveName(u)
		}
	}
}

func (p *printer) reachesResource(local *unit) bool {
	return proof.Contains(local.value.Expr, func(e expr.Expr) bool {
		target := p.target(e)
		return target != nil && (target.resource != nil && target.resource.Addr.Mode == addrs.Managed ||
			target.kind == "local" && !target.named && p.reachesResource(target))
	})
}
