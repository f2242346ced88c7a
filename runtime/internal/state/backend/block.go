package backend

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/backendblock"
)

// FromBlock makes a backend from its type and settings, as HCL has them. The program must import its package.
func FromBlock(kind string, settings map[string]cty.Value) (Backend, error) {
	read, err := backendblock.Read(kind, settings)
	switch {
	case err != nil:
		return nil, err
	case read.Unsupported != nil:
		return nil, fmt.Errorf("these settings of the %s backend are not supported: %s\nCredentials come from the environment", kind, strings.Join(read.Unsupported, ", "))
	case kinds[kind] == nil:
		return nil, fmt.Errorf("the program does not have the %s backend\nAdd: import _ %q", kind, backendblock.Parent+read.Package)
	}
	// An object store has its fields one level down.
	fields := maps.Clone(read.Fields)
	fields["config"] = read.Fields
	encoded, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	b, err := kinds[kind](encoded)
	if err != nil {
		return nil, err
	}
	return b, b.Check()
}
