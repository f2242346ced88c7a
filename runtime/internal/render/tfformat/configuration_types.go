package tfformat

import (
	"encoding/json"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
)

// configuration describes the program's HCL export, so that policies meet the
// module variables and references that they would meet under Terraform.
type configuration struct {
	ProviderConfig map[string]*providerConfig `json:"provider_config,omitempty"`
	RootModule     *configModule              `json:"root_module"`
}

type providerConfig struct {
	Name              string       `json:"name"`
	FullName          string       `json:"full_name"`
	Alias             string       `json:"alias,omitempty"`
	VersionConstraint string       `json:"version_constraint,omitempty"`
	ModuleAddress     addrs.Module `json:"module_address,omitempty"`
	Expressions       expressions  `json:"expressions,omitempty"`
}

type configModule struct {
	Outputs     map[string]configOutput   `json:"outputs,omitempty"`
	Resources   []configResource          `json:"resources,omitempty"`
	ModuleCalls map[string]moduleCall     `json:"module_calls,omitempty"`
	Variables   map[string]configVariable `json:"variables,omitempty"`
}

type configOutput struct {
	Sensitive   json.RawMessage `json:"sensitive,omitempty"`
	Ephemeral   json.RawMessage `json:"ephemeral,omitempty"`
	Expression  *expression     `json:"expression"`
	DependsOn   []string        `json:"depends_on,omitempty"`
	Description json.RawMessage `json:"description,omitempty"`
}

type configResource struct {
	Address           string        `json:"address"`
	Mode              string        `json:"mode"`
	Type              string        `json:"type"`
	Name              string        `json:"name"`
	ProviderConfigKey string        `json:"provider_config_key"`
	Provisioners      []provisioner `json:"provisioners,omitempty"`
	Expressions       expressions   `json:"expressions,omitempty"`
	SchemaVersion     int64         `json:"schema_version"`
	CountExpression   *expression   `json:"count_expression,omitempty"`
	ForEachExpression *expression   `json:"for_each_expression,omitempty"`
	DependsOn         []string      `json:"depends_on,omitempty"`
}

type provisioner struct {
	Type        string      `json:"type"`
	Expressions expressions `json:"expressions,omitempty"`
}

type moduleCall struct {
	Source            string        `json:"source"`
	Expressions       expressions   `json:"expressions,omitempty"`
	CountExpression   *expression   `json:"count_expression,omitempty"`
	ForEachExpression *expression   `json:"for_each_expression,omitempty"`
	Module            *configModule `json:"module"`
	VersionConstraint string        `json:"version_constraint,omitempty"`
	DependsOn         []string      `json:"depends_on,omitempty"`
}

type configVariable struct {
	Type        *cty.Type       `json:"type,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	Description json.RawMessage `json:"description,omitempty"`
	Required    bool            `json:"required,omitempty"`
	Sensitive   json.RawMessage `json:"sensitive,omitempty"`
	Ephemeral   json.RawMessage `json:"ephemeral,omitempty"`
}
