// Package vault encrypts state under a key in the transit engine of Vault or OpenBao. It is OpenTofu's
// openbao key provider, which TF_ENCRYPTION and included HCL can name once the program imports this package.
//
// The token comes from BAO_TOKEN or VAULT_TOKEN, and never from the program. It needs
// to update MOUNT/datakey/plaintext/KEY and MOUNT/decrypt/KEY.
package vault

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/encryption"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
)

const kind = "openbao"

// Config says which key to use. KeyName is required.
type Config struct {
	// KeyName is the name of a key in the transit engine.
	KeyName string
	// Mount is the engine's path. Empty means "transit".
	Mount string
	// Address is the server's URL. It defaults to $BAO_ADDR, and then to $VAULT_ADDR.
	Address string
}

// New returns the key, for [infra.Encrypt] or [infra.DecryptWith]. Files record the name, so keep it.
func New(name string, c Config) infra.Key {
	address := cty.StringVal(c.Address)
	if c.Address != "" && !plainURL(c.Address) {
		address = address.Mark(marks.Sensitive)
	}
	return encryption.NewKey(kind, name, map[string]cty.Value{
		"key_name": cty.StringVal(c.KeyName), "transit_engine_path": cty.StringVal(c.Mount), "address": address,
	})
}

func plainURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil && u.RawQuery == ""
}

func init() { keyring.Register(kind, open) }

type source struct {
	address, token, mount, key string
	length                     int
	// associated is in base64.
	associated string
}

type metadata struct {
	Ciphertext []byte `json:"ciphertext"`
	Associated string `json:"associated_data,omitempty"`
}

func open(a *keyring.Arguments) keyring.Source {
	s := &source{mount: "transit", length: 32}
	keyring.Take(a, "key_name", &s.key)
	keyring.Take(a, "transit_engine_path", &s.mount)
	keyring.Take(a, "address", &s.address)
	keyring.Take(a, "token", &s.token)
	keyring.Take(a, "key_length", &s.length)
	keyring.Take(a, "associated_data", &s.associated)
	s.address, s.token = cmp.Or(s.address, setting("ADDR")), cmp.Or(s.token, setting("TOKEN"))
	a.Require(s.key != "", "the name of the transit key is empty")
	a.Require(s.length == 16 || s.length == 32, "key_length must be 16 or 32")
	a.Require(s.address != "", "the server has no address; set Address, or BAO_ADDR or VAULT_ADDR in the environment")
	a.Require(plainURL(s.address), "the server's address must be an http or https URL without credentials")
	return s
}

func (s *source) NewKey(ctx context.Context) (key, stored []byte, err error) {
	made, err := s.call(ctx, "datakey/plaintext", request{Bits: 8 * s.length, Associated: s.associated})
	if err != nil {
		return nil, nil, err
	}
	stored, err = json.Marshal(metadata{[]byte(made.Ciphertext), s.associated})
	return made.Plaintext, stored, err
}

func (s *source) Key(ctx context.Context, stored []byte) ([]byte, error) {
	var m metadata
	if json.Unmarshal(stored, &m) != nil || len(m.Ciphertext) == 0 {
		return nil, keyring.ErrMetadata
	}
	found, err := s.call(ctx, "decrypt", request{Ciphertext: string(m.Ciphertext), Associated: m.Associated})
	return found.Plaintext, err
}
