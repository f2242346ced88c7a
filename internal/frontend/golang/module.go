package golang

import (
	"fmt"
	"reflect"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Module declares a child module.
func (s *Scope) Module(name string, options Options) *Scope {
	p, pos := s.program, s.declare("a module")
	p.checkName(pos, "a module", name)
	m := &program.Module{Addr: s.module.Addr.Child(name), Name: name, Pos: pos, Parent: s.module, Position: len(s.module.Resources)}
	if first := p.config.ByCall[m.Addr]; first != nil {
		p.duplicate(pos, string(m.Addr), first.Pos)
		// Its contents are still checked, under an address that hides no more duplicates.
		m.Addr += addrs.Call(fmt.Sprintf("-%d", len(p.config.ByCall)))
	}
	m.Using = p.given(options.Using, pos, string(m.Addr))
	m.DependsOn = p.dependencies(options.DependsOn, string(m.Addr))
	p.config.ByCall[m.Addr] = m
	p.config.Modules = append(p.config.Modules, m)
	s.module.Children = append(s.module.Children, m)
	return &Scope{p, m}
}

// RepeatedModule is a module with instances as a program asks for it.
type RepeatedModule struct {
	Name string
	// One of ForEach and Count is set.
	ForEach, Count expr.Expr
	Options        Options
	// Declare fills the module and returns a Result, given the key and the element, or the index twice.
	Declare func(child *Scope, key, element expr.Expr) any
	Result  reflect.Type
}

// Repeat declares a module with instances, and returns the map or the list of their results.
func (s *Scope) Repeat(d RepeatedModule) expr.Expr {
	p, child := s.program, s.Module(d.Name, d.Options)
	m := child.module
	key := &expr.Symbol{Role: expr.CountIndex, Module: m.Addr, Pos: m.Pos}
	element := key
	if d.ForEach == nil {
		m.Count = p.closed(d.Count, m.Pos)
	} else {
		m.ForEach = asKeySet(p.closed(d.ForEach, m.Pos))
		key.Role, key.Of = expr.EachKey, m.ForEach
		element = &expr.Symbol{Role: expr.EachValue, Module: m.Addr, Of: m.ForEach, Pos: m.Pos}
		if !govalue.IsKeySet(m.ForEach) {
			element.Collection = &expr.Definition{Expr: &m.ForEach}
		}
	}
	results := child.results(d.Declare(child, key, element), govalue.ShapeOf(d.Result))
	p.returned[m] = true
	return results
}

// repeatedAround returns the nearest module at or above m that has instances, or else the root.
func repeatedAround(m *program.Module) *program.Module {
	for m.Parent != nil && !m.Repeats() {
		m = m.Parent
	}
	return m
}

// checkOpen refuses a declaration in a repeated module whose function has returned.
func (s *Scope) checkOpen(what string, pos diag.Pos) {
	if m := repeatedAround(s.module); s.program.returned[m] {
		s.program.report(diag.Errorf(pos, "%s is declared in %s after the function at %s has returned", what, s.module.Addr, m.Pos).
			Mend("The scope of a module with instances must not be kept. Declare this inside that function."))
	}
}

// checkDependsOn refuses what a DependsOn has taken out of a repeated module.
func (p *Program) checkDependsOn() {
	check := func(dependencies []program.Dependency, reader *program.Module, address fmt.Stringer) {
		for _, d := range dependencies {
			within := p.config.ByCall[d.Target.Resource.Module.Call()]
			if within != nil && d.Target.IsModule() {
				within = within.Parent
			}
			if within != nil && !repeatedAround(within).Addr.Contains(reader.Addr) {
				p.report(diag.Errorf(d.Pos, "DependsOn names %s from outside %s, which has instances", d.Target, repeatedAround(within).Addr).
					On(address.String(), "").Mend("Pass it what ForEachModule or CountModule returned."))
			}
		}
	}
	for _, r := range p.config.Resources {
		check(r.DependsOn, r.Module, &r.Addr)
	}
	for _, m := range p.config.Modules[1:] {
		check(m.DependsOn, m.Parent, addrs.ModuleTarget(m.Addr.Unkeyed()))
	}
}
