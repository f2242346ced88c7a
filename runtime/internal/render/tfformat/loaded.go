package tfformat

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// addLoaded describes what HCL declares in a module. It reads the graph and not the files, so overrides are applied and both syntaxes alike.
func (d *describer) addLoaded(m *configModule, declared *program.Module) {
	for _, r := range declared.Resources {
		if r.Pos.IsHCL() {
			m.Resources = append(m.Resources, d.loadedResource(r))
		}
	}
	for _, child := range declared.Children {
		if child.Pos.IsHCL() {
			m.ModuleCalls[child.Name] = d.loadedCall(child)
		}
	}
	for _, v := range d.values[declared] {
		if v.Variable != nil {
			m.Variables[v.Addr.Name] = loadedVariable(v.Variable)
		} else if v.Addr.Kind == addrs.Result && v.Pos.IsHCL() {
			m.Outputs[v.Addr.Name] = configOutput{unlessZero(v.Sensitive), unlessZero(v.Ephemeral), loadedExpression(v.Expr), loadedDependsOn(v.DependsOn), unlessZero(v.Description)}
		}
	}
	if declared.Parent != nil {
		return
	}
	for _, v := range d.program.Variables {
		if v.Pos.IsHCL() {
			m.Variables[v.Name] = loadedVariable(v)
		}
	}
	for _, o := range d.program.Outputs {
		if o.Pos.IsHCL() {
			m.Outputs[o.Name] = configOutput{unlessZero(o.Sensitive), nil, loadedExpression(o.Value), loadedDependsOn(o.DependsOn), unlessZero(o.Description)}
		}
	}
}

func unlessZero[T bool | string](value T) json.RawMessage {
	var zero T
	if value == zero {
		return nil
	}
	text, _ := json.Marshal(value) // Neither type can fail.
	return text
}

func (d *describer) loadedResource(r *program.Resource) configResource {
	described, block := d.resourceAt(r.Addr)
	described.Expressions, described.DependsOn = loadedExpressions(r.Body, block), loadedDependsOn(r.DependsOn)
	described.CountExpression, described.ForEachExpression = loadedRepetition(r.Count), loadedRepetition(r.ForEach)
	for _, p := range r.Provisioners {
		described.Provisioners = append(described.Provisioners, provisioner{"local-exec", loadedExpressions(p.Body, nil)})
	}
	return described
}

func (d *describer) loadedCall(called *program.Module) moduleCall {
	call := moduleCall{
		Source: called.Source.Written, VersionConstraint: called.Source.Constraint, Expressions: expressions{}, Module: d.module(called, ""),
		CountExpression: loadedRepetition(called.Count), ForEachExpression: loadedRepetition(called.ForEach), DependsOn: loadedDependsOn(called.DependsOn),
	}
	for _, v := range d.values[called] {
		if v.Variable != nil && v.Expr != nil {
			call.Expressions[v.Addr.Name] = loadedExpression(v.Expr)
		}
	}
	return call
}

// loadedRepetition leaves out, as OpenTofu does, an expression of which there is nothing to say.
func loadedRepetition(e expr.Expr) *expression {
	if described := loadedExpression(e); described != nil && len(described.ConstantValue)+len(described.References) > 0 {
		return described
	}
	return nil
}

func loadedVariable(v *program.Variable) configVariable {
	described := configVariable{Description: unlessZero(v.Description), Required: v.Default == nil, Sensitive: unlessZero(v.Sensitive), Ephemeral: unlessZero(v.Ephemeral)}
	if v.Type != cty.DynamicPseudoType {
		described.Type = &v.Type
	}
	if literal, ok := v.Default.(*expr.Literal); ok {
		described.Default = AppendValue(nil, literal.Value)
	}
	return described
}

func loadedDependsOn(dependencies []program.Dependency) (targets []string) {
	for _, d := range dependencies {
		var waited expr.Expr = &expr.Ref{Resource: d.Target.Resource.Declaration()}
		if d.Value.Name != "" {
			waited = &expr.Named{Value: d.Value}
		} else if d.Target.IsModule() {
			waited = &expr.ModuleRef{Module: d.Target.Resource.Module.Call()}
		}
		targets = append(targets, traversalText(stepsOf(waited)))
	}
	return targets
}

// providerKey is that of provider_config: the name that the declaring module has for the provider, after the module's address.
func (d *describer) providerKey(p *program.Provider) (key, name string) {
	m := d.program.ByCall[p.Addr.Module.Call()]
	for _, source := range append([]*program.Source{m.Source}, m.Included...) {
		if source == nil || source.Names[p.Addr.Source.Type] == p.Requirement {
			continue
		}
		for _, local := range slices.Sorted(maps.Keys(source.Names)) {
			if source.Names[local] == p.Requirement {
				name = cmp.Or(name, local)
			}
		}
	}
	name = cmp.Or(name, p.Addr.Source.Type)
	key = addrs.ProviderConfig{Source: addrs.Source{Type: name}, Alias: p.Addr.Alias}.String()
	if m.Parent != nil {
		key = string(m.Addr) + ":" + key
	}
	return key, name
}
