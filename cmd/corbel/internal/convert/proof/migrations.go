package proof

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
)

func pointers[T any](list []T) []*T {
	each := make([]*T, len(list))
	for i := range list {
		each[i] = &list[i]
	}
	return each
}

func (c *comparison) migrations() {
	h, g := c.original, c.converted
	pairUp(c, pointers(h.Moves), pointers(g.Moves), func(move *program.Move) (string, diag.Pos) {
		absolute := move.Absolute()
		return fmt.Sprintf("moved %s to %s", absolute.From, absolute.To), move.Pos
	}, func(first, second *program.Move) {
		within := func(s *side, move *program.Move) string {
			if repeated := s.ByCall[move.Module].Repeated; repeated != nil {
				return string(repeated.Addr)
			}
			return ""
		}
		c.texts("in each instance of", within(h, first), within(g, second))
	})
	pairUp(c, pointers(h.Forgets), pointers(g.Forgets), func(forget *program.Forget) (string, diag.Pos) {
		return "removed " + forget.Target.String(), forget.Pos
	}, func(_, _ *program.Forget) {})
	pairUp(c, pointers(h.Removals), pointers(g.Removals), func(removal *program.Removal) (string, diag.Pos) {
		return "removed " + removal.Resource.String(), removal.Provisioners[0].Pos
	}, func(h, g *program.Removal) { c.provisioners(h.Provisioners, g.Provisioners) })
	pairUp(c, pointers(h.Imports), pointers(g.Imports), func(imported *program.Import) (string, diag.Pos) {
		return "import " + imported.To.String(), imported.Pos
	}, func(h, g *program.Import) {
		c.flags(h, g, "Optional") // A null ID is an error in HCL.
		c.expressions("id", h.ID, g.ID, Converted(cty.String))
		c.expressions("identity", h.Identity, g.Identity, Use{})
		c.expressions("for_each", h.ForEach, g.ForEach, Use{})
		for i := range max(len(h.Keys), len(g.Keys)) {
			c.expressions("to", at(h.Keys, i), at(g.Keys, i), Use{})
		}
	})
}
