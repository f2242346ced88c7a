package export

import (
	"cmp"
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
)

// providerTable holds the provider configurations that a module and those below it use.
type providerTable struct {
	// used is sorted by name.
	used []*program.Provider
	// alias is empty for the module's default of each kind.
	alias map[*program.Provider]string
	// explicit tells that the module block lists its providers, in place of inheriting them.
	explicit bool
}

// name is what the module calls the provider.
func (t *providerTable) name(p *program.Provider) string {
	return addrs.ProviderConfig{Source: p.Addr.Source, Alias: t.alias[p]}.String()
}

func (m *module) gatherProviders(declared []*program.Provider) {
	alias := map[*program.Provider]string{}
	for _, p := range declared {
		alias[p] = p.Addr.Alias
	}
	// What is loaded into the root finds its providers there, under its own names.
	for _, r := range m.Resources {
		if !r.Pos.IsHCL() || m.parent != nil && r.Provider.Addr.Module == addrs.Root {
			alias[r.Provider] = r.Provider.Addr.Alias
		}
	}
	for _, child := range m.Children {
		if child.Source != nil && m.parent != nil {
			for _, p := range taken(child) {
				alias[p] = p.Addr.Alias
			}
		}
	}
	for _, child := range m.children {
		if child.Source == nil {
			child.gatherProviders(nil)
			maps.Copy(alias, child.providers.alias)
		}
	}
	m.providers.alias = alias
	m.providers.used = slices.SortedFunc(maps.Keys(alias), func(a, b *program.Provider) int {
		return cmp.Or(cmp.Compare(a.Addr.Source.Type, b.Addr.Source.Type), cmp.Compare(a.Addr.Alias, b.Addr.Alias))
	})
}

// nameProviders names the providers below m. Once a module block lists its
// providers, OpenTofu wants those around it to do so too.
func (m *module) nameProviders() {
	for _, child := range m.children {
		for _, kind := range byKind(child.providers.used) {
			child.nameKind(kind)
		}
		child.nameProviders()
		if child.Source != nil {
			child.providers.explicit = child.providersOfLoaded() != nil
		}
		m.providers.explicit = m.providers.explicit || child.providers.explicit
	}
}

// nameKind picks the default among configurations of one provider: the only
// one, the one given by Using, or the parent's. The others keep their aliases.
func (m *module) nameKind(kind []*program.Provider) {
	table, parent := &m.providers, &m.parent.providers
	chosen := slices.IndexFunc(kind, func(p *program.Provider) bool { return len(kind) == 1 || slices.Contains(m.Using, p) })
	if chosen < 0 {
		chosen = slices.IndexFunc(kind, func(p *program.Provider) bool { return parent.alias[p] == "" })
	}
	var aliases names
	for i, p := range kind {
		table.alias[p] = ""
		if i != chosen {
			table.alias[p] = aliases.claim(cmp.Or(p.Addr.Alias, "default"))
		}
		table.explicit = table.explicit || table.alias[p] != "" || parent.alias[p] != ""
	}
}

// byKind splits a sorted list into the configurations of each provider.
func byKind(providers []*program.Provider) [][]*program.Provider {
	var kinds [][]*program.Provider
	start := 0
	for i, p := range providers {
		if i+1 == len(providers) || providers[i+1].Requirement != p.Requirement {
			kinds, start = append(kinds, providers[start:i+1]), i+1
		}
	}
	return kinds
}

// listedKinds leaves out the built-in provider while it needs no mention.
func (m *module) listedKinds() [][]*program.Provider {
	return slices.DeleteFunc(byKind(m.providers.used), func(kind []*program.Provider) bool {
		return kind[0].Addr.Source == addrs.BuiltIn && len(kind) == 1 && kind[0].Addr.Alias == ""
	})
}

func (m *module) passedProviders() []syntax.Member {
	if !m.providers.explicit {
		return nil
	}
	if m.Source != nil {
		return m.providersOfLoaded()
	}
	var passed []syntax.Member
	for _, p := range slices.Concat(m.listedKinds()...) {
		passed = append(passed, syntax.Member{Key: syntax.Raw(m.providers.name(p)), Value: syntax.Raw(m.parent.providers.name(p))})
	}
	return passed
}

func (w *writer) providerBlocks() string {
	var page syntax.Page
	for _, p := range w.config.Providers {
		if !p.Declared {
			continue
		}
		page.Block("provider", []string{p.Addr.Source.Type}, func() {
			if p.Addr.Alias != "" {
				page.Attribute("alias", syntax.String(p.Addr.Alias))
				page.Gap()
			}
			w.scope(w.root, "provider."+p.Addr.String()).outerBody(&page, p.Body, providerKeywords)
		})
	}
	return page.String()
}
