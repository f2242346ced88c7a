package provider

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Schema is all that a provider says about itself. It outlives the process.
type Schema struct {
	// Provider is the schema of the provider's configuration, and never nil.
	Provider    *schema.Block
	Resources   Catalog
	DataSources Catalog
	// Ephemerals is nil unless the provider is an Opener.
	Ephemerals   Catalog
	Functions    map[string]*Function
	Capabilities Capabilities
	// Lists has the arguments of each resource type's list, if it has one. It may be nil.
	Lists Catalog
	// Meta is the schema of provider_meta blocks, or nil if the provider takes none.
	Meta *schema.Block
}

// Catalog returns the resource types, the data sources or the ephemeral resources.
func (s *Schema) Catalog(mode addrs.Mode) Catalog {
	if catalog := [...]Catalog{addrs.Managed: s.Resources, addrs.Data: s.DataSources, addrs.Ephemeral: s.Ephemerals}[mode]; catalog != nil {
		return catalog
	}
	return Types(nil)
}

// Capabilities are the optional calls that a provider answers. Write-only
// attributes are always allowed, and only a plan may be deferred.
type Capabilities struct {
	// PlanDestroy asks for a Plan before each delete.
	PlanDestroy bool
	MoveState   bool
}

// ErrNoSuchType is wrapped by the error for a type that a provider lacks.
var ErrNoSuchType = errors.New("no such type")

// Catalog holds the schemas of resource types, or of data sources. It is safe for concurrent use.
type Catalog interface {
	// Lookup decodes a schema on first use, and returns the same pointer from then on.
	Lookup(typeName string) (*schema.Resource, error)
	// Names lists the types in order.
	Names() []string
}

// Types is a Catalog of schemas that are already in memory.
type Types map[string]*schema.Resource

// Lookup implements Catalog.
func (t Types) Lookup(typeName string) (*schema.Resource, error) {
	if found, ok := t[typeName]; ok {
		return found, nil
	}
	return nil, fmt.Errorf("%w: %s", ErrNoSuchType, typeName)
}

// Names implements Catalog.
func (t Types) Names() []string { return slices.Sorted(maps.Keys(t)) }
