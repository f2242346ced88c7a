package export

import (
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
)

// checkBlocks writes the checks of a module. HCL has no fatal ones, but an output's precondition does the same.
func (w *writer) checkBlocks(page *syntax.Page, m *module) {
	for _, c := range w.checks[m.Module] {
		s := w.scope(m, c.Node.ID)
		if c.Fatal {
			page.Block("output", []string{"corbel_assert_" + c.Name}, func() {
				page.Attribute("value", syntax.Raw("null"))
				s.conditions(page, "precondition", c.Asserts)
			})
			continue
		}
		page.Block("check", []string{c.Name}, func() {
			if c.Data != nil {
				w.resourceBlock(page, m, c.Data)
			}
			s.conditions(page, "assert", c.Asserts)
		})
	}
}

func checksByModule(c *program.Config) map[*program.Module][]*program.Check {
	checks := map[*program.Module][]*program.Check{}
	for _, check := range c.Checks {
		checks[check.Module] = append(checks[check.Module], check)
	}
	return checks
}
