package plan

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/schema"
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
	Dependencies []addrs.Resource
}
