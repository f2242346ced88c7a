// Package keyring encrypts and decrypts files in OpenTofu's format, with the keys that a configuration names.
package keyring

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Ring is the methods of one kind of file: the first writes, and any may read.
// Its zero value encrypts nothing. It is safe for concurrent use.
type Ring struct{ methods []method }

// method has no key if it leaves files plain.
type method struct {
	key *key
	aad []byte
}

func (m method) plain() bool { return m.key == nil }

// HasKeys reports whether any method has a key.
func (r Ring) HasKeys() bool {
	return slices.ContainsFunc(r.methods, func(m method) bool { return !m.plain() })
}

// Encrypts reports whether what the ring writes is encrypted.
func (r Ring) Encrypts() bool { return len(r.methods) > 0 && !r.methods[0].plain() }

// HasFallback reports whether the ring reads what it would not write.
func (r Ring) HasFallback() bool { return len(r.methods) > 1 }

// ReadsPlain reports whether the ring accepts a file that is not encrypted.
func (r Ring) ReadsPlain() bool {
	return len(r.methods) == 0 || slices.ContainsFunc(r.methods, method.plain)
}

// OrPlain is the ring for a file that need not prove where it comes from, such as one that the user names.
func (r Ring) OrPlain() Ring { return Ring{append(slices.Clip(r.methods), method{})} }

// String says what the ring makes of a file.
func (r Ring) String() string {
	if r.Encrypts() {
		return "encrypted with " + r.methods[0].key.name
	}
	return "unencrypted"
}

// Seal returns the file that holds the content, which is the content itself unless the ring encrypts.
func (r Ring) Seal(ctx context.Context, content []byte) ([]byte, error) {
	return r.seal(ctx, content, nil)
}

// SealState is Seal for a state.
func (r Ring) SealState(ctx context.Context, state []byte) ([]byte, error) {
	if !r.Encrypts() {
		return state, nil
	}
	return r.seal(ctx, state, identityOf(state))
}

func (r Ring) seal(ctx context.Context, content []byte, shown *identity) ([]byte, error) {
	if !r.Encrypts() {
		return content, nil
	}
	m := r.methods[0]
	k, err := m.key.forWriting(ctx)
	if err != nil {
		return nil, err
	}
	return envelope{shown, map[string][]byte{m.key.name: k.metadata}, k.Seal(nil, nil, content, m.aad)}.encode(), nil
}

// Opened is the content of a file.
type Opened struct {
	Content []byte
	// Stale tells that a fallback read it.
	Stale bool
	shown *identity
}

// Open returns a *Refusal if the fault is the file's, and another error if a key cannot be had. An empty file is empty.
func (r Ring) Open(ctx context.Context, file []byte) (Opened, error) {
	e, err := decodeEnvelope(file)
	switch {
	case err != nil || len(file) == 0:
		return Opened{}, err
	case e == nil && !r.ReadsPlain():
		return Opened{}, ErrPlain
	case e == nil:
		return Opened{Content: file, Stale: r.Encrypts()}, nil
	case !r.HasKeys():
		return Opened{}, ErrNoKey
	}
	return r.decrypt(ctx, e)
}

// OpenState is Open for a state. Early releases of OpenTofu show neither its serial nor its lineage.
func (r Ring) OpenState(ctx context.Context, file []byte) (Opened, error) {
	opened, err := r.Open(ctx, file)
	if opened.shown != nil && *opened.shown != (identity{}) && *opened.shown != *identityOf(opened.Content) {
		return Opened{}, &Refusal{"was changed: the serial or the lineage that it shows is not the one that is encrypted in it"}
	}
	return opened, err
}

func (r Ring) decrypt(ctx context.Context, e *envelope) (Opened, error) {
	var tried, unavailable error
	var names []string
	for i, m := range r.methods {
		if m.plain() {
			continue
		}
		names = append(names, m.key.name)
		metadata, named := e.Metadata[m.key.name]
		if !named {
			continue
		}
		k, err := m.key.forReading(ctx, metadata)
		if err != nil {
			unavailable = cmp.Or(unavailable, err)
			continue
		}
		if content, err := k.Open(nil, nil, e.data, m.aad); err == nil {
			m.key.proven(k)
			return Opened{content, i > 0, e.identity}, nil
		}
		tried = &Refusal{fmt.Sprintf("cannot be decrypted with %s: the key is wrong, or the file was changed", m.key.name)}
	}
	if err := cmp.Or(unavailable, tried); err != nil {
		return Opened{}, err
	}
	stored := slices.Sorted(maps.Keys(e.Metadata))
	return Opened{}, &Refusal{fmt.Sprintf("is encrypted under the name %.100q, and the keys are named %q; a key must keep its name",
		strings.Join(stored, ", "), strings.Join(slices.Compact(names), ", "))}
}

// Settled reports whether the ring has nothing to change about a file's encryption, as far as that shows without a key.
func (r Ring) Settled(file []byte) bool {
	e, err := decodeEnvelope(file)
	if e == nil {
		return err != nil || !r.Encrypts()
	}
	return !r.HasFallback() || !slices.ContainsFunc(r.methods[1:], func(m method) bool { return !m.plain() && e.Metadata[m.key.name] != nil })
}
