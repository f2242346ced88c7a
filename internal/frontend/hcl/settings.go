package hcl

import (
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/compat"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/install/constraint"
)

// setting returns the blocks of one kind in all terraform blocks.
func (m *module) setting(kind string) (found []*block) {
	for _, b := range m.all("terraform") {
		found = append(found, b.all(kind)...)
	}
	return found
}

// only returns the one block of a kind in the terraform blocks, or else an empty one.
func (m *module) only(kind string) *block {
	found := m.setting(kind)
	if len(found) > 1 {
		m.errorf(found[1].pos, "Merge the two.", "there is already a %s block at %s", kind, found[0].pos)
	}
	return content{blocks: found}.one(kind)
}

func (m *module) settings() {
	for _, b := range m.all("terraform") {
		m.checkLanguage(b)
		// As in OpenTofu, only the root module says where state is and how it is stored.
		if m.isRoot() {
			m.refuse(b.content, "Corbel runs on your own machines. Move the state to a backend that it has, and call infra.StoreState.", "cloud")
		}
	}
	for _, entry := range m.only("required_providers").rest.arguments {
		m.require(entry)
	}
	seen := map[string]diag.Pos{}
	for _, b := range m.setting("provider_meta") {
		if first, twice := seen[b.labels[0]]; twice {
			m.duplicate(b.pos, b.String(), first)
		}
		seen[b.labels[0]] = b.pos
		m.providerMeta(b)
	}
	if m.isRoot() {
		m.backend(m.only("backend"))
		m.encryption()
	} else if m.included {
		m.refuseRoot()
	}
}

func (m *module) checkLanguage(b *block) {
	if e := b.argument("required_version"); e != nil {
		text := m.text(b, "required_version")
		if wanted, err := version.NewConstraint(text); err != nil {
			m.errorf(posOf(e.Range()), "", `%q is not a version constraint such as ">= 1.5"`, text)
		} else if !wanted.Check(version.Must(version.NewVersion(compat.TerraformVersion))) {
			m.errorf(posOf(e.Range()), "If the code works with that version, widen the constraint.",
				"required_version is %q, but Corbel reads the language of OpenTofu %s", text, compat.TerraformVersion)
		}
	}
	if e := b.argument("language"); e != nil && hcl.ExprAsKeyword(e) != "TF2021" {
		m.errorf(posOf(e.Range()), "", "the only edition of the language is TF2021")
	}
	if e := b.argument("experiments"); e != nil {
		if listed, problems := hcl.ExprList(e); m.ok(problems) && len(listed) > 0 {
			m.errorf(posOf(e.Range()), "All of them have ended. Remove the argument.", "experiments are not supported")
		}
	}
}

// members reads an entry of required_providers. Its old form is the version alone.
func members(entry *hcl.Attribute) map[string]hcl.Expression {
	pairs, problems := hcl.ExprMap(entry.Expr)
	if problems != nil {
		return map[string]hcl.Expression{"version": entry.Expr}
	}
	found := map[string]hcl.Expression{}
	for _, pair := range pairs {
		name := ""
		if key, _ := pair.Key.Value(nil); key.Type() == cty.String && key.IsKnown() && !key.IsNull() {
			name = key.AsString()
		}
		found[name] = pair.Value
	}
	return found
}

func (m *module) require(entry *hcl.Attribute) {
	pos, settings := posOf(entry.Range), members(entry)
	source := m.impliedSource(entry.Name, pos)
	for name, e := range settings {
		switch name {
		case "version", "configuration_aliases":
		case "source":
			if value, ok := m.constant(e, cty.String); ok && !value.IsNull() {
				source = m.parseSource(value.AsString(), posOf(e.Range()))
			}
		default:
			m.errorf(posOf(e.Range()), "It may have source, version and configuration_aliases.", "a required provider has no setting %q", name)
		}
	}
	m.source.Names[entry.Name] = m.host.Require(source)
	m.constrain(source, settings["version"])
}

func (m *module) parseSource(text string, pos diag.Pos) addrs.Source {
	if !strings.Contains(text, "/") {
		return m.impliedSource(strings.ToLower(text), pos)
	}
	source, err := addrs.ParseSource(text)
	if err != nil {
		m.errorf(pos, "", "%v", err)
		return addrs.BuiltIn
	}
	return source
}

// constrain limits a provider's version, unless e is nil.
func (m *module) constrain(source addrs.Source, e hcl.Expression) {
	if value, _ := m.constant(e, cty.String); !value.IsNull() && value.AsString() != "" {
		pos := posOf(e.Range())
		if _, err := constraint.Parse(value.AsString()); err != nil {
			m.errorf(pos, "", "%v", err)
			return
		}
		m.host.Require(source, program.Constraint{Text: value.AsString(), Origin: "the HCL in " + m.dir.spelled(), Pos: pos})
	}
}

// checkAliases makes sure that the module has each configuration that it asks for.
func (m *module) checkAliases() {
	for _, required := range m.setting("required_providers") {
		for _, entry := range required.rest.arguments {
			for _, e := range m.list(members(entry)["configuration_aliases"]) {
				if name, ok := m.providerName(e); ok && !strings.HasPrefix(name+".", entry.Name+".") {
					m.errorf(posOf(e.Range()), "", "%s is not an alias of %s", name, entry.Name)
				} else if ok {
					m.source.Aliases = append(m.source.Aliases, name)
					m.provider(name, posOf(e.Range()))
				}
			}
		}
	}
}

func (m *module) providerMeta(b *block) {
	source := m.impliedSource(b.labels[0], b.pos)
	if named := m.source.Names[b.labels[0]]; named != nil {
		source = named.Source
	}
	for _, argument := range b.rest.arguments {
		if _, problems := argument.Expr.Value(nil); !m.ok(problems) {
			return
		}
	}
	m.later(func(s scope) {
		m.Metas = append(m.Metas, program.ProviderMeta{Source: source, Body: s.body(b.rest), Pos: b.pos})
	})
}
