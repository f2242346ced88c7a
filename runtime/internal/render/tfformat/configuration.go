package tfformat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/export"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// configuration describes the program's HCL export, so that policies meet the
// module variables and references that they would meet under Terraform.
type configuration struct {
	ProviderConfig map[string]*providerConfig `json:"provider_config,omitempty"`
	RootModule     *configModule              `json:"root_module"`
}

type providerConfig struct {
	Name              string      `json:"name"`
	FullName          string      `json:"full_name"`
	Alias             string      `json:"alias,omitempty"`
	VersionConstraint string      `json:"version_constraint,omitempty"`
	Expressions       expressions `json:"expressions,omitempty"`
}

type configModule struct {
	Outputs     map[string]configOutput   `json:"outputs,omitempty"`
	Resources   []configResource          `json:"resources,omitempty"`
	ModuleCalls map[string]moduleCall     `json:"module_calls,omitempty"`
	Variables   map[string]configVariable `json:"variables,omitempty"`
}

type configOutput struct {
	Sensitive   json.RawMessage `json:"sensitive,omitempty"`
	Expression  *expression     `json:"expression"`
	DependsOn   []string        `json:"depends_on,omitempty"`
	Description json.RawMessage `json:"description,omitempty"`
}

type configResource struct {
	Address           string      `json:"address"`
	Mode              string      `json:"mode"`
	Type              string      `json:"type"`
	Name              string      `json:"name"`
	ProviderConfigKey string      `json:"provider_config_key"`
	Expressions       expressions `json:"expressions,omitempty"`
	SchemaVersion     int64       `json:"schema_version"`
	CountExpression   *expression `json:"count_expression,omitempty"`
	ForEachExpression *expression `json:"for_each_expression,omitempty"`
	DependsOn         []string    `json:"depends_on,omitempty"`
}

type moduleCall struct {
	Source            string        `json:"source"`
	Expressions       expressions   `json:"expressions,omitempty"`
	CountExpression   *expression   `json:"count_expression,omitempty"`
	ForEachExpression *expression   `json:"for_each_expression,omitempty"`
	Module            *configModule `json:"module"`
	DependsOn         []string      `json:"depends_on,omitempty"`
}

