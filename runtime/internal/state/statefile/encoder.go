package statefile

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Encoder writes the parts of a state file. It keeps its first error.
type Encoder struct {
	JSON *jx.Encoder
	// Err is set by a value that has no JSON form, and not by a failed write.
	Err error

	indented bool
	buffer   bytes.Buffer
	// settingsNames is nil in a journal.
	settingsNames map[state.Settings]string
}

// How deep each kind of member lies in a state file.
const (
	topDepth      = 1
	resourceDepth = 3
	outputDepth   = 3
	instanceDepth = 5
	keyDepth      = 9
)

var margin = strings.Repeat("  ", keyDepth)

// NewEncoder returns an encoder that gathers JSON without line breaks in memory.
func NewEncoder() *Encoder { return &Encoder{JSON: &jx.Encoder{}} }

func (e *Encoder) fail(err error) {
	if e.Err == nil {
		e.Err = err
	}
}

// valid keeps a stray byte from making a file that cannot be read again.
func valid(text string) string { return strings.ToValidUTF8(text, string(utf8.RuneError)) }

func (e *Encoder) str(text string) { e.JSON.Str(valid(text)) }

// Text writes a member, unless it is empty.
func (e *Encoder) Text(key, value string) {
	if value != "" {
		e.JSON.FieldStart(key)
		e.str(value)
	}
}

// Uint writes a member.
func (e *Encoder) Uint(key string, value uint64) {
	e.JSON.FieldStart(key)
	e.JSON.UInt64(value)
}

func (e *Encoder) flag(key string, set bool) {
	if set {
		e.JSON.FieldStart(key)
		e.JSON.Bool(true)
	}
}

func (e *Encoder) raw(key string, value json.RawMessage, depth int) {
	if len(value) == 0 {
		return
	}
	if !utf8.Valid(value) {
		value = []byte(valid(string(value)))
	}
	e.buffer.Reset()
	if e.indented {
		e.fail(json.Indent(&e.buffer, value, margin[:2*depth], "  "))
	} else {
		e.fail(json.Compact(&e.buffer, value))
	}
	e.JSON.FieldStart(key)
	e.JSON.Raw(e.buffer.Bytes())
}

func (e *Encoder) extra(extra state.Extra, depth int) {
	if len(extra) == 0 {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(extra)) {
		e.raw(key, extra[key], depth)
	}
}

// Array writes a member that has one element for each item.
func Array[T any](e *Encoder, key string, items []T, write func(T)) {
	e.JSON.FieldStart(key)
	if len(items) == 0 {
		e.JSON.ArrEmpty()
		return
	}
	e.JSON.ArrStart()
	for _, item := range items {
		write(item)
	}
	e.JSON.ArrEnd()
}

func object[T any](e *Encoder, key string, members map[string]T, write func(T)) {
	e.JSON.FieldStart(key)
	if len(members) == 0 {
		e.JSON.ObjEmpty()
		return
	}
	e.JSON.ObjStart()
	for _, name := range slices.Sorted(maps.Keys(members)) {
		e.JSON.FieldStart(valid(name))
		write(members[name])
	}
	e.JSON.ObjEnd()
}
