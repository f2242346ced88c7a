package journal

import (
	"crypto/rand"
	"fmt"

	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// Writer gathers entries into records. It is not safe for concurrent use.
type Writer struct {
	id      string
	entries *statefile.Encoder
	key     *keyring.Subkey
	taken   int
	// pending is the next record's JSON, without its last bracket.
	pending []byte
	sum     uint32
	size    int64
	intents uint64
	// sets numbers the dependency sets that have been written, from 1.
	sets map[*state.Dependencies]uint64
}

// NewWriter starts the journal of changes to base, which will then have the lineage. With a nil key it is plain.
func NewWriter(base *state.State, lineage string, key *keyring.Subkey) *Writer {
	w := &Writer{id: rand.Text(), key: key, entries: statefile.NewEncoder(), sets: map[*state.Dependencies]uint64{}}
	w.entry(func(e *statefile.Encoder) {
		e.Text("journal", w.id)
		e.Text("lineage", lineage)
		e.Uint("serial", base.Serial)
		e.Text("digest", digest(base))
	})
	return w
}

// ID is what State.Journal must hold once this journal is folded in.
func (w *Writer) ID() string { return w.id }

// Size is the length of the records taken so far.
func (w *Writer) Size() int64 { return w.size }

// Pending is about the length of the next record.
func (w *Writer) Pending() int { return len(w.pending) }

// Begin adds an intent and returns its number, which is never zero.
func (w *Writer) Begin(operation state.Operation) uint64 {
	w.intents++
	w.entry(func(e *statefile.Encoder) {
		e.Uint("begin", w.intents)
		e.JSON.FieldStart("operation")
		e.Operation(operation)
	})
	return w.intents
}

// Commit adds changes, and ends the intent unless it is zero. If a change has no JSON form, none is added.
func (w *Writer) Commit(intent uint64, changes []state.Change) error {
	for _, change := range changes {
		if change.Object != nil {
			w.define(change.Object.Dependencies)
		}
	}
	before := len(w.pending)
	for _, change := range changes {
		w.entry(func(e *statefile.Encoder) { w.change(e, change) })
		if err := w.entries.Err; err != nil {
			w.pending, w.entries.Err = w.pending[:before], nil
			return fmt.Errorf("%s cannot be stored: %w", change, err)
		}
	}
	if intent != 0 {
		w.entry(func(e *statefile.Encoder) { e.Uint("end", intent) })
	}
	return nil
}

// Take returns the bytes that add the pending entries to the journal, or nil if there are none.
func (w *Writer) Take() []byte {
	if len(w.pending) == 0 {
		return nil
	}
	first, payload := firstLine, append(w.pending, ']') //nolint:gocritic // pending is emptied below
	if w.key != nil {
		first, payload = encryptedLine, encrypt(w.key, w.taken, payload)
	}
	out := make([]byte, 0, len(first)+prefixSize+len(payload)+1)
	if w.taken == 0 {
		out = append(out, first...)
	}
	out, w.sum = frame(out, w.sum, payload)
	w.taken++
	w.pending = w.pending[:0]
	w.size += int64(len(out))
	return out
}

func (w *Writer) entry(members func(*statefile.Encoder)) {
	e := w.entries
	e.JSON.Reset()
	e.JSON.ObjStart()
	members(e)
	e.JSON.ObjEnd()
	separator := byte(',')
	if len(w.pending) == 0 {
		separator = '['
	}
	w.pending = append(append(w.pending, separator), e.JSON.Bytes()...)
}

func (w *Writer) change(e *statefile.Encoder, change state.Change) {
	switch {
	case change.OutputName != "":
		e.Text("output", change.OutputName)
		if change.Output != nil {
			e.JSON.FieldStart("value")
			e.Output(change.Output)
		}
	case change.Object != nil:
		object := *change.Object
		if object.Dependencies != nil {
			e.Uint("dependencies", w.sets[object.Dependencies])
			object.Dependencies = nil
		}
		e.JSON.FieldStart("put")
		e.Resource(statefile.Resource{Instances: []statefile.Instance{{Addr: change.Addr, Object: &object}}})
	default:
		e.JSON.FieldStart("remove")
		e.Address(change.Addr)
	}
}

// define writes a set of dependencies, after those it inherits, unless it has been written.
func (w *Writer) define(set *state.Dependencies) {
	if set == nil || w.sets[set] != 0 {
		return
	}
	own, inherited := set.Parts()
	for _, parent := range inherited {
		w.define(parent)
	}
	w.sets[set] = uint64(len(w.sets) + 1)
	w.entry(func(e *statefile.Encoder) {
		e.Uint("set", w.sets[set])
		statefile.Array(e, "own", own, e.Dependency)
		statefile.Array(e, "inherits", inherited, func(parent *state.Dependencies) { e.JSON.UInt64(w.sets[parent]) })
	})
}
