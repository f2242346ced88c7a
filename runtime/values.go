package runtime

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/render/tfformat"
)

// Outputs are the values that a program exports. One that is null is left out.
type Outputs struct{ values map[string]cty.Value }

// Names lists the outputs in order.
func (o Outputs) Names() []string { return slices.Sorted(maps.Keys(o.values)) }

// Get stores an output, sensitive or not, in the value that into points to, as json.Unmarshal does.
func (o Outputs) Get(name string, into any) error {
	value, ok := o.values[name]
	if !ok {
		return fmt.Errorf("there is no output %q; there are %q", name, o.Names())
	}
	if err := json.Unmarshal(tfformat.AppendValue(nil, value), into); err != nil {
		if value.IsMarked() {
			return fmt.Errorf("the sensitive output %q does not fit %T", name, into)
		}
		return fmt.Errorf("output %q: %w", name, err)
	}
	return nil
}

// Sensitive reports whether an output must not be shown.
func (o Outputs) Sensitive(name string) bool { return o.values[name].IsMarked() }

// String names the outputs, so that printing them shows no secret.
func (o Outputs) String() string { return fmt.Sprint(o.Names()) }

// GoString is as discreet as String.
func (o Outputs) GoString() string { return "runtime.Outputs" + o.String() }

func variables(c *program.Config, given map[string]any) (map[string]cty.Value, error) {
	values := make(map[string]cty.Value, len(given))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.ContainsFunc(c.Variables, func(v *program.Variable) bool { return v.Name == name }) {
			continue // It is a setting.
		}
		var value ctyjson.SimpleJSONValue
		encoded, err := json.Marshal(given[name])
		if err == nil {
			err = value.UnmarshalJSON(encoded)
		}
		if err != nil {
			return nil, fmt.Errorf("variable %q: %w", name, err)
		}
		values[name] = value.Value
	}
	return values, nil
}
