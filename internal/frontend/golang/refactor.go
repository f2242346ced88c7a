package golang

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// parse reads an address that is relative to the scope, and spells it as seen from base.
func (s *Scope) parse(address string, base *program.Module, pos diag.Pos) (addrs.Target, bool) {
	target, err := addrs.ParseTarget(address)
	if err != nil {
		s.program.report(diag.Errorf(pos, "%s", err).Mend("The command `state list` shows the addresses in state."))
		return target, false
	}
	if target.Resource.Mode == addrs.Data {
		s.program.report(diag.Errorf(pos, "%s is a data source", address).Mend("Data sources are read afresh on each run. Remove this line."))
		return target, false
	}
	if target.Resource.Mode == addrs.Ephemeral {
		s.program.report(diag.Errorf(pos, "%s is an ephemeral resource", address).Mend("No state holds one. Remove this line."))
		return target, false
	}
	target.Resource.Module = s.module.Addr.Unkeyed().Below(base.Addr.Unkeyed()).Join(target.Resource.Module)
	return target, true
}

// Moved declares that what state has at an address is now to: a handle, a module or another
// address. Inside a repeated module it holds for each instance, so neither end can be outside.
func (s *Scope) Moved(from string, to any) {
	p, pos, base := s.program, s.declare("a move"), repeatedAround(s.module)
	p.later = append(p.later, func() {
		move := program.Move{Module: base.Addr, Pos: pos}
		var ok bool
		if move.From, ok = s.parse(from, base, pos); !ok {
			return
		}
		if address, isAddress := to.(string); isAddress {
			move.To, ok = s.parse(address, base, pos)
		} else if move.To, ok = p.destination(to, base, move.From.IsModule()); !ok {
			mend := "Pass what Add, ForEach, Count or Module returned, or the result of a module with instances. Get or At picks an instance."
			if base.Repeats() {
				mend += " It must be inside " + string(base.Addr) + ", as this move is."
			}
			p.report(diag.Errorf(pos, "Moved is not given a managed resource, one of its instances, a module or an address to move to").Mend("%s", mend))
		}
		if ok {
			p.config.Moves = append(p.config.Moves, move)
		}
	})
}

// destination finds the address of to, as seen from base. A module's result that is a handle can stand for either.
func (p *Program) destination(to any, base *program.Module, preferModule bool) (target addrs.Target, ok bool) {
	switch v := reflect.ValueOf(to); {
	case !v.IsValid():
		return target, false
	case govalue.IsValue(v.Type()) || govalue.ShapeOf(v.Type()).IsRecord():
		e := govalue.Of(to)
		resource, isResource := p.instanceFrom(base, e)
		if module, isModule := p.moduleFrom(base, e); isModule && (preferModule || !isResource) {
			return module, true
		}
		return resource, isResource
	case v.Kind() == reflect.Pointer && p.eachTarget(v, func(found addrs.Target) { target = found }, 0) == "":
		module, ok := route{}.from(base, p.config.ByCall[target.Resource.Module.Call()], true)
		return addrs.ModuleTarget(module), ok
	default:
		return target, false
	}
}

// Import declares that a resource adopts the object that has the ID, or else the identity.
func (s *Scope) Import(resource govalue.Resource, id, identity expr.Expr) {
	p, pos := s.program, s.declare("an import")
	imported := program.Import{Pos: pos}
	if id == expr.Null {
		return
	}
	if id != nil {
		imported.ID, imported.Optional = p.closed(id, pos), govalue.MayBeNull(id)
	} else {
		imported.Identity = p.closed(identity, pos)
	}
	to := govalue.Of(resource)
	p.later = append(p.later, func() {
		target, ok := p.wholeInstance(to)
		if !ok {
			p.report(diag.Errorf(pos, "Import is not given a resource's handle").
				Mend("Pass what Add returned, or one instance from Get or At. For one in a module with instances, take its handle from that instance's result."))
			return
		}
		imported.To = addrs.Instance(target)
		p.config.Imports = append(p.config.Imports, imported)
	})
}

// Forget declares that a resource or a module leaves the state without being destroyed.
func (s *Scope) Forget(address string) {
	pos := s.declare("a removal")
	if target, ok := s.parse(address, s.program.config.Modules[0], pos); ok {
		s.program.config.Forgets = append(s.program.config.Forgets, program.Forget{Target: target, Pos: pos})
	}
}
