package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/config"
	"github.com/corbel-iac/corbel/internal/export/syntax"
)

// requiredVersion is the first release that has write-only attributes, the newest feature that an export can use.
const requiredVersion = ">= 1.11.0"

// providerTable holds the provider configurations that a module and those below it use.
type providerTable struct {
	// used is sorted by name.
	used []*config.Provider
	// alias is empty for the module's default of each kind.
	alias map[*config.Provider]string
	// explicit tells that the module block lists its providers, in place of inheriting them.
	explicit bool
}

// name is what the module calls the provider.
func (t *providerTable) name(p *config.Provider) string {
	return addrs.ProviderConfig{Source: p.Addr.Source, Alias: t.alias[p]}.String()
}

func (m *module) gatherProviders(declared []*config.Provider) {
	alias := map[*config.Provider]string{}
	for _, p := range declared {
		alias[p] = p.Addr.Alias
	}
	for _, r := range m.Resources {
		alias[r.Provider] = r.Provider.Addr.Alias
	}
	for _, child := range m.children {
		child.gatherProviders(nil)
		maps.Copy(alias, child.providers.alias)
	}
	m.providers.alias = alias
	m.providers.used = slices.SortedFunc(maps.Keys(alias), func(a, b *config.Provider) int {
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
		m.providers.explicit = m.providers.explicit || child.providers.explicit
	}
}

// nameKind picks the default among configurations of one provider: the only
// one, the one given by Using, or the parent's. The others keep their aliases.
func (m *module) nameKind(kind []*config.Provider) {
	table, parent := &m.providers, &m.parent.providers
	chosen := slices.IndexFunc(kind, func(p *config.Provider) bool { return len(kind) == 1 || slices.Contains(m.Using, p) })
	if chosen < 0 {
		chosen = slices.IndexFunc(kind, func(p *config.Provider) bool { return parent.alias[p] == "" })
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
func byKind(providers []*config.Provider) [][]*config.Provider {
	var kinds [][]*config.Provider
	start := 0
	for i, p := range providers {
		if i+1 == len(providers) || providers[i+1].Requirement != p.Requirement {
			kinds, start = append(kinds, providers[start:i+1]), i+1
		}
	}
	return kinds
}

// listedKinds leaves out the built-in provider while it needs no mention.
func (m *module) listedKinds() [][]*config.Provider {
	return slices.DeleteFunc(byKind(m.providers.used), func(kind []*config.Provider) bool {
		return kind[0].Addr.Source == addrs.BuiltIn && len(kind) == 1 && kind[0].Addr.Alias == ""
	})
}

func (m *module) passedProviders() []syntax.Member {
	if !m.providers.explicit {
		return nil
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

// settings writes the terraform block.
func (w *writer) settings(m *module) string {
	kinds := m.listedKinds()
	if m != w.root && len(kinds) == 0 {
		return ""
	}
	var page syntax.Page
	page.Block("terraform", nil, func() {
		if m == w.root {
			page.Attribute("required_version", syntax.String(requiredVersion))
		}
		if len(kinds) > 0 {
			page.Block("required_providers", nil, func() {
				for _, kind := range kinds {
					page.Attribute(kind[0].Addr.Source.Type, w.requirement(m, kind))
				}
			})
		}
		if m == w.root && w.config.Backend != nil {
			kind, arguments := w.config.Backend.Block()
			page.Block("backend", []string{kind}, func() {
				for _, argument := range arguments {
					page.Attribute(argument.Name, syntax.Value(argument.Value))
				}
			})
		}
	})
	return page.String()
}

func (w *writer) requirement(m *module, kind []*config.Provider) syntax.Expr {
	pinned := w.pins[kind[0].Requirement]
	members := []syntax.Member{{Key: syntax.Key("source"), Value: syntax.String(pinned.Source)}}
	if m == w.root {
		if pinned.Version != "" {
			members = append(members, syntax.Member{Key: syntax.Key("version"), Value: syntax.String(pinned.Version)})
		}
		return syntax.Object(members...)
	}
	var aliases []syntax.Expr
	for _, p := range kind {
		if m.providers.alias[p] != "" {
			aliases = append(aliases, syntax.Raw(m.providers.name(p)))
		}
	}
	if len(aliases) > 0 {
		members = append(members, syntax.Member{Key: syntax.Key("configuration_aliases"), Value: syntax.List(aliases...)})
	}
	return syntax.Object(members...)
}

// pin settles the source and the version constraint of each requirement.
func pin(requirements []*config.Requirement, resolved []Resolved) (map[*config.Requirement]Resolved, error) {
	pins := make(map[*config.Requirement]Resolved, len(requirements))
	for _, requirement := range requirements {
		var constraints []string
		for _, constraint := range requirement.Constraints {
			if constraint.Text != "" && !slices.Contains(constraints, constraint.Text) {
				constraints = append(constraints, constraint.Text)
			}
		}
		pins[requirement] = Resolved{requirement.Source.String(), strings.Join(constraints, ", ")}
	}
	for _, r := range resolved {
		source, err := addrs.ParseSource(r.Source)
		if err != nil {
			return nil, err
		}
		if _, err := version.NewSemver(r.Version); r.Version != "" && err != nil {
			return nil, fmt.Errorf("%q is not a version of %s such as 1.2.3", r.Version, source)
		}
		for _, requirement := range requirements {
			if requirement.Source.Matches(source) {
				source.Host = cmp.Or(source.Host, requirement.Source.Host)
				pins[requirement] = Resolved{source.String(), cmp.Or(r.Version, pins[requirement].Version)}
			}
		}
	}
	return pins, nil
}
