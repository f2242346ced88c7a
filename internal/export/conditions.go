package export

import (
	"github.com/corbel-iac/corbel/internal/config"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/expr"
)

// An anchor is the reference that OpenTofu demands of a condition. It refuses
// one without, even such a useful one as fileexists("app.zip").
type anchor struct {
	is func(expr.Expr) bool
	// alwaysTrue supplies the reference where it is missing.
	alwaysTrue syntax.Expr
}

var anyReference = anchor{
	is: func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Ref, *expr.Var, *expr.Secret:
			return true
		case *expr.Symbol:
			return fixedSymbols[e.Role] != ""
		default:
			return false
		}
	},
	alwaysTrue: syntax.Call("can", []syntax.Expr{syntax.Raw("path.module")}, false),
}

func referenceTo(v *config.Variable) anchor {
	return anchor{
		is: func(e expr.Expr) bool {
			variable, ok := e.(*expr.Var)
			return ok && variable.Name == v.Name
		},
		alwaysTrue: syntax.Call("can", []syntax.Expr{syntax.Raw("var." + v.Name)}, false),
	}
}

func (a anchor) occursIn(e expr.Expr) (found bool) {
	expr.Walk(e, func(e expr.Expr) bool {
		found = found || a.is(e)
		return !found
	})
	return found
}

func (s *scope) conditions(page *syntax.Page, kind string, conditions []config.Condition, needed anchor) {
	for _, condition := range conditions {
		holds := s.spellAt(kind, condition.Holds)
		if !needed.occursIn(condition.Holds) {
			holds = syntax.Binary("&&", needed.alwaysTrue, holds)
		}
		page.Block(kind, nil, func() {
			page.Attribute("condition", holds)
			page.Attribute("error_message", s.spellAt(kind, condition.Message))
		})
	}
}
