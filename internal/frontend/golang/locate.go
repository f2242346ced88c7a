package golang

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// route finds the address that a value stands for. It holds the keys of the module instances whose results were read on the way.
type route map[addrs.Call]addrs.Key

// follow replaces the locals and results that e starts from with what they stand for.
func (r route) follow(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Named:
		if e.Definition != nil {
			r.pass(e)
			return r.follow(*e.Definition.Expr)
		}
	case *expr.Attr:
		if x := r.follow(e.X); x != e.X {
			return r.follow(govalue.Attr(x, &govalue.Field{Name: e.Name}))
		}
	case *expr.Index:
		if x := r.follow(e.X); x != e.X {
			if _, list := x.(*expr.Tuple); list {
				return r.follow(govalue.At(x, e.Key))
			}
			return r.follow(govalue.Get(x, e.Key))
		}
	}
	return e
}

func (r route) pass(named *expr.Named) {
	if named.Value.Kind == addrs.Result {
		r[named.Value.Module] = named.Key
	}
}

// module finds the repeated module of which e is all results, or those of one instance.
func (r route) module(e expr.Expr) (addrs.Call, bool) {
	if whole := govalue.WholeModule(e); whole != nil {
		return whole.Module, true
	}
	switch e := e.(type) {
	case *expr.Object:
		// A record remembers nothing, but each of its fields tells what it was read from.
		for _, item := range e.Items {
			if named, ok := item.Value.(*expr.Named); ok && named.Value.Kind == addrs.Result && named.Value.Name == item.Key {
				r.pass(named)
				return named.Value.Module, true
			} else if member, ok := item.Value.(*expr.Attr); ok && member.Name == item.Key {
				return r.module(member.X)
			}
		}
	case *expr.Named:
		if r.pass(e); e.Value.Kind == addrs.Result && e.Value.Name == soleResult {
			return e.Value.Module, true
		} else if e.Definition != nil {
			return r.module(*e.Definition.Expr)
		}
	case *expr.Index:
		key, literal := govalue.LiteralKey(e.Key)
		if whole := govalue.WholeModule(r.follow(e.X)); whole != nil && literal {
			r[whole.Module] = key
			return whole.Module, true
		}
	case *expr.Attr:
		if followed := r.follow(e); followed != expr.Expr(e) {
			return r.module(followed)
		}
	}
	return addrs.Root, false
}

// from spells a module as seen from base. It fails outside base, and if the
// route lacks a key on the way. With all, the module's own key may be missing.
func (r route) from(base, m *program.Module, all bool) (addrs.Module, bool) {
	if m == base || m == nil {
		return addrs.Root, m == base && !all
	}
	parent, ok := r.from(base, m.Parent, false)
	key, keyed := r[m.Addr]
	return parent.Child(m.Name, key), ok && (keyed || all || !m.Repeats())
}

// wholeInstance finds the managed resource, or the instance of one, that e is.
func (p *Program) wholeInstance(e expr.Expr) (addrs.Target, bool) {
	return p.instanceFrom(p.config.Modules[0], e)
}

func (p *Program) instanceFrom(base *program.Module, e expr.Expr) (addrs.Target, bool) {
	r := route{}
	target, steps, ok := p.instanceOf(r.follow(e))
	if !ok || len(steps) > 0 {
		return target, false
	}
	target.Resource.Module, ok = r.from(base, p.config.ByCall[target.Resource.Module.Call()], false)
	return target, ok
}

func (p *Program) moduleFrom(base *program.Module, e expr.Expr) (addrs.Target, bool) {
	r := route{}
	call, found := r.module(e)
	module, ok := r.from(base, p.config.ByCall[call], true)
	return addrs.ModuleTarget(module), found && ok
}

// moduleBehind finds the repeated module whose results e is, or is a part of.
func moduleBehind(e expr.Expr) (addrs.Call, bool) {
	if whole := govalue.WholeModule(e); whole != nil {
		return whole.Module, true
	}
	switch e := e.(type) {
	case *expr.Named:
		return e.Value.Module, e.Value.Kind == addrs.Result
	case *expr.Attr:
		return moduleBehind(e.X)
	case *expr.Index:
		return moduleBehind(e.X)
	default:
		return addrs.Root, false
	}
}
