package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
)

// requiredVersion is the first release that has write-only attributes, the newest feature that an export can use.
const requiredVersion = ">= 1.11.0"

// settings writes the terraform block.
func (w *writer) settings(m *module) string {
	required := w.requiredProviders(m)
	if m != w.root && len(required) == 0 {
		return ""
	}
	var page syntax.Page
	page.Block("terraform", nil, func() {
		if m == w.root {
			page.Attribute("required_version", syntax.String(requiredVersion))
		}
		if len(required) > 0 {
			page.Block("required_providers", nil, func() {
				for _, name := range slices.Sorted(maps.Keys(required)) {
					page.Attribute(name, w.spellRequirement(m, required[name]))
				}
			})
		}
		if m == w.root && w.config.Backend != nil {
			kind, arguments := w.config.Backend.Block()
			page.Block("backend", []string{kind}, func() {
				for _, argument := range arguments {
					page.Attribute(argument.Name, backendValue(argument))
				}
			})
		}
		if m == w.root {
			w.encryption(&page)
		}
	})
	return page.String()
}

// requirement is one entry of required_providers.
type requirement struct {
	*program.Requirement
	aliases []syntax.Expr
}

// requiredProviders includes, at the root, those that only loaded modules or the state need.
func (w *writer) requiredProviders(m *module) map[string]requirement {
	required := map[string]requirement{}
	for _, kind := range m.listedKinds() {
		entry := requirement{Requirement: kind[0].Requirement}
		for _, p := range kind {
			if m != w.root && m.providers.alias[p] != "" {
				entry.aliases = append(entry.aliases, syntax.Raw(m.providers.name(p)))
			}
		}
		required[entry.Source.Type] = entry
	}
	for _, r := range w.config.Requirements {
		if required[r.Source.Type].Requirement == nil && slices.ContainsFunc(m.definers, r.Source.Matches) {
			required[r.Source.Type] = requirement{Requirement: r}
		}
	}
	if w.requireIncluded(m, required); m != w.root {
		return required
	}
	listed := map[*program.Requirement]bool{}
	for _, entry := range required {
		listed[entry.Requirement] = true
	}
	for _, r := range w.config.Requirements {
		name := r.Source.Type
		for required[name].Requirement != nil {
			name = r.Source.Namespace + "-" + name
		}
		if !listed[r] && r.Source != addrs.BuiltIn {
			required[name] = requirement{Requirement: r}
		}
	}
	return required
}

func (w *writer) spellRequirement(m *module, r requirement) syntax.Expr {
	pinned := w.pins[r.Requirement]
	members := []syntax.Member{{Key: syntax.Key("source"), Value: syntax.String(pinned.Source)}}
	if m == w.root && pinned.Version != "" {
		members = append(members, syntax.Member{Key: syntax.Key("version"), Value: syntax.String(pinned.Version)})
	}
	if len(r.aliases) > 0 {
		members = append(members, syntax.Member{Key: syntax.Key("configuration_aliases"), Value: syntax.List(r.aliases...)})
	}
	return syntax.Object(members...)
}

// pin settles the source and the version constraint of each requirement.
func pin(requirements []*program.Requirement, resolved []Resolved) (map[*program.Requirement]Resolved, error) {
	pins := make(map[*program.Requirement]Resolved, len(requirements))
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
