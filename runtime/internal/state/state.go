// Package state is the record, in memory, of the objects that a program manages.
// Below it, statefile is its file format, journal the log of changes to it, and
// store the way to read, lock and change it in a backend.
package state

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/marks"
)

// State is one version of a workspace. It is not safe for concurrent change.
// Objects and outputs are shared between clones, so replace them and never edit them.
type State struct {
	// Lineage is empty, and Serial zero, until the first write.
	Lineage string
	Serial  uint64
	// Objects holds current and deposed objects, and the results of data sources.
	Objects map[addrs.Object]*Object
	Outputs map[string]*Output
	// Interrupted lists operations whose outcome was never recorded, until they are acknowledged.
	Interrupted []Operation
	// MayBeRunning tells that a journal was read without the lock, so its run may not have ended. It is not stored.
	MayBeRunning bool
	// Guarded tells that the file has the entry which stops other tools while a journal is pending.
	Guarded bool
	// Journal is the ID of the last journal folded in, so that one which outlives a crash is not replayed.
	Journal string

	// TerraformVersion is the version of the last other tool that wrote the file, if any did.
	TerraformVersion string
	Extra            Extra
	ResourceExtra    map[addrs.Resource]Extra
}

// Extra holds, as compact JSON, the keys of other tools that mean nothing to Corbel.
type Extra map[string]json.RawMessage

func (e Extra) equal(other Extra) bool {
	return maps.EqualFunc(e, other, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) })
}

// Output is a result of the program.
type Output struct {
	// Value is wholly known and has no marks.
	Value     cty.Value
	Sensitive bool
	// Echo tells that it holds a secret's text, although it is not Sensitive. Other tools drop it.
	Echo  bool
	Extra Extra
}

// Marked is the value, marked as a whole if it must not be shown.
func (o *Output) Marked() cty.Value {
	switch {
	case o.Sensitive:
		return o.Value.Mark(marks.Sensitive)
	case o.Echo:
		return o.Value.Mark(marks.Echo)
	default:
		return o.Value
	}
}

// Equal reports whether both outputs would be stored alike. Either may be nil.
func (o *Output) Equal(other *Output) bool {
	if o == other || o == nil || other == nil {
		return o == other
	}
	return o.Sensitive == other.Sensitive && o.Echo == other.Echo && o.Value.RawEquals(other.Value) && o.Extra.equal(other.Extra)
}

// New returns an empty state that was never written.
func New() *State {
	return &State{Objects: map[addrs.Object]*Object{}, Outputs: map[string]*Output{}}
}

// Clone returns a state that can be changed apart from s.
func (s *State) Clone() *State {
	clone := *s
	clone.Objects = maps.Clone(s.Objects)
	clone.Outputs = maps.Clone(s.Outputs)
	clone.Interrupted = slices.Clone(s.Interrupted)
	return &clone
}

// Addresses lists the objects in the order of a state file.
func (s *State) Addresses() []addrs.Object {
	addresses := slices.AppendSeq(make([]addrs.Object, 0, len(s.Objects)), maps.Keys(s.Objects))
	slices.SortFunc(addresses, addrs.Object.Compare)
	return addresses
}

// SameContent reports whether two states hold the same objects, outputs and
// interrupted operations, whatever their lineage and serial.
func (s *State) SameContent(other *State) bool {
	return maps.EqualFunc(s.Objects, other.Objects, (*Object).Equal) &&
		maps.EqualFunc(s.Outputs, other.Outputs, (*Output).Equal) &&
		slices.Equal(s.Interrupted, other.Interrupted)
}
