// Package encryption is OpenTofu's encryption block as data, whether Go, HCL or the environment
// gave it. It says which keys there are and what each protects, and encrypts nothing itself.
package encryption

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
)

// The types of block that have a kind and a name.
const (
	KeyProvider = "key_provider"
	Method      = "method"
)

// The kinds that need no package of their own.
const (
	Passphrase  = "pbkdf2"
	AESGCM      = "aes_gcm"
	Unencrypted = "unencrypted"
)

// The arguments that tie blocks to one another and to files.
const (
	// KeysArgument holds the address of a method's key provider.
	KeysArgument = "keys"
	// AliasArgument takes the place of a key provider's address in files.
	AliasArgument = "encrypted_metadata_alias"
)

// Config is one encryption block, or several merged. Its zero value encrypts nothing.
type Config struct {
	// Blocks is by address.
	Blocks      map[string]Block
	State, Plan Target
	// Remote is for other stacks' states, by RemoteName. Default is for those that it lacks.
	Remote  map[string]Target
	Default Target
	// Pos is where the program sets its own encryption, in Go or in included HCL, if it does.
	Pos diag.Pos

	declared map[*Block]string
}

// Block is a key provider or a method.
type Block struct {
	Type, Kind, Name string
	Pos              diag.Pos
	Arguments        map[string]Argument
}

// Address is how other blocks refer to it.
func (b Block) Address() string { return b.Type + "." + b.Kind + "." + b.Name }

// Argument is a value, which is marked as sensitive if Go gave it and it is key material.
type Argument struct {
	Value cty.Value
	// Problems say why there is no value. They count only when the key is used, so that a program can be checked without it.
	Problems diag.List
}

// Target says how one kind of file is written and read. Methods are named by their addresses.
type Target struct {
	Pos diag.Pos
	// Method writes. It is empty if nothing is configured.
	Method    string
	Fallbacks []string
	// Enforced forbids the unencrypted method.
	Enforced bool
}

// Methods lists the methods in the order that a reader tries them.
func (t Target) Methods() []string {
	if t.Method == "" {
		return nil
	}
	return append([]string{t.Method}, t.Fallbacks...)
}

// RemoteName is the label of the block that is about a terraform_remote_state.
func RemoteName(addr addrs.Instance) string {
	return strings.TrimPrefix(strings.Replace(addr.String(), "data.terraform_remote_state.", "", 1), "module.")
}

// Merge lays top over c, argument by argument, and changes neither.
func (c Config) Merge(top Config) Config {
	merged := Config{
		Blocks: map[string]Block{}, Remote: map[string]Target{}, Pos: c.Pos, declared: c.declared,
		State: c.State.merge(top.State), Plan: c.Plan.merge(top.Plan), Default: c.Default.merge(top.Default),
	}
	for _, layer := range []Config{c, top} {
		for address, block := range layer.Blocks {
			arguments := map[string]Argument{}
			maps.Copy(arguments, merged.Blocks[address].Arguments)
			maps.Copy(arguments, block.Arguments)
			block.Arguments, block.Pos = arguments, cmp.Or(merged.Blocks[address].Pos, block.Pos)
			merged.Blocks[address] = block
		}
		for name, target := range layer.Remote {
			merged.Remote[name] = merged.Remote[name].merge(target)
		}
	}
	return merged
}

// CheckUsed refuses keys and methods that protect nothing, since whoever wrote them takes the state for encrypted.
func (c Config) CheckUsed() error {
	if c.State.Method != "" || c.State.Fallbacks != nil || c.Plan.Method != "" || c.Default.Method != "" || len(c.Remote) > 0 {
		return nil
	}
	for _, address := range slices.Sorted(maps.Keys(c.Blocks)) {
		if !c.inGo(address) {
			return diag.Errorf(c.Blocks[address].Pos, "the state would not be encrypted: %s is declared, but no state block names a method", address).
				Mend("Add state { method = method.aes_gcm.NAME }, or call infra.Encrypt. A state that is plain now needs an unencrypted fallback for one run.\n"+
					"To keep it plain, remove the keys and methods from the encryption block and from %s.", Variable)
		}
	}
	return nil
}

// inGo reports whether a block is a method that Go has declared, for another stack's state, or the key of one.
func (c Config) inGo(address string) bool {
	for _, method := range c.declared {
		if address == method || c.Blocks[method].Arguments[KeysArgument].Value.RawEquals(cty.StringVal(address)) {
			return true
		}
	}
	return false
}

// Include takes in the block of included HCL. Go may have given the keys of other stacks, under names of their own.
func (c *Config) Include(loaded Config) (problems diag.List) {
	if c.Pos.Line != 0 {
		problems = append(problems, diag.Errorf(loaded.Pos, "encryption is already set at %s", c.Pos).Mend("Remove one of them."))
	}
	for _, address := range slices.Sorted(maps.Keys(loaded.Blocks)) {
		if first, taken := c.Blocks[address]; taken && problems == nil {
			problems = append(problems, diag.Errorf(loaded.Blocks[address].Pos, "%s is already declared at %s", address, first.Pos).
				Mend("Call tf.Include before that line."))
		}
	}
	merged := c.Merge(loaded)
	merged.Pos = loaded.Pos
	*c = merged
	return problems
}

func (t Target) merge(top Target) Target {
	if top.Fallbacks == nil {
		top.Fallbacks = t.Fallbacks
	}
	return Target{cmp.Or(top.Pos, t.Pos), cmp.Or(top.Method, t.Method), top.Fallbacks, top.Enforced || t.Enforced}
}
