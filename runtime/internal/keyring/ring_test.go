package keyring

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/encryption"
)

// service is a key provider that costs nothing. Its key depends on its argument, and it is down if it has none.
type service struct{ secret string }

func init() {
	Register("service", func(a *Arguments) Source {
		var s service
		Take(a, "secret", &s.secret)
		return s
	})
}

func (s service) NewKey(ctx context.Context) (key, metadata []byte, err error) {
	key, err = s.Key(ctx, []byte(`{"n":1}`))
	return key, []byte(`{"n":1}`), err
}

func (s service) Key(_ context.Context, metadata []byte) ([]byte, error) {
	if s.secret == "" {
		return nil, errors.New("the service is down")
	}
	sum := sha256.Sum256(append([]byte(s.secret), metadata...))
	return sum[:], nil
}

const (
	plainState = `{"version": 4, "serial": 7, "lineage": "ours", "outputs": {"password": "hush"}}`
	blocks     = `
key_provider "service" "a" { secret = "a" }
key_provider "service" "b" { secret = "b" }
key_provider "service" "down" { encrypted_metadata_alias = "key_provider.service.a" }
key_provider "pbkdf2" "p" { passphrase = "a passphrase that is hush" }
method "aes_gcm" "a" { keys = key_provider.service.a }
method "aes_gcm" "b" { keys = key_provider.service.b }
method "aes_gcm" "down" { keys = key_provider.service.down }
method "aes_gcm" "p" { keys = key_provider.pbkdf2.p }
method "aes_gcm" "bound" {
  keys = key_provider.service.a
  aad  = [1, 2]
}
method "unencrypted" "plain" {}
`
)

func ringOf(t testing.TB, main string, fallbacks ...string) Ring {
	t.Helper()
	text := "method = method." + main + "\n"
	for _, fallback := range fallbacks {
		text += "fallback {\nmethod = method." + fallback + "\n"
	}
	t.Setenv(encryption.Variable, blocks+"state {\n"+text+strings.Repeat("}\n", 1+len(fallbacks)))
	ring, err := NewSet(encryption.Config{}, "").State()
	require.NoError(t, err)
	return ring
}

func sealed(t testing.TB, method string) []byte {
	t.Helper()
	file, err := ringOf(t, method).SealState(t.Context(), []byte(plainState))
	require.NoError(t, err)
	return file
}

func TestFilesAsPeopleSaveThemOpen(t *testing.T) {
	file := sealed(t, "aes_gcm.a")
	assert.NotContains(t, string(file), "hush")
	assert.NotEqual(t, file, sealed(t, "aes_gcm.a"), "each has a nonce of its own")
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, file, "", "\t"))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(file)
	require.NoError(t, err)
	for _, variant := range [][]byte{
		file, wide, slices.Concat([]byte("\ufeff"), file, []byte("\r\n")), bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte("\r\n")),
		bytes.Replace(file, []byte(`"serial":7,"lineage":"ours",`), nil, 1),
	} {
		opened, err := ringOf(t, "aes_gcm.a").OpenState(t.Context(), variant)
		require.NoError(t, err)
		assert.Equal(t, plainState, string(opened.Content))
	}
}

func TestAnyChangedOrMissingByteIsRefused(t *testing.T) {
	file, ring := sealed(t, "aes_gcm.a"), ringOf(t, "aes_gcm.a")
	for i := range file {
		changed := bytes.Clone(file)
		changed[i] ^= 1
		for _, damaged := range [][]byte{changed, file[:max(i, 1)]} {
			_, err := ring.OpenState(t.Context(), damaged)
			require.ErrorAs(t, err, new(*Refusal), "%s", damaged)
		}
	}
}

func TestFallbacks(t *testing.T) {
	ring := ringOf(t, "aes_gcm.b", "aes_gcm.down", "aes_gcm.a", "unencrypted.plain")
	for method, stale := range map[string]bool{"aes_gcm.b": false, "aes_gcm.a": true, "unencrypted.plain": true} {
		file := sealed(t, method)
		opened, err := ring.OpenState(t.Context(), file)
		require.NoError(t, err)
		assert.Equal(t, []any{plainState, stale, !stale}, []any{string(opened.Content), opened.Stale, ring.Settled(file)}, method)
	}
	_, err := ring.OpenState(t.Context(), sealed(t, "aes_gcm.bound"))
	assert.ErrorIs(t, err, ErrUnavailable, "the key that is down may be the right one")
	_, err = ringOf(t, "aes_gcm.a").OpenState(t.Context(), sealed(t, "aes_gcm.bound"))
	assert.ErrorContains(t, err, "the key is wrong")
}

func TestAbsurdKeyParametersAreRefusedUnused(t *testing.T) {
	for cause, metadata := range map[string]string{
		"iterations must be from": `{"salt": "AAAA", "iterations": 9000000000000, "hash_function": "sha512", "key_length": 32}`,
		"iterations must":         `{"salt": "AAAA", "iterations": -1, "hash_function": "sha512", "key_length": 32}`,
		"key_length":              `{"salt": "AAAA", "iterations": 1, "hash_function": "sha512", "key_length": 4000000000}`,
		"hash_function":           `{"salt": "AAAA", "iterations": 1, "hash_function": "md5", "key_length": 32}`,
		"salt":                    `{"iterations": 1, "hash_function": "sha512", "key_length": 32}`,
		"are not valid":           `[]`,
	} {
		file := envelope{Metadata: map[string][]byte{"key_provider.pbkdf2.p": []byte(metadata)}, data: make([]byte, 40)}.encode()
		_, err := ringOf(t, "aes_gcm.p").Open(t.Context(), file)
		assert.ErrorAs(t, err, new(*Refusal))
		assert.ErrorContains(t, err, cause)
	}
}

