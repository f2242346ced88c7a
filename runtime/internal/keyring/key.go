package keyring

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"
	"sync"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/encryption"
)

// Source gives the keys that encrypt files. Metadata is JSON, and is stored in clear beside what its key encrypted.
type Source interface {
	NewKey(ctx context.Context) (key, metadata []byte, err error)
	Key(ctx context.Context, metadata []byte) ([]byte, error)
}

// lasting is a Source whose keys are slow to make, so that one which has opened a file goes on to write.
type lasting interface {
	// wouldMake reports whether NewKey could have given the metadata.
	wouldMake(metadata []byte) bool
}

// kinds has the sources that are compiled into the program. Only init functions write it.
var kinds = map[string]func(*Arguments) Source{encryption.Passphrase: newPassphrase}

// packages has those below runtime/key, by the kind that each registers.
var packages = map[string]string{"aws_kms": "kms", "openbao": "vault"}

// Register adds a kind of key provider. open touches nothing, and reports mistakes to its arguments.
func Register(kind string, open func(*Arguments) Source) { kinds[kind] = open }

// key is a key provider, which is asked for each key once.
type key struct {
	// name is the one that files know it by.
	name   string
	source func() (Source, error)

	// Writing has a lock of its own, so that a rescue file never waits for a key service.
	writeMu sync.Mutex
	writing *dataKey
	readMu  sync.Mutex
	read    map[string]*dataKey
}

type dataKey struct {
	cipher.AEAD
	metadata []byte
}

func newKey(block encryption.Block) (*key, error) {
	k, arguments := &key{name: block.Address(), read: map[string]*dataKey{}}, &Arguments{block: block}
	Take(arguments, encryption.AliasArgument, &k.name)
	open := kinds[block.Kind]
	switch name := packages[block.Kind]; {
	case open == nil && name != "":
		return nil, diag.Errorf(block.Pos, "the program lacks the %s key provider", block.Kind).
			Mend("Add: import _ %q", "github.com/corbel-iac/corbel/runtime/key/"+name)
	case open == nil:
		return nil, diag.Errorf(block.Pos, "Corbel has no %q key provider", block.Kind).
			Mend("It has pbkdf2, aws_kms and openbao. Rotate to one of those with OpenTofu.")
	}
	k.source = sync.OnceValues(func() (Source, error) { return open(arguments), arguments.finish() })
	return k, arguments.problems.Err()
}

// newCipher returns AES-GCM whose output is a random nonce, the ciphertext and the tag.
func newCipher(secret []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(secret)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (k *key) forWriting(ctx context.Context) (*dataKey, error) {
	k.writeMu.Lock()
	defer k.writeMu.Unlock()
	if k.writing != nil {
		return k.writing, nil
	}
	source, err := k.source()
	if err != nil {
		return nil, k.unavailable(err)
	}
	made := &dataKey{}
	var secret []byte
	if secret, made.metadata, err = source.NewKey(ctx); err == nil {
		made.AEAD, err = newCipher(secret)
	}
	if err != nil {
		return nil, k.unavailable(err)
	}
	k.readMu.Lock()
	defer k.readMu.Unlock()
	k.writing, k.read[string(made.metadata)] = made, made
	return made, nil
}

func (k *key) forReading(ctx context.Context, metadata []byte) (*dataKey, error) {
	k.readMu.Lock()
	defer k.readMu.Unlock()
	if known := k.read[string(metadata)]; known != nil {
		return known, nil
	}
	source, err := k.source()
	if err != nil {
		return nil, k.unavailable(err)
	}
	found := &dataKey{metadata: metadata}
	secret, err := source.Key(ctx, metadata)
	if errors.Is(err, ErrMetadata) {
		return nil, &Refusal{"is damaged: " + err.Error()}
	}
	if err == nil {
		found.AEAD, err = newCipher(secret)
	}
	if err != nil {
		return nil, k.unavailable(err)
	}
	k.read[string(metadata)] = found
	return found, nil
}

func (k *key) unavailable(err error) error {
	return fmt.Errorf("%w from %s: %w", ErrUnavailable, k.name, err)
}

// proven follows a file that the key has opened.
func (k *key) proven(used *dataKey) {
	source, _ := k.source()
	k.writeMu.Lock()
	defer k.writeMu.Unlock()
	if slow, ok := source.(lasting); ok && k.writing == nil && slow.wouldMake(used.metadata) {
		k.writing = used
	}
}
