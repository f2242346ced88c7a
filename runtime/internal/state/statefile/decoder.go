package statefile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/go-faster/jx"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Decoder reads the parts of a state file, which the journal is made of too.
// It keeps its first error, after which loops end and values are zero. Null
// reads as the zero value of any type.
type Decoder struct {
	json *jx.Decoder
	err  error

	// What many objects repeat is parsed once and shared.
	words        map[string]string
	modules      map[string]addrs.Module
	providers    map[string]addrs.ProviderConfig
	dependencies map[string]state.Dependency

	namedSettings   map[state.Settings]state.Settings
	dependencyCount int
	dependencyList  []state.Dependency
	buffer          bytes.Buffer
}

// NewDecoder returns a decoder without input.
func NewDecoder() *Decoder {
	return &Decoder{
		json:         &jx.Decoder{},
		words:        map[string]string{},
		modules:      map[string]addrs.Module{},
		providers:    map[string]addrs.ProviderConfig{},
		dependencies: map[string]state.Dependency{},

		namedSettings: map[state.Settings]state.Settings{},
	}
}

// Reset starts on a new JSON text. Nothing that is decoded refers to it.
func (d *Decoder) Reset(data []byte) { d.json.ResetBytes(data) }

// Err returns the first error.
func (d *Decoder) Err() error { return d.err }

// Failf sets the error, unless there is one.
func (d *Decoder) Failf(format string, args ...any) { d.fail(fmt.Errorf(format, args...)) }

func (d *Decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// at reports whether a value of the kind comes next. It consumes a null.
func (d *Decoder) at(kind jx.Type) bool {
	switch next := d.json.Next(); {
	case d.err != nil:
	case next == kind:
		return true
	case next == jx.Null:
		d.fail(d.json.Null())
	default:
		d.Failf("expected %s, found %s", kind, next)
	}
	return false
}

// Members yields the keys of an object. The loop's body must read each value.
func (d *Decoder) Members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !d.at(jx.Object) {
			return
		}
		members, err := d.json.ObjIter()
		for d.fail(err); d.err == nil && members.Next(); {
			more := yield(members.Key())
			if d.err != nil {
				d.err = fmt.Errorf("%.80s: %w", members.Key(), d.err)
			}
			if !more {
				return
			}
		}
		d.fail(members.Err())
	}
}

// Elements yields once for each element of an array. The loop's body must read it.
func (d *Decoder) Elements() func(func() bool) {
	return func(yield func() bool) {
		if !d.at(jx.Array) {
			return
		}
		elements, err := d.json.ArrIter()
		for d.fail(err); d.err == nil && elements.Next(); {
			if !yield() {
				return
			}
		}
		d.fail(elements.Err())
	}
}

func scalar[T any](d *Decoder, kind jx.Type, read func() (T, error)) (value T) {
	if d.at(kind) {
		var err error
		value, err = read()
		d.fail(err)
	}
	return value
}

// Uint reads a whole number.
func (d *Decoder) Uint() uint64 { return scalar(d, jx.Number, d.json.UInt64) }

// Text reads a string.
func (d *Decoder) Text() string { return string(d.bytes()) }

func (d *Decoder) flag() bool { return scalar(d, jx.Bool, d.json.Bool) }

func (d *Decoder) bytes() []byte { return scalar(d, jx.String, d.json.StrBytes) }

// word reads a string that is likely to come again.
func (d *Decoder) word() string {
	text := d.bytes()
	word, ok := d.words[string(text)]
	if !ok {
		word = string(text)
		d.words[word] = word
	}
	return word
}

// raw reads any value as compact JSON.
func (d *Decoder) raw() json.RawMessage {
	raw, err := d.json.Raw()
	d.fail(err)
	d.buffer.Reset()
	d.fail(json.Compact(&d.buffer, raw))
	return bytes.Clone(d.buffer.Bytes())
}

func (d *Decoder) rawObject() json.RawMessage {
	if !d.at(jx.Object) {
		return nil
	}
	return d.raw()
}

// keep adds the value of an unknown key to extra.
func (d *Decoder) keep(extra *state.Extra, key []byte) {
	if *extra == nil {
		*extra = state.Extra{}
	}
	(*extra)[string(key)] = d.raw()
}

func (d *Decoder) base64() []byte { return scalar(d, jx.String, d.json.Base64) }
