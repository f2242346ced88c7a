package export

import "github.com/corbel-iac/corbel/internal/export/syntax"

// migrations writes the moved, import and removed blocks, all of them in the root.
func (w *writer) migrations() string {
	var page syntax.Page
	for _, move := range w.config.Moves {
		page.Block("moved", nil, func() {
			page.Attribute("from", syntax.Raw(move.From.String()))
			page.Attribute("to", syntax.Raw(move.To.String()))
		})
	}
	for _, adopted := range w.config.Imports {
		s := w.scope(w.root, "import."+adopted.To.String())
		page.Block("import", nil, func() {
			page.Attribute("to", syntax.Raw(adopted.To.String()))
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
