package export

import (
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// noteEphemerals tells each module which of the names in it stand for something ephemeral.
func (w *writer) noteEphemerals() {
	note := func(m *module, names ...string) {
		if m.ephemerals == nil {
			m.ephemerals = map[string]bool{}
		}
		for _, name := range names {
			m.ephemerals[name] = true
		}
	}
	for _, v := range w.config.Variables {
		if v.Ephemeral {
			if note(w.root, "var."+v.Name); w.variables[v.Name].fallback != "" {
				note(w.root, "local."+v.Name)
			}
		}
	}
	for _, v := range w.config.Values {
		switch m := w.modules[v.Addr.Module]; {
		case m == nil || !v.IsEphemeral():
		case v.Addr.Kind == addrs.Local:
			note(m, "local."+w.localNames[v.Addr])
		case v.Addr.Kind == addrs.Input:
			note(m, "var."+v.Addr.Name)
		default:
			note(m.parent, "module."+m.Name, "module."+m.Name+"."+v.Addr.Name)
		}
	}
}

// ephemeral reports whether the ports on its way must be declared so.
func (c crossing) ephemeral() bool {
	output := c.steps[max(0, strings.LastIndexByte(c.steps, '.')):]
	return !c.ordersOnly && (strings.HasPrefix(c.source, "ephemeral.") || c.owner.ephemerals[c.source+output])
}

// ephemeralSearch returns a test for expressions that refer to something ephemeral.
func ephemeralSearch(c *program.Config) func(expr.Expr) bool {
	if !c.HasEphemerals() {
		return func(expr.Expr) bool { return false }
	}
	var memo expr.Memo[expr.Expr, bool]
	var refers func(expr.Expr) bool
	refers = func(e expr.Expr) bool {
		return memo.Do(e, func() (found bool) {
			switch e := e.(type) {
			case *expr.Applying:
				return true
			case *expr.Ref:
				return e.Resource.Mode == addrs.Ephemeral
			case *expr.Var:
				return slices.ContainsFunc(c.Variables, func(v *program.Variable) bool { return v.Name == e.Name && v.Ephemeral })
			case *expr.Named:
				return c.ByValue[e.Value].IsEphemeral()
			case *expr.ModuleRef:
				return slices.ContainsFunc(c.ByCall[e.Module].Results, (*program.Value).IsEphemeral)
			}
			expr.Children(e, func(child expr.Expr) { found = found || refers(child) })
			return found
		})
	}
	return refers
}
