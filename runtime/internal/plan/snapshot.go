package plan

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Snapshot is a state decoded for display.
type Snapshot struct {
	// Objects are sorted by address.
	Objects []*Object
	// Outputs are marked as a whole when they are sensitive.
	Outputs map[string]cty.Value
}

// Object is one stored object of a managed resource or a data source.
type Object struct {
	Addr     addrs.Object
	Provider addrs.ProviderConfig
	// Schema is nil when the stored value does not fit the installed provider's. Value is then typed by its JSON.
	Schema        *schema.Resource
	SchemaVersion int64
	Value         cty.Value
	// Identity is cty.NilVal when the object has none.
	Identity     cty.Value
	Tainted      bool
	Dependencies []addrs.Declaration
}

// NewSnapshot decodes a state, which may be nil. schemaOf returns nil for a type that it does not know.
func NewSnapshot(s *state.State, schemaOf func(Type) *schema.Resource) (*Snapshot, error) {
	if s == nil {
		return &Snapshot{}, nil
	}
	snapshot := &Snapshot{Outputs: Outputs(s)}
	for _, addr := range s.Addresses() {
		stored := s.Objects[addr]
		object, err := Decode(addr, stored, schemaOf(TypeOf(addr.Instance.Resource, stored.Provider)))
		if err != nil {
			return nil, err
		}
		object.Dependencies = slices.Collect(stored.Dependencies.All())
		snapshot.Objects = append(snapshot.Objects, object)
	}
	return snapshot, nil
}

// Outputs returns the stored outputs, marked as a whole when they are sensitive.
func Outputs(s *state.State) map[string]cty.Value {
	outputs := make(map[string]cty.Value, len(s.Outputs))
	for name, output := range s.Outputs {
		outputs[name] = output.Marked()
	}
	return outputs
}

// Decode reads a stored object without its provider's help, and leaves out its dependencies. The schema may be nil.
func Decode(addr addrs.Object, stored *state.Object, current *schema.Resource) (*Object, error) {
	object := &Object{Addr: addr, Provider: stored.Provider, SchemaVersion: int64(stored.SchemaVersion), Tainted: stored.Tainted}
	if len(stored.Identity) > 0 {
		object.Identity, _ = decodeUntyped(stored.Identity) // An unreadable identity is shown as none.
	}
	if current != nil && current.Version == object.SchemaVersion {
		if value, err := ctyjson.Unmarshal(stored.Attributes, current.Block.Type()); err == nil {
			value = stored.Marks().Mark(objchange.Mark(value, objchange.SensitivePaths(current.Block, value)))
			// A state that another tool has written lists no echoes.
			object.Schema, object.Value = current, objchange.Echoes{Type: addr.Instance.Resource.Type, Block: current.Block}.Mark(value)
			return object, nil
		}
	}
	attributes := stored.Attributes
	if len(attributes) == 0 {
		attributes, _ = json.Marshal(stored.FlatAttributes) // Strings always encode.
	}
	value, err := decodeUntyped(attributes)
	if err != nil {
		return nil, fmt.Errorf("the stored attributes of %s cannot be read: %w", addr, err)
	}
	object.Value = objchange.Mark(value, untypedSecrets(stored, current))
	return object, nil
}

func decodeUntyped(encoded []byte) (cty.Value, error) {
	t, err := ctyjson.ImpliedType(encoded)
	if err != nil {
		return cty.NilVal, err
	}
	return ctyjson.Unmarshal(encoded, t)
}

// untypedSecrets hides whole attributes, since deeper paths need the types that JSON lacks.
func untypedSecrets(stored *state.Object, current *schema.Resource) []cty.Path {
	var paths []cty.Path
	for _, path := range slices.Concat(stored.SensitivePaths, stored.EchoPaths) {
		paths = append(paths, path[:min(1, len(path))])
	}
	if current != nil {
		for _, name := range secretMembers(current.Block) {
			paths = append(paths, cty.GetAttrPath(name))
		}
	}
	return paths
}

func secretMembers(b *schema.Block) []string {
	var names []string
	for name, attribute := range b.Attributes {
		if attribute.Sensitive || attribute.Nested != nil && len(secretMembers(attribute.Nested.Block)) > 0 {
			names = append(names, name)
		}
	}
	for name, nested := range b.Blocks {
		if len(secretMembers(nested.Block)) > 0 {
			names = append(names, name)
		}
	}
	return names
}
