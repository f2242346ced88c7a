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

// describer reads back what the export has written for Go. Schemas and hosts come from the plan, so that no provider is needed.
type describer struct {
	program   *program.Config
	blocks    map[string]hclsyntax.Blocks
	values    map[*program.Module][]*program.Value
	schemas   map[addrs.Declaration]*schema.Resource
	sources   map[string]addrs.Source
	providers map[string]*providerConfig
}

func configurationOf(prog *program.Config, p *plan.Plan, prior *plan.Snapshot) (*configuration, error) {
	d := describer{
		program: prog, blocks: map[string]hclsyntax.Blocks{}, schemas: map[addrs.Declaration]*schema.Resource{},
		sources: map[string]addrs.Source{}, providers: map[string]*providerConfig{}, values: map[*program.Module][]*program.Value{},
	}
	for _, v := range prog.Values {
		d.values[v.Module] = append(d.values[v.Module], v)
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
	return &configuration{d.providers, d.module(prog.Modules[0], ".")}, nil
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
	exported, err := export.Describe(d.program)
	if err != nil {
		return err
	}
	for name, text := range exported.Files {
		if path.Ext(name) != ".tf" || exported.Origins[name] != "" {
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
		key, name := d.providerKey(provider)
		d.providers[key] = &providerConfig{
			Name: name, FullName: fullName(source), Alias: provider.Addr.Alias, ModuleAddress: provider.Addr.Module,
			VersionConstraint: strings.Join(slices.Compact(constraints), ", "),
		}
		if provider.Body.Loaded {
			d.providers[key].Expressions = loadedExpressions(provider.Body, nil)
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

// module takes the directory that the export has for one of Go's.
func (d *describer) module(declared *program.Module, dir string) *configModule {
	m := &configModule{Outputs: map[string]configOutput{}, ModuleCalls: map[string]moduleCall{}, Variables: map[string]configVariable{}}
	if d.addLoaded(m, declared); declared.Source == nil {
		d.addExported(m, declared.Addr, dir)
	}
	modes := []string{"managed", "data", "ephemeral"}
	slices.SortFunc(m.Resources, func(a, b configResource) int {
		return cmp.Or(slices.Index(modes, a.Mode)-slices.Index(modes, b.Mode), cmp.Compare(a.Address, b.Address))
	})
	return m
}

func (d *describer) addExported(m *configModule, addr addrs.Call, dir string) {
	for _, block := range d.blocks[dir] {
		written := block.Body.Attributes
		switch block.Type {
		case "resource", "data":
			m.Resources = append(m.Resources, d.resource(addr, block))
		case "variable":
			m.Variables[block.Labels[0]] = variableOf(written)
		case "output":
			m.Outputs[block.Labels[0]] = configOutput{
				constantOf(written["sensitive"]), constantOf(written["ephemeral"]), expressionOf(written["value"]), dependsOn(block.Body), constantOf(written["description"]),
			}
		case "module":
			// The block of a loaded call only overrides its source.
			if called, source := d.program.ByCall[addr.Child(block.Labels[0])], textOf(written["source"]); !called.Pos.IsHCL() {
				m.ModuleCalls[called.Name] = moduleCall{
					source, expressionsOf(block.Body, nil, "source", "version", "providers", "depends_on", "count", "for_each"),
					expressionOf(written["count"]), expressionOf(written["for_each"]),
					d.module(called, path.Join(dir, source)), textOf(written["version"]), dependsOn(block.Body),
				}
			}
		}
	}
}

func (d *describer) resource(in addrs.Call, block *hclsyntax.Block) configResource {
	addr := addrs.Declaration{Module: in, Type: block.Labels[0], Name: block.Labels[1]}
	if block.Type == "data" {
		addr.Mode = addrs.Data
	}
	r, own := d.resourceAt(addr)
	r.Expressions, r.DependsOn = expressionsOf(block.Body, own, "count", "for_each", "provider", "depends_on", "lifecycle"), dependsOn(block.Body)
	r.CountExpression, r.ForEachExpression = expressionOf(block.Body.Attributes["count"]), expressionOf(block.Body.Attributes["for_each"])
	return r
}

// resourceAt describes all but the expressions. The schema is nil if the plan has no object of the type.
func (d *describer) resourceAt(addr addrs.Declaration) (configResource, *schema.Block) {
	s := cmp.Or(d.schemas[kindOf(addr)], &schema.Resource{})
	r := configResource{Address: addr.Local(), Mode: addr.Mode.String(), Type: addr.Type, Name: addr.Name, SchemaVersion: s.Version}
	if declared := d.program.ByAddr[addr]; declared != nil && declared.Provider != nil {
		r.ProviderConfigKey, _ = d.providerKey(declared.Provider)
	}
	return r, s.Block
}

func variableOf(written hclsyntax.Attributes) configVariable {
	v := configVariable{
		Default: constantOf(written["default"]), Description: constantOf(written["description"]),
		Required: written["default"] == nil, Sensitive: constantOf(written["sensitive"]), Ephemeral: constantOf(written["ephemeral"]),
	}
	if attribute := written["type"]; attribute != nil {
		if t, _, problems := typeexpr.TypeConstraintWithDefaults(attribute.Expr); !problems.HasErrors() && t != cty.DynamicPseudoType {
			v.Type = &t
		}
	}
	return v
}