func TestMistakesInTheEnvironment(t *testing.T) {
	const uses = "\nmethod \"aes_gcm\" \"m\" { keys = key_provider.pbkdf2.k }\nstate { method = method.aes_gcm.m }"
	for text, want := range map[string]string{
		`key_provider "pbkdf2" "k" { passphrase = "hush" }` + uses:                          "at least 16 bytes",
		`key_provider "pbkdf2" "k" { passphrase = hush }` + uses:                            "cannot refer to anything",
		`key_provider "pbkdf2" "k" { passphrase = ["hush"] }` + uses:                        "passphrase must be a string",
		`key_provider "pbkdf2" "k" { passphrase = tonumber("hush") }` + uses:                "invalid function argument",
		`key_provider "pbkdf2" "k" { pasphrase = "hush" }` + uses:                           `does not support the argument "pasphrase"`,
		`key_provider "pbkdf2" "k" { passphrase = "hush }` + uses:                           "settings are not valid",
		`key_provider "pbkdf2" "other" {}` + uses:                                           "key_provider.pbkdf2.k is not declared",
		`key_provider "aws_kms" "k" {}` + strings.Replace(uses, "pbkdf2", "aws_kms", 1):     "runtime/key/kms",
		`key_provider "gcp_kms" "k" {}` + strings.Replace(uses, "pbkdf2", "gcp_kms", 1):     `no "gcp_kms" key provider`,
		blocks + "state {\nenforced = true\nmethod = method.unencrypted.plain\n}":           "is enforced",
		blocks + "state {\nfallback { method = method.aes_gcm.a }\n}":                       "a fallback, but no method",
		blocks + "state { method = method.aes_gcm.a }\nstate { method = method.aes_gcm.b }": "already a block state",
		blocks + "state { method = method.aes_gcm.down }":                                   "the service is down",
		`state { enforced = true }`:                                                         "is enforced",
		`{"state": "hush"}`:                                                                 "settings are not valid",
		`hush`:                                                                              "settings are not valid",
	} {
		t.Setenv(encryption.Variable, text)
		ring, err := NewSet(encryption.Config{}, "").State()
		if err == nil {
			_, err = ring.Seal(t.Context(), nil)
		}
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "hush")
	}
}

// FuzzOpen finds nothing that opens but the one state that was sealed.
func FuzzOpen(f *testing.F) {
	ring := ringOf(f, "aes_gcm.a", "aes_gcm.b")
	f.Add(sealed(f, "aes_gcm.a"))
	f.Add(sealed(f, "aes_gcm.b"))
	f.Add([]byte(plainState))
	f.Fuzz(func(t *testing.T, file []byte) {
		_, _ = ring.Settled(file), Lineage(file)
		if opened, err := ring.OpenState(t.Context(), file); err == nil && len(file) > 0 {
			require.Equal(t, plainState, string(opened.Content))
		}
	})
}

func FuzzEnvironment(f *testing.F) {
	f.Add(blocks + "state {\nmethod = method.aes_gcm.bound\nenforced = true\nfallback { method = method.aes_gcm.p }\n}")
	f.Add(`{"key_provider": {"pbkdf2": {"k": {"iterations": 1}}}, "method": {"aes_gcm": {"m": {"keys": "${key_provider.pbkdf2.k}"}}},
		"plan": {"method": "method.aes_gcm.m"}, "remote_state_data_sources": {"default": {"method": "method.aes_gcm.m"}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		// Functions could read any file, and a variable cannot hold a zero.
		if strings.ContainsAny(text, "(\x00") {
			return
		}
		t.Setenv(encryption.Variable, text)
		ring, _ := NewSet(encryption.Config{}, "").Plan()
		for _, m := range ring.methods {
			if !m.plain() {
				_, _ = m.key.source()
			}
		}
	})
}

func TestKeysMustProtectSomething(t *testing.T) {
	const blocks = `key_provider "pbkdf2" "p" { passphrase = "a passphrase that is hush" }
method "aes_gcm" "p" { keys = key_provider.pbkdf2.p }
`
	var reader encryption.Config
	_, problems := reader.Declare(diag.Pos{}, []encryption.Key{encryption.NewKey(encryption.Passphrase, "theirs", nil)})
	require.Empty(t, problems)
	for settings, refused := range map[string]bool{
		"": false, blocks: true, blocks + "state {}": true,
		blocks + "plan { method = method.aes_gcm.p }":                                    false,
		blocks + "remote_state_data_sources {\ndefault { method = method.aes_gcm.p }\n}": false,
	} {
		t.Setenv(encryption.Variable, settings)
		for _, program := range []encryption.Config{{}, reader} {
			if _, err := NewSet(program, "").State(); refused {
				assert.ErrorContains(t, err, "the state would not be encrypted", settings)
			} else {
				assert.NoError(t, err, settings)
			}
		}
	}
}
