package export

import (
	"maps"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
)

// declaredInGo is the program without its loaded declarations, which are copied and not spelled. Look-ups still find them.
func declaredInGo(c *program.Config) *program.Config {
	own := *c
	own.Resources = inGo(c.Resources, func(r *program.Resource) diag.Pos { return r.Pos })
	own.Modules = inGo(c.Modules, func(m *program.Module) diag.Pos { return m.Pos })
	own.Providers = inGo(c.Providers, func(p *program.Provider) diag.Pos { return p.Pos })
	own.Variables = inGo(c.Variables, func(v *program.Variable) diag.Pos { return v.Pos })
	own.Outputs = inGo(c.Outputs, func(o *program.Output) diag.Pos { return o.Pos })
	own.Checks = inGo(c.Checks, func(c *program.Check) diag.Pos { return c.Pos })
	own.Moves = inGo(c.Moves, func(m program.Move) diag.Pos { return m.Pos })
	own.Imports = inGo(c.Imports, func(i program.Import) diag.Pos { return i.Pos })
	own.Forgets = inGo(c.Forgets, func(f program.Forget) diag.Pos { return f.Pos })
	own.Values = slices.DeleteFunc(slices.Clone(c.Values), func(v *program.Value) bool { return v.Pos.IsHCL() || v.Variable != nil })
	return &own
}

func inGo[T any](declarations []T, pos func(T) diag.Pos) []T {
	return slices.DeleteFunc(slices.Clone(declarations), func(d T) bool { return pos(d).IsHCL() })
}

// adoptLoadedNames lets Go refer to what included files declare, and keeps the export's own names off theirs.
func (w *writer) adoptLoadedNames(whole *program.Config) {
	w.includesGuard = slices.ContainsFunc(whole.Outputs, func(o *program.Output) bool { return o.Name == guardName && o.Pos.IsHCL() })
	for _, v := range whole.Variables {
		if v.Pos.IsHCL() {
			w.root.variables.names.claim(v.Name)
			w.variables[v.Name] = &rootVariable{Variable: v}
		}
	}
	for _, v := range whole.Values {
		switch m := w.modules[v.Addr.Module]; {
		case m == nil:
		case v.Variable != nil && !v.Pos.IsHCL():
			m.arguments = append(m.arguments, v)
			m.variables.names.claim(v.Addr.Name)
		case !v.Pos.IsHCL() && v.Addr.Kind == addrs.Local:
		case v.Addr.Kind == addrs.Local:
			m.locals.names.claim(v.Addr.Name)
			w.localNames[v.Addr] = v.Addr.Name
		case v.Addr.Kind == addrs.Input:
			m.variables.names.claim(v.Addr.Name)
		default:
			m.outputs.names.claim(v.Addr.Name)
		}
	}
}

// writeArguments spells what Go gives a loaded module.
func (w *writer) writeArguments(m *module) {
	for _, input := range m.arguments {
		value := w.scope(m.parent, string(m.Addr)).spellAt(input.Addr.Name, input.Expr)
		m.variables.inOrder = append(m.variables.inOrder, &port{name: input.Addr.Name, value: value})
	}
}

// taken lists the configurations that a loaded module gets from outside, by its names for them.
func taken(m *program.Module) map[string]*program.Provider {
	found := map[string]*program.Provider{}
	eachModule(m, func(below *program.Module) {
		for _, r := range below.Resources {
			if p := r.Provider; p.Addr.Module == addrs.Root && p.Addr.Source != addrs.BuiltIn && isInherited(p, m) {
				found[nameIn(m.Source, p.Requirement)] = p
			}
		}
	})
	maps.Copy(found, m.Source.Passed)
	return found
}

func eachModule(m *program.Module, visit func(*program.Module)) {
	visit(m)
	for _, child := range m.Children {
		eachModule(child, visit)
	}
}

func isInherited(p *program.Provider, m *program.Module) bool {
	for ; m != nil; m = m.Parent {
		if i := slices.IndexFunc(m.Using, func(given *program.Provider) bool { return given.Requirement == p.Requirement }); i >= 0 {
			return m.Using[i] == p
		}
	}
	return p.Addr.Alias == ""
}

func nameIn(source *program.Source, r *program.Requirement) string {
	for _, name := range slices.Sorted(maps.Keys(source.Names)) {
		if source.Names[name] == r {
			return name
		}
	}
	return r.Source.Type
}

// providersOfLoaded spells the providers of a loaded module's call, unless it would inherit the same.
func (m *module) providersOfLoaded() (passed []syntax.Member) {
	needed, given := false, taken(m.Module)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		needed = needed || strings.Contains(name, ".") || m.parent.providers.alias[given[name]] != ""
		passed = append(passed, syntax.Member{Key: syntax.Raw(name), Value: syntax.Raw(m.parent.providers.name(given[name]))})
	}
	if !needed {
		return nil
	}
	return passed
}

// requireIncluded adds the names that included files have for providers. Their own entries are overridden.
func (w *writer) requireIncluded(m *module, required map[string]requirement) {
	for _, source := range m.Included {
		for name, r := range source.Names {
			entry := required[name]
			if entry.Requirement != nil && entry.Requirement != r {
				w.problems = append(w.problems, diag.Errorf(m.Pos, "the provider name %q stands for %s in %s, and for %s elsewhere in the same module",
					name, r.Source, source.Dir, entry.Source).Mend("Give it another name in required_providers."))
			}
			if entry.Requirement = r; r.Source == addrs.BuiltIn && name == r.Source.Type {
				continue
			}
			for _, alias := range source.Aliases {
				if strings.HasPrefix(alias, name+".") {
					entry.aliases = append(entry.aliases, syntax.Raw(alias))
				}
			}
			required[name] = entry
		}
	}
}

// unpinHosts leaves out Terraform's host for a provider that a loaded module names without one.
// OpenTofu would take the two for different providers, and leave the module's unconfigured.
func unpinHosts(c *program.Config, pins map[*program.Requirement]Resolved) {
	for _, m := range c.Modules {
		if m.Source == nil {
			continue
		}
		for _, r := range m.Source.Names {
			if pinned := pins[r]; r.Source.Host == "" && strings.HasPrefix(pinned.Source, addrs.TerraformHost+"/") {
				pins[r] = Resolved{r.Source.String(), pinned.Version}
			}
		}
	}
}
