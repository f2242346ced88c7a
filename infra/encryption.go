package infra

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/encryption"
	"github.com/corbel-iac/corbel/internal/marks"
)

// Key encrypts files. [Passphrase] makes one, and so do the packages below runtime/key.
// Files record a key's name, so it must keep that name for as long as it is to open them.
type Key interface{ encryption.Key }

// Passphrase is a key that is derived from a text of at least 16 bytes, such as the
// value of an environment variable. The text is checked when a file needs it, and is never exported.
func Passphrase(name, text string) Key {
	return encryption.NewKey(encryption.Passphrase, name, map[string]cty.Value{"passphrase": cty.StringVal(text).Mark(marks.Sensitive)})
}

// Unencrypted stands for plain files. As a fallback it lets a plain state be encrypted,
// and as the main key, with the old one as a fallback, it turns encryption off.
func Unencrypted() Key { return encryption.NoKey }

// Encrypt encrypts the state, its backups and journal, rescue files and saved plans, in the root scope.
// What was written with a fallback can be read too, and the next command that locks the state puts it under the key.
func Encrypt(s *Scope, key Key, fallbacks ...Key) { s.open().Encrypt(chain(key, fallbacks)) }

// DecryptWith gives the keys of another stack whose state is encrypted.
func DecryptWith(key Key, fallbacks ...Key) StackOption {
	keys := chain(key, fallbacks)
	return StackOption{keys: &keys}
}

func chain(key Key, fallbacks []Key) []encryption.Key {
	keys := []encryption.Key{key}
	for _, fallback := range fallbacks {
		keys = append(keys, fallback)
	}
	return keys
}
