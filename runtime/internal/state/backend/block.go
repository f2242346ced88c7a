package backend

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/backendblock"
	"github.com/corbel-iac/corbel/internal/diag"
)

// FromBlock makes a backend from its type and settings, as HCL has them. The program must import its package.
func FromBlock(kind string, settings map[string]cty.Value) (Backend, error) {
	read, err := backendblock.Read(kind, settings)
	switch {
	case err != nil:
		return nil, err
	case read.Unsupported != nil:
		var refusals diag.List
		for _, setting := range read.Unsupported {
			refusals = append(refusals, read.Refusal(setting, diag.Pos{}))
		}
		return nil, refusals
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
