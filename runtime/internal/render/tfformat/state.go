// Package tfformat writes plans, states and outputs in the JSON formats of
// Terraform's show and output commands. Like those, they hold secrets in clear, and flag them.
package tfformat

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/compat"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

type stateDocument struct {
	FormatVersion    string  `json:"format_version"`
	TerraformVersion string  `json:"terraform_version,omitempty"`
	Values           *values `json:"values,omitempty"`
}

type values struct {
	Outputs    map[string]output `json:"outputs,omitempty"`
	RootModule *module           `json:"root_module"`

	modules map[addrs.Module]*module
}

type output struct {
	Sensitive bool            `json:"sensitive"`
	Type      *cty.Type       `json:"type,omitempty"`
	Value     json.RawMessage `json:"value,omitempty"`
}

type module struct {
	Address      addrs.Module `json:"address,omitempty"`
	Resources    []*resource  `json:"resources,omitempty"`
	ChildModules []*module    `json:"child_modules,omitempty"`
}

// naming is the fields that name an instance.
type naming struct {
	Address      string          `json:"address"`
	Mode         string          `json:"mode"`
	Type         string          `json:"type"`
	Name         string          `json:"name"`
	Index        json.RawMessage `json:"index,omitempty"`
	ProviderName string          `json:"provider_name"`
}

func namingOf(i addrs.Instance, provider addrs.ProviderConfig) naming {
	r := i.Resource
	return naming{i.String(), r.Mode.String(), r.Type, r.Name, optionalValue(i.Key.Value()), fullName(provider.Source)}
}

func fullName(source addrs.Source) string {
	source.Host = cmp.Or(source.Host, addrs.OpenTofuHost)
	return source.String()
}

type resource struct {
	naming
	SchemaVersion   int64           `json:"schema_version"`
	Values          json.RawMessage `json:"values,omitempty"`
	SensitiveValues json.RawMessage `json:"sensitive_values,omitempty"`
	DependsOn       []string        `json:"depends_on,omitempty"`
	Tainted         bool            `json:"tainted,omitempty"`
	DeposedKey      string          `json:"deposed_key,omitempty"`
	Identity        json.RawMessage `json:"identity,omitempty"`
}

// WriteState writes a state as "show -json" does.
func WriteState(w io.Writer, s *plan.Snapshot) error { return json.NewEncoder(w).Encode(stateOf(s)) }

// WriteOutputs writes outputs as "output -json" does.
func WriteOutputs(w io.Writer, outputs map[string]cty.Value) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(outputsOf(outputs))
}

func stateOf(s *plan.Snapshot) *stateDocument {
	document := &stateDocument{FormatVersion: "1.0"}
	if len(s.Objects) == 0 && len(s.Outputs) == 0 {
		return document
	}
	document.TerraformVersion, document.Values = compat.TerraformVersion, newValues(s.Outputs)
	for _, o := range s.Objects {
		r := &resource{
			naming: namingOf(o.Addr.Instance, o.Provider), SchemaVersion: o.SchemaVersion,
			Values: AppendValue(nil, o.Value), SensitiveValues: appendSensitive(nil, o.Value),
			Tainted: o.Tainted, DeposedKey: o.Addr.Deposed, Identity: optionalValue(o.Identity),
		}
		for _, dependency := range o.Dependencies {
			r.DependsOn = append(r.DependsOn, dependency.String())
		}
		document.Values.add(o.Addr.Instance.Resource.Module, r)
	}
	document.Values.sortModules()
	return document
}

func outputsOf(outputs map[string]cty.Value) map[string]output {
	encoded := make(map[string]output, len(outputs))
	for name, v := range outputs {
		o := output{Sensitive: v.ContainsMarked()}
		if v.IsWhollyKnown() {
			o.Type, o.Value = new(v.Type()), AppendValue(nil, v)
		}
		encoded[name] = o
	}
	return encoded
}

func newValues(outputs map[string]cty.Value) *values {
	root := &module{}
	return &values{outputsOf(outputs), root, map[addrs.Module]*module{addrs.Root: root}}
}

func (v *values) add(at addrs.Module, r *resource) {
	m := v.module(at)
	m.Resources = append(m.Resources, r)
}

func (v *values) module(addr addrs.Module) *module {
	m := v.modules[addr]
	if m == nil {
		m = &module{Address: addr}
		v.modules[addr] = m
		parent := v.module(addr.Parent())
		parent.ChildModules = append(parent.ChildModules, m)
	}
	return m
}

func (v *values) sortModules() {
	for _, m := range v.modules {
		slices.SortFunc(m.ChildModules, func(a, b *module) int { return cmp.Compare(a.Address, b.Address) })
	}
}
