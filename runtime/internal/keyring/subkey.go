package keyring

import (
	"context"
	"crypto/cipher"
	"crypto/rand"
)

const subkeySize = 32

// Subkey encrypts the many records of one file, so that none of them can be moved to another.
type Subkey struct {
	cipher.AEAD
	// Sealed is the key as the file keeps it.
	Sealed []byte
}

// NewSubkey returns nil unless the ring encrypts. Once it has succeeded, the ring seals without asking anyone for a key.
func (r Ring) NewSubkey(ctx context.Context) (_ *Subkey, err error) {
	if !r.Encrypts() {
		return nil, nil
	}
	secret, key := make([]byte, subkeySize), &Subkey{}
	_, _ = rand.Read(secret) // It never fails.
	if key.Sealed, err = r.Seal(ctx, secret); err != nil {
		return nil, err
	}
	key.AEAD, err = newCipher(secret)
	return key, err
}

// OpenSubkey fails as Open does.
func (r Ring) OpenSubkey(ctx context.Context, sealed []byte) (cipher.AEAD, error) {
	opened, err := r.Open(ctx, sealed)
	if err != nil {
		return nil, err
	}
	if opened.shown == nil || len(opened.Content) != subkeySize {
		return nil, &Refusal{"is damaged: its key is not one"}
	}
	return newCipher(opened.Content)
}
