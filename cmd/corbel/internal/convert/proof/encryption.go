package proof

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/encryption"
)

// encryption compares the keys and their uses. It shows no argument.
func (c *comparison) encryption() {
	h, g := c.original.Encryption, c.converted.Encryption
	c.at("encryption", h.Pos, g.Pos)
	target := func(part string, first, second encryption.Target) {
		c.texts(part, fmt.Sprint(first.Methods(), " enforced: ", first.Enforced), fmt.Sprint(second.Methods(), " enforced: ", second.Enforced))
	}
	target("state", h.State, g.State)
	target("plan", h.Plan, g.Plan)
	target("remote_state_data_sources", h.Default, g.Default)
	for _, name := range union(h.Remote, g.Remote) {
		target("remote_state_data_source."+name, h.Remote[name], g.Remote[name])
	}
	for _, address := range union(h.Blocks, g.Blocks) {
		first, second := h.Blocks[address].Arguments, g.Blocks[address].Arguments
		c.texts(address, h.Blocks[address].Name, g.Blocks[address].Name)
		for _, name := range union(first, second) {
			one, other := first[name], second[name]
			unset := one.Value.Type() == cty.NilType
			if len(one.Problems) != len(other.Problems) || unset != (other.Value.Type() == cty.NilType) || !unset && !unmarked(one.Value).RawEquals(unmarked(other.Value)) {
				c.texts(address+"."+name, hidden, "another "+hidden)
			}
		}
	}
}

func unmarked(v cty.Value) cty.Value {
	bare, _ := v.UnmarkDeep()
	return bare
}
