package keyring

import (
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"hash"
	"slices"
	"sync"

	"github.com/corbel-iac/corbel/internal/encryption"
)

const (
	minIterations = 200_000
	// maxIterations keeps a file from holding a command up for more than seconds.
	maxIterations = 10_000_000
	maxSalt       = 1024
)

var hashes = map[string]func() hash.Hash{"sha256": sha256.New, "sha512": sha512.New}

// derived is by passphrase and metadata. It spares a program that is run again, as for a saved plan, a second derivation.
var derived sync.Map

// derivation is the metadata of a key that comes from a passphrase.
type derivation struct {
	Salt       []byte `json:"salt"`
	Iterations int    `json:"iterations"`
	Hash       string `json:"hash_function"`
	KeyLength  int    `json:"key_length"`
}

// fault names what is out of bounds, or is empty.
func (d derivation) fault(saltLength, leastIterations int) string {
	switch {
	case d.Iterations < leastIterations || d.Iterations > maxIterations:
		return fmt.Sprintf("iterations must be from %d to %d", leastIterations, maxIterations)
	case hashes[d.Hash] == nil:
		return "hash_function must be sha256 or sha512"
	case !slices.Contains([]int{16, 24, 32}, d.KeyLength):
		return "key_length must be 16, 24 or 32"
	case saltLength < 1 || saltLength > maxSalt:
		return fmt.Sprintf("the salt must have from 1 to %d bytes", maxSalt)
	}
	return ""
}

type passphrase struct {
	text string
	// wanted has no salt.
	wanted     derivation
	saltLength int
}

func newPassphrase(a *Arguments) Source {
	p := &passphrase{wanted: derivation{Iterations: 600_000, Hash: "sha512", KeyLength: 32}, saltLength: 32}
	Take(a, "passphrase", &p.text)
	Take(a, "iterations", &p.wanted.Iterations)
	Take(a, "hash_function", &p.wanted.Hash)
	Take(a, "key_length", &p.wanted.KeyLength)
	Take(a, "salt_length", &p.saltLength)
	a.Require(p.text != "", "the passphrase is empty")
	a.Require(len(p.text) >= encryption.MinPassphrase, fmt.Sprintf("the passphrase must have at least %d bytes", encryption.MinPassphrase))
	fault := p.wanted.fault(p.saltLength, minIterations)
	a.Require(fault == "", fault)
	return p
}

func (p *passphrase) NewKey(ctx context.Context) (key, metadata []byte, err error) {
	d := p.wanted
	d.Salt = make([]byte, p.saltLength)
	_, _ = rand.Read(d.Salt) // It never fails.
	metadata, _ = json.Marshal(d)
	key, err = p.Key(ctx, metadata)
	return key, metadata, err
}

func (p *passphrase) Key(_ context.Context, metadata []byte) ([]byte, error) {
	var d derivation
	if json.Unmarshal(metadata, &d) != nil {
		return nil, ErrMetadata
	}
	if fault := d.fault(len(d.Salt), 1); fault != "" {
		return nil, fmt.Errorf("%w: %s", ErrMetadata, fault)
	}
	derive, _ := derived.LoadOrStore([2]string{p.text, string(metadata)}, sync.OnceValues(func() ([]byte, error) {
		return pbkdf2.Key(hashes[d.Hash], p.text, d.Salt, d.Iterations, d.KeyLength)
	}))
	return derive.(func() ([]byte, error))()
}

func (p *passphrase) wouldMake(metadata []byte) bool {
	var d derivation
	return json.Unmarshal(metadata, &d) == nil && len(d.Salt) == p.saltLength &&
		d.Iterations == p.wanted.Iterations && d.Hash == p.wanted.Hash && d.KeyLength == p.wanted.KeyLength
}