type configVariable struct {
	Type        *cty.Type       `json:"type,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	Description json.RawMessage `json:"description,omitempty"`
	Required    bool            `json:"required,omitempty"`
	Sensitive   json.RawMessage `json:"sensitive,omitempty"`
}

// describer reads the export back. Schemas and hosts come from the plan, so that no provider is needed.
type describer struct {
	program   *program.Config
	blocks    map[string]hclsyntax.Blocks
	schemas   map[addrs.Declaration]*schema.Resource
	sources   map[string]addrs.Source
	providers map[string]*providerConfig
}

func configurationOf(prog *program.Config, p *plan.Plan, prior *plan.Snapshot) (*configuration, error) {
	d := describer{
		program: prog, blocks: map[string]hclsyntax.Blocks{}, schemas: map[addrs.Declaration]*schema.Resource{},
		sources: map[string]addrs.Source{}, providers: map[string]*providerConfig{},
	}
	for _, o := range prior.Objects {
		d.learn(o.Addr.Instance.Declaration(), o.Provider, o.Schema)
	}
	for _, c := range p.Changes {
		d.learn(c.Addr.Instance.Declaration(), c.Provider, c.Schema)
	}
	for _, deferred := range p.Deferred {
		d.learn(deferred.Addr, deferred.Provider, nil)
	}
	if err := d.parseExport(); err != nil {
		return nil, fmt.Errorf("describing the configuration: %w", err)
	}
	d.describeProviders()
	return &configuration{d.providers, d.module(addrs.Root, ".")}, nil
}

// kindOf is what the resources that share a schema have in common.
func kindOf(r addrs.Declaration) addrs.Declaration {
	return addrs.Declaration{Mode: r.Mode, Type: r.Type}
}

func (d *describer) learn(r addrs.Declaration, provider addrs.ProviderConfig, s *schema.Resource) {
	d.sources[provider.Source.Type] = provider.Source
	if s != nil {
		d.schemas[kindOf(r)] = s
	}
}

func (d *describer) parseExport() error {
	exported, err := export.Render(d.program, nil)
	if err != nil {
		return err
	}
	for name, text := range exported.Files {
		if path.Ext(name) != ".tf" {
			continue
		}
		file, problems := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
		if problems.HasErrors() {
			return problems
		}
		dir := path.Dir(name)
		d.blocks[dir] = append(d.blocks[dir], file.Body.(*hclsyntax.Body).Blocks...)
	}
	return nil
}

func (d *describer) describeProviders() {
	for _, provider := range d.program.Providers {
		source := provider.Requirement.Source
		if resolved, ok := d.sources[source.Type]; ok && resolved.Matches(source) {
			source = resolved
		}
		var constraints []string
		for _, constraint := range provider.Requirement.Constraints {
			constraints = append(constraints, constraint.Text)
		}
		d.providers[provider.Addr.String()] = &providerConfig{
			Name: source.Type, FullName: fullName(source), Alias: provider.Addr.Alias,
			VersionConstraint: strings.Join(slices.Compact(constraints), ", "),
		}
	}
	for _, block := range d.blocks["."] {
		if block.Type != "provider" {
			continue
		}
		key := addrs.ProviderConfig{Source: addrs.Source{Type: block.Labels[0]}, Alias: textOf(block.Body.Attributes["alias"])}
		if provider := d.providers[key.String()]; provider != nil {
			provider.Expressions = expressionsOf(block.Body, nil, "alias")
		}
	}
}

func textOf(attribute *hclsyntax.Attribute) string {
	var text string
	_ = json.Unmarshal(constantOf(attribute), &text) // What is absent reads as empty.
	return text
}

func (d *describer) module(addr addrs.Call, dir string) *configModule {
	m := &configModule{Outputs: map[string]configOutput{}, ModuleCalls: map[string]moduleCall{}, Variables: map[string]configVariable{}}
	for _, block := range d.blocks[dir] {
		written := block.Body.Attributes
		switch block.Type {
		case "resource", "data":
			m.Resources = append(m.Resources, d.resource(addr, block))
		case "variable":
			m.Variables[block.Labels[0]] = variableOf(written)
		case "output":
			m.Outputs[block.Labels[0]] = configOutput{
				constantOf(written["sensitive"]), expressionOf(written["value"]), dependsOn(block.Body), constantOf(written["description"]),
			}
		case "module":
			source := textOf(written["source"])
			m.ModuleCalls[block.Labels[0]] = moduleCall{
				source, expressionsOf(block.Body, nil, "source", "providers", "depends_on", "count", "for_each"),
				expressionOf(written["count"]), expressionOf(written["for_each"]),
				d.module(addr.Child(block.Labels[0]), path.Join(dir, source)), dependsOn(block.Body),
			}
		}
	}
	// Managed resources come before data sources.
	slices.SortFunc(m.Resources, func(a, b configResource) int {
		return cmp.Or(cmp.Compare(b.Mode, a.Mode), cmp.Compare(a.Address, b.Address))
	})
	return m
}

func (d *describer) resource(in addrs.Call, block *hclsyntax.Block) configResource {
	addr := addrs.Declaration{Module: in, Type: block.Labels[0], Name: block.Labels[1]}
	if block.Type == "data" {
		addr.Mode = addrs.Data
	}
	s := cmp.Or(d.schemas[kindOf(addr)], &schema.Resource{})
	r := configResource{
		Address: addr.Local(), Mode: addr.Mode.String(), Type: addr.Type, Name: addr.Name, SchemaVersion: s.Version,
		Expressions:       expressionsOf(block.Body, s.Block, "count", "for_each", "provider", "depends_on", "lifecycle"),
		CountExpression:   expressionOf(block.Body.Attributes["count"]),
		ForEachExpression: expressionOf(block.Body.Attributes["for_each"]),
		DependsOn:         dependsOn(block.Body),
	}
	if declared := d.program.ByAddr[addr]; declared != nil && declared.Provider != nil {
		r.ProviderConfigKey = declared.Provider.Addr.String()
	}
	return r
}

func variableOf(written hclsyntax.Attributes) configVariable {
	v := configVariable{
		Default: constantOf(written["default"]), Description: constantOf(written["description"]),
		Required: written["default"] == nil, Sensitive: constantOf(written["sensitive"]),
	}
	if attribute := written["type"]; attribute != nil {
		if t, _, problems := typeexpr.TypeConstraintWithDefaults(attribute.Expr); !problems.HasErrors() && t != cty.DynamicPseudoType {
			v.Type = &t
		}
	}
	return v
}
