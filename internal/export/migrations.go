package export

import (
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// writeMoves writes each moved block in the module that its addresses start from.
func (w *writer) writeMoves() {
	for _, move := range w.config.Moves {
		page := &w.modules[move.Module].moves
		page.Block("moved", nil, func() {
			page.Attribute("from", syntax.Raw(move.From.String()))
			page.Attribute("to", syntax.Raw(move.To.String()))
		})
	}
}

// migrations writes the import and removed blocks, all of them in the root.
func (w *writer) migrations() string {
	var page syntax.Page
	for _, adopted := range w.config.Imports {
		s := w.scope(w.root, "import."+adopted.To.String())
		page.Block("import", nil, func() {
			if adopted.Optional {
				s.attribute(&page, "for_each", call("toset", call("compact", &expr.Tuple{Items: []expr.Expr{adopted.ID}})))
				adopted.ID = &expr.Symbol{Role: expr.EachValue}
			}
			s.attribute(&page, "for_each", adopted.ForEach)
			page.Attribute("to", s.destination(adopted))
			s.attribute(&page, "id", adopted.ID)
			s.attribute(&page, "identity", adopted.Identity)
		})
	}
	for _, forget := range w.config.Forgets {
		page.Block("removed", nil, func() {
			page.Attribute("from", syntax.Raw(forget.Target.String()))
			page.Block("lifecycle", nil, func() { page.Attribute("destroy", syntax.Raw("false")) })
		})
	}
	return page.String()
}

func call(name string, argument expr.Expr) expr.Expr {
	return &expr.Call{Name: name, Args: []expr.Expr{argument}}
}

func (s *scope) destination(adopted program.Import) syntax.Expr {
	if adopted.Keys == nil {
		return syntax.Raw(adopted.To.String())
	}
	prefix, steps := "", adopted.To.Resource.Module.Steps()
	for i, step := range steps {
		prefix += s.withKey(syntax.Raw("module."+step.Name+step.Key().String()), adopted.Keys[i]).String() + "."
	}
	return s.withKey(syntax.Raw(prefix+adopted.To.Resource.Local()+adopted.To.Key.String()), adopted.Keys[len(steps)])
}

// withKey adds a key to an address, unless it is nil.
func (s *scope) withKey(address syntax.Expr, key expr.Expr) syntax.Expr {
	if key == nil {
		return address
	}
	return address.Index(s.spell(key))
}
