package encryption

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// MinPassphrase is the least number of bytes in a passphrase. Real tokens and secret keys are longer.
const MinPassphrase = 16

// Material is an argument that opens a key.
type Material struct {
	Block          Block
	Argument, Text string
}

// Materials lists those that are known, by their blocks' addresses.
func (c Config) Materials() (found []Material) {
	for _, address := range slices.Sorted(maps.Keys(c.Blocks)) {
		for _, name := range []string{"passphrase", "token", "secret_key"} {
			value, _ := c.Blocks[address].Arguments[name].Value.Unmark()
			if value.Type() == cty.String && !value.IsNull() && len(value.AsString()) >= MinPassphrase {
				found = append(found, Material{c.Blocks[address], name, strings.TrimRight(value.AsString(), "\r\n")})
			}
		}
	}
	return found
}
