package state

import (
	"bytes"
	"encoding/json"
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
)

// Object is one remote object, or the result of a data source. Once it is in a
// State it never changes: copy the struct and put the copy in its place.
type Object struct {
	// Provider has the host that was resolved. An empty one is stored as OpenTofu's.
	Provider addrs.ProviderConfig

	SchemaVersion uint64
	// Attributes is compact JSON against the type that the schema had at SchemaVersion.
	Attributes json.RawMessage
	// FlatAttributes stands in for Attributes in objects last written by Terraform 0.11.
	FlatAttributes map[string]string
	SensitivePaths []cty.Path
	// EchoPaths lead to the other parts that hold a secret's text. Other tools drop them.
	EchoPaths []cty.Path
	Private   []byte
	// Identity is compact JSON, or nil.
	Identity              json.RawMessage
	IdentitySchemaVersion uint64

	// Dependencies is nil when there are none.
	Dependencies        *Dependencies
	Tainted             bool
	CreateBeforeDestroy bool
	// SkipDestroy is OpenTofu's order to forget the object in place of deleting it.
	SkipDestroy bool
	// PreventDestroy remembers the option after its declaration is gone. Other tools drop it.
	PreventDestroy bool
	// Settings are those of the provider configuration that last found or wrote the object.
	Settings Settings
	// Owed is a replacement that an earlier round or run called for, and did not make.
	Owed Replacement

	Extra Extra
}

// Settings is a compact JSON object that the engine's package settings reads. It is empty when they are not known.
type Settings string

// Replacement is why an object has to be replaced. Files spell it this way.
type Replacement string

// The reasons. The zero value is none.
const (
	Requested Replacement = "requested"
	Triggered Replacement = "triggered"
)

// Marks tells which parts of the attributes must not be shown.
func (o *Object) Marks() objchange.Paths {
	return objchange.Paths{marks.Sensitive: o.SensitivePaths, marks.Echo: o.EchoPaths}
}

// Equal reports whether both objects would be stored alike. Either may be nil.
func (o *Object) Equal(other *Object) bool {
	if o == other || o == nil || other == nil {
		return o == other
	}
	return o.Provider == other.Provider &&
		o.SchemaVersion == other.SchemaVersion && o.IdentitySchemaVersion == other.IdentitySchemaVersion &&
		o.Tainted == other.Tainted && o.CreateBeforeDestroy == other.CreateBeforeDestroy &&
		o.SkipDestroy == other.SkipDestroy && o.PreventDestroy == other.PreventDestroy &&
		o.Settings == other.Settings && o.Owed == other.Owed &&
		bytes.Equal(o.Attributes, other.Attributes) && maps.Equal(o.FlatAttributes, other.FlatAttributes) &&
		bytes.Equal(o.Private, other.Private) && bytes.Equal(o.Identity, other.Identity) &&
		len(o.SensitivePaths) == len(other.SensitivePaths) && objchange.SamePaths(o.SensitivePaths, other.SensitivePaths) &&
		objchange.SamePaths(o.EchoPaths, other.EchoPaths) && o.Dependencies.Equal(other.Dependencies) && o.Extra.equal(other.Extra)
}
