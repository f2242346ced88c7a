package golang

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Local gives a value a name in the scope's module, and returns the reference to it. What is unset stays so.
func (s *Scope) Local(name string, e expr.Expr) expr.Expr {
	p, pos := s.program, s.declare("a local")
	p.checkName(pos, "a local", name)
	addr := addrs.Value{Module: s.module.Addr, Kind: addrs.Local, Name: name}
	if first, ok := p.locals[addr]; ok {
		p.duplicate(pos, addr.String(), first)
		return e
	}
	if p.locals[addr] = pos; govalue.IsUnset(e) {
		return e
	}
	return &expr.Named{Value: addr, Definition: s.define(addrs.Local, name, e, pos)}
}

func (s *Scope) define(kind addrs.ValueKind, name string, e expr.Expr, pos diag.Pos) *expr.Definition {
	p := s.program
	v := &program.Value{Addr: addrs.Value{Module: s.module.Addr, Kind: kind, Name: name}, Pos: pos, Module: s.module, Expr: p.closed(e, pos)}
	if first := p.config.ByValue[v.Addr]; first != nil && first.Pos.IsHCL() {
		p.duplicate(pos, v.Addr.String(), first.Pos)
	}
	p.config.Declare(v)
	return &expr.Definition{Expr: &v.Expr}
}

// behindLocal returns what e stands for if it is a local of a Go program, and else nil.
func behindLocal(e expr.Expr) expr.Expr {
	if named, ok := e.(*expr.Named); ok && named.Value.Kind == addrs.Local && named.Definition != nil {
		return *named.Definition.Expr
	}
	return nil
}

// waitThroughLocals keeps a name from changing when a data source is read. It waits only for
// the resources that it refers to directly, so those behind a local become its DependsOn.
func waitThroughLocals(r *program.Resource) {
	seen := map[addrs.Target]bool{}
	for _, d := range r.DependsOn {
		seen[d.Target] = true
	}
	var behind []expr.Expr
	queued := map[expr.Expr]bool{}
	search := func(e expr.Expr, direct bool) {
		expr.Walk(e, func(e expr.Expr) bool {
			if ref, ok := e.(*expr.Ref); ok && ref.Resource.Mode == addrs.Managed {
				target := addrs.Target{Resource: ref.Resource.Unkeyed()}
				if !seen[target] && !direct {
					r.DependsOn = append(slices.Clip(r.DependsOn), program.Dependency{Target: target, Pos: r.Pos})
				}
				seen[target] = true
			} else if value := behindLocal(e); value != nil && !queued[value] {
				queued[value], behind = true, append(behind, value)
			}
			return true
		})
	}
	if over, _ := r.Over(); over != nil {
		search(over, true)
	}
	r.Body.Each(func(_ string, e expr.Expr) { search(e, true) })
	for ; len(behind) > 0; behind = behind[1:] {
		search(behind[0], false)
	}
}

func (p *Program) finishLocals() {
	for _, r := range p.config.Resources {
		if r.Addr.Mode != addrs.Managed && len(p.locals) > 0 && !r.Pos.IsHCL() {
			waitThroughLocals(r)
		}
	}
}
