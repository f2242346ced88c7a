package settings

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Pin gives a configuration, which is remembered as now, the settings that were planned.
func Pin(planned, now state.Settings, configuration cty.Value, block *schema.Block) (cty.Value, error) {
	differences := Compare(planned, now)
	if len(differences) == 0 {
		return configuration, nil
	}
	restored, err := Restore(planned, block)
	if err != nil {
		return cty.NilVal, err
	}
	members := configuration.AsValueMap()
	for _, difference := range differences {
		if slices.Contains(Secrets(planned), difference.Name) || !block.Type().HasAttribute(difference.Name) {
			return cty.NilVal, fmt.Errorf("its settings have changed since the plan: %s", difference)
		}
		members[difference.Name] = restored.GetAttr(difference.Name)
	}
	return cty.ObjectVal(members), nil
}
