package golang

import (
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/frontend/golang/flow"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// inLoaded is reaches for a tree that came from HCL, which the finer analyses cannot read: it has no traits, and its calls
// may have any arguments. So any secret that it refers to counts. One that only a provider's schema knows of does not.
func (s sensitivity) inLoaded(e expr.Expr) (found bool) {
	c := s.program.config
	expr.Walk(e, func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Var:
			found = found || s.reaches(e, nil)
		case *expr.Named:
			found = found || s.inLoadedValue(c.ByValue[e.Value])
		case *expr.ModuleRef:
			for _, v := range c.Values {
				found = found || v.Addr.Module == e.Module && v.Addr.Kind == addrs.Result && s.inLoadedValue(v)
			}
		case *expr.Attr:
			if ref, ok := withoutIndex(e.X).(*expr.Ref); ok {
				found = found || s.inInstance(c.ByAddr[ref.Resource], flow.Part{e.Name})
				return false
			}
		case *expr.Ref:
			found = found || s.inInstance(c.ByAddr[e.Resource], nil)
		case *expr.Symbol:
			found = found || e.Module != addrs.Root && s.inElement(e, nil)
		case *expr.Call:
			found = found || e.Name == "sensitive"
			if flow := funcs.Named(e.Name).Flow(0); flow == funcs.Reveals || flow == funcs.Outlines {
				return false
			}
		}
		return !found
	})
	return found
}

func withoutIndex(e expr.Expr) expr.Expr {
	if index, ok := e.(*expr.Index); ok {
		return index.X
	}
	return e
}

// inLoadedValue takes a value that either side declares, or nil.
func (s sensitivity) inLoadedValue(v *program.Value) bool {
	return v != nil && s.once(question{value: v}, nil, func() bool {
		switch {
		case v.Sensitive || v.Variable != nil && v.Variable.Sensitive:
			return true
		case v.Pos.IsHCL():
			return s.inLoaded(v.Expr)
		default:
			return s.reaches(v.Expr, nil)
		}
	})
}

func (s sensitivity) inLoadedBody(body expr.Body, p flow.Part) (found bool) {
	body.Each(func(path string, e expr.Expr) {
		name, _, _ := strings.Cut(path, ".")
		_, wanted := p.OfMember(name)
		found = found || wanted && !p.IsOutline() && s.inLoaded(e)
	})
	return found
}
