package golang

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// parse reads an address that is relative to the scope.
func (s *Scope) parse(address string, pos diag.Pos) (addrs.Target, bool) {
	target, err := addrs.ParseTarget(address)
	if err != nil {
		s.program.report(diag.Errorf(pos, "%s", err).Mend("The command `state list` shows the addresses in state."))
		return target, false
	}
	if target.Resource.Mode == addrs.Data {
		s.program.report(diag.Errorf(pos, "%s is a data source", address).Mend("Data sources are read afresh on each run. Remove this line."))
		return target, false
	}
	target.Resource.Module = s.module.Addr.Unkeyed().Join(target.Resource.Module)
	return target, true
}

// Moved declares that what state has at an address is now to: a handle, a module or another address.
func (s *Scope) Moved(from string, to any) {
	p, pos := s.program, s.declare("a move")
	p.later = append(p.later, func() {
		move := program.Move{Pos: pos}
		var fromOK, toOK bool
		move.From, fromOK = s.parse(from, pos)
		if move.To, toOK = s.destination(to, pos); fromOK && toOK {
			p.config.Moves = append(p.config.Moves, move)
		}
	})
}

func (s *Scope) destination(to any, pos diag.Pos) (target addrs.Target, ok bool) {
	switch to := to.(type) {
	case string:
		return s.parse(to, pos)
	case Value, Resource:
		target, ok = s.program.wholeInstance(Of(to))
	default:
		v := reflect.ValueOf(to)
		ok = v.Kind() == reflect.Pointer && s.program.eachTarget(v, func(found addrs.Target) { target = found }, 0) == ""
	}
	if !ok {
		s.program.report(diag.Errorf(pos, "Moved is not given a managed resource, one of its instances, a module or an address to move to").
			Mend("Pass what Add, ForEach, Count or Module returned. Get or At picks an instance."))
	}
	return target, ok
}

func (p *Program) wholeInstance(e expr.Expr) (addrs.Target, bool) {
	target, steps, ok := p.instanceOf(e)
	return target, ok && len(steps) == 0
}

// Import declares that a resource adopts the object that has the ID, or else the identity.
func (s *Scope) Import(resource Resource, id, identity expr.Expr) {
	p, pos := s.program, s.declare("an import")
	imported := program.Import{Pos: pos}
	if id == expr.Null {
		return
	} else if id != nil {
		imported.ID, imported.Optional = p.closed(id, pos), mayBeNull(id)
	} else {
		imported.Identity = p.closed(identity, pos)
	}
	to := Of(resource)
	p.later = append(p.later, func() {
		target, ok := p.wholeInstance(to)
		if !ok {
			p.report(diag.Errorf(pos, "Import is not given a resource's handle").
				Mend("Pass what Add returned, or one instance from Get or At."))
			return
		}
		imported.To = addrs.Instance(target)
		p.config.Imports = append(p.config.Imports, imported)
	})
}

// Forget declares that a resource or a module leaves the state without being destroyed.
func (s *Scope) Forget(address string) {
	pos := s.declare("a removal")
	if target, ok := s.parse(address, pos); ok {
		s.program.config.Forgets = append(s.program.config.Forgets, program.Forget{Target: target, Pos: pos})
	}
}
