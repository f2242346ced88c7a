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
					page.Attribute(name, required[name])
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

// requiredProviders includes, at the root, those that only the state still needs.
func (w *writer) requiredProviders(m *module) map[string]syntax.Expr {
	required := map[string]syntax.Expr{}
	for _, kind := range m.listedKinds() {
		required[kind[0].Addr.Source.Type] = w.requirement(m, kind[0].Requirement, kind)
	}
	if m == w.root {
		for _, r := range w.config.Requirements {
			if r.Source != addrs.BuiltIn {
				required[r.Source.Type] = w.requirement(m, r, nil)
			}
		}
	}
	return required
}

func (w *writer) requirement(m *module, r *program.Requirement, kind []*program.Provider) syntax.Expr {
	pinned := w.pins[r]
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
