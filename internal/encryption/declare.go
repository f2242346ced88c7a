package encryption

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
)

// Key is a key provider that Go has described. Printing one shows none of its arguments.
type Key interface{ block() *Block }

type key struct{ described *Block }

func (k key) block() *Block { return k.described }

// NoKey stands for files that are not encrypted.
var NoKey Key = key{}

// NewKey describes a key provider. Empty strings are left out of its arguments, unless they are marked.
func NewKey(kind, name string, values map[string]cty.Value) Key {
	arguments := map[string]Argument{}
	for argument, value := range values {
		if !value.RawEquals(cty.StringVal("")) {
			arguments[argument] = Argument{Value: value}
		}
	}
	return key{&Block{Type: KeyProvider, Kind: kind, Name: name, Arguments: arguments}}
}

var keyName = regexp.MustCompile(`^[a-zA-Z_][\w-]*$`)

// Declare adds the blocks of the keys, and returns the target that writes with the first and reads with any.
func (c *Config) Declare(pos diag.Pos, keys []Key) (Target, diag.List) {
	if c.declared == nil {
		c.declared = map[*Block]string{}
	}
	var methods, names []string
	for _, k := range keys {
		if k == nil {
			return Target{}, diag.List{diag.Errorf(pos, "the key is nil").Mend("Make one with infra.Passphrase, or a package below runtime/key.")}
		}
		provider := k.block()
		if provider != nil && !keyName.MatchString(provider.Name) {
			// It is not quoted, since it may be a passphrase in the wrong place.
			return Target{}, diag.List{diag.Errorf(pos, "the key's name is not valid").
				Mend("Start it with a letter, and use only letters, digits, dashes and underscores.")}
		}
		if provider != nil {
			if slices.Contains(names, provider.Address()) {
				return Target{}, diag.List{diag.Errorf(pos, "two of these keys are named %q", provider.Name).
					Mend("Files know a key by its name. Keep the old key's, and give the new one another.")}
			}
			names = append(names, provider.Address())
		}
		if c.declared[provider] == "" {
			c.declared[provider] = c.addMethod(pos, provider)
		}
		methods = append(methods, c.declared[provider])
	}
	return Target{Pos: pos, Method: methods[0], Fallbacks: methods[1:]}, nil
}

// Under returns a copy whose state and plans have only the one key, unless that is nil.
func (c Config) Under(k Key) Config {
	if k == nil {
		return c
	}
	c.Blocks = maps.Clone(c.Blocks)
	only := Target{Method: c.addMethod(diag.Pos{}, k.block())}
	c.State, c.Plan = only, only
	return c
}

func (c *Config) addMethod(pos diag.Pos, described *Block) string {
	if described == nil {
		return c.add(Block{Type: Method, Kind: Unencrypted, Name: "plain", Pos: pos})
	}
	provider := *described
	provider.Pos, provider.Arguments = pos, maps.Clone(provider.Arguments)
	// Two stacks' keys may have one name. Files keep it, and the block gets another.
	if _, taken := c.Blocks[provider.Address()]; taken {
		provider.Arguments[AliasArgument] = Argument{Value: cty.StringVal(provider.Address())}
	}
	keys := Argument{Value: cty.StringVal(c.add(provider))}
	return c.add(Block{Type: Method, Kind: AESGCM, Name: provider.Name, Pos: pos, Arguments: map[string]Argument{KeysArgument: keys}})
}

// add numbers a name that is taken.
func (c *Config) add(b Block) (address string) {
	if c.Blocks == nil {
		c.Blocks = map[string]Block{}
	}
	for wish, n := b.Name, 2; c.Blocks[b.Address()].Name != ""; n++ {
		b.Name = fmt.Sprintf("%s_%d", wish, n)
	}
	c.Blocks[b.Address()] = b
	return b.Address()
}
