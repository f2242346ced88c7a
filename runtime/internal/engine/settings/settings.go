// Package settings is what the state remembers of a provider configuration:
// enough to tell that it now points somewhere else, and never a credential.
package settings

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// record is the content of a state.Settings. It omits what is unset, so a provider that gains a setting changes nothing.
type record struct {
	Values map[string]json.RawMessage `json:"values,omitempty"`
	// Secret names the settings that are left out, wholly or in part.
	Secret []string `json:"secret,omitempty"`
	// Lapsed names the settings whose source has been replaced since.
	Lapsed []string `json:"lapsed,omitempty"`
}

// decode takes settings that were spoilt by hand for empty ones, which differ from any that point somewhere.
func decode(s state.Settings) (r record) {
	if json.Unmarshal([]byte(s), &r) != nil {
		return record{}
	}
	return r
}

func (r record) encode() state.Settings {
	text, _ := json.Marshal(r) // Its values are JSON already.
	return state.Settings(text)
}

// Remember returns what may be stored of known settings, which have their marks.
func Remember(block *schema.Block, marked cty.Value) state.Settings {
	r := record{Values: map[string]json.RawMessage{}}
	bare, paths := objchange.Split(marked)
	members := paths.Mark(objchange.Mark(bare, objchange.SensitivePaths(block, bare))).AsValueMap()
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if members[name].HasMarkDeep(marks.Ephemeral) {
			// Even whether it is set may differ between a plan and its apply.
			r.Secret = append(r.Secret, name)
			continue
		}
		if member, _ := members[name].Unmark(); member.IsNull() || member.CanIterateElements() && member.LengthInt() == 0 {
			continue
		}
		var f filter
		if kept := f.keep(name, members[name]); kept != nil {
			r.Values[name], _ = json.Marshal(kept) // It holds only what JSON has.
		}
		if f.withheld {
			r.Secret = append(r.Secret, name)
		}
	}
	return r.encode()
}

// Secrets names the settings that were left out, wholly or in part.
func Secrets(s state.Settings) []string { return decode(s).Secret }

// Restore makes settings that have no secrets into a provider's configuration again.
func Restore(s state.Settings, block *schema.Block) (cty.Value, error) {
	members := block.Empty().AsValueMap()
	for name, text := range decode(s).Values {
		if !block.Type().HasAttribute(name) {
			return cty.NilVal, fmt.Errorf("this version of the provider has no setting %s", name)
		}
		var err error
		if members[name], err = ctyjson.Unmarshal(text, block.Type().AttributeType(name)); err != nil {
			return cty.NilVal, fmt.Errorf("the setting %s does not fit this version of the provider: %w", name, err)
		}
	}
	return cty.ObjectVal(members), nil
}

// Lapse notes that what some settings came from has been replaced.
func Lapse(s state.Settings, names []string) state.Settings {
	if s == "" {
		return s
	}
	r := decode(s)
	r.Lapsed = slices.Compact(slices.Sorted(slices.Values(append(r.Lapsed, names...))))
	return r.encode()
}
