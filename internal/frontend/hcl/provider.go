package hcl

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

type providerKey struct {
	requirement *program.Requirement
	alias       string
}

// choice is the configuration that a name stands for.
type choice struct {
	*program.Provider
	// key is nil unless that has for_each. What it points to picks the instance, and is set in the second pass.
	key *expr.Expr
}

// passing is one entry of a call's providers.
type passing struct {
	// name is the called module's: NAME or NAME.ALIAS.
	name     string
	provider choice
	pos      diag.Pos
}

// requirement resolves a local name. One that required_providers lacks stands for a provider of HashiCorp's.
func (m *module) requirement(name string, pos diag.Pos) *program.Requirement {
	if m.source.Names[name] == nil {
		m.source.Names[name] = m.host.Require(m.impliedSource(name, pos))
	}
	return m.source.Names[name]
}

func (m *module) impliedSource(name string, pos diag.Pos) addrs.Source {
	if name == addrs.BuiltIn.Type {
		return addrs.BuiltIn
	}
	source, err := addrs.ParseSource("hashicorp/" + name)
	if err != nil || source.Type != name {
		m.errorf(pos, "It may have lower-case letters, digits and hyphens.", "%q is not a valid name for a provider", name)
		return addrs.BuiltIn
	}
	return source
}

func (m *module) keyOf(name string, pos diag.Pos) providerKey {
	local, alias, _ := strings.Cut(name, ".")
	return providerKey{m.requirement(local, pos), alias}
}

// providerName reads NAME or NAME.ALIAS.
func (m *module) providerName(e hcl.Expression) (string, bool) {
	name, key, ok := m.providerReference(e)
	if ok && key != nil {
		m.errorf(posOf(e.Range()), "", "a provider is named here as NAME or NAME.ALIAS, without a key")
	}
	return name, ok && key == nil
}

// provider finds the configuration that a name stands for in this module. Only a default one is inherited.
func (m *module) provider(name string, pos diag.Pos) choice {
	key := m.keyOf(name, pos)
	found := m.providers[key]
	switch {
	case found.Provider != nil:
		return found
	case key.alias == "" || m.unbound && m.parent == nil:
	case m.isRoot():
		found.Provider = m.host.Configuration(key.requirement, key.alias)
		m.later(func(scope) {
			if !found.Declared {
				m.errorf(pos, "Add a provider block with that alias, or call infra.Alias.", "the provider %s is not declared", name)
			}
		})
		return found
	default:
		m.errorf(pos, "Pass it in the providers of the module's call.", "the module %q is not given the provider %s", m.Name, name)
	}
	for above := m.parent; above != nil; above = above.parent {
		if found := above.providers[providerKey{requirement: key.requirement}]; found.Provider != nil {
			return found
		}
	}
	return choice{Provider: m.host.Inherited(key.requirement)}
}

// providerOf finds the configuration of a resource of a type, which its block may name.
func (m *module) providerOf(b *block, resourceType string, r *program.Repetition) choice {
	if e := b.argument("provider"); e != nil {
		if chosen, ok := m.choose(e, r, addrs.Root); ok {
			return chosen
		}
	}
	implied, _, _ := strings.Cut(resourceType, "_")
	return m.provider(implied, b.pos)
}

func (m *module) passings(call *block, called *program.Module) (passed []passing) {
	if call.argument("providers") == nil {
		return nil
	}
	pairs, problems := hcl.ExprMap(call.argument("providers"))
	m.ok(problems)
	for _, pair := range pairs {
		inner, innerOK := m.providerName(pair.Key)
		if outer, ok := m.choose(pair.Value, &called.Repetition, called.Addr); ok && innerOK {
			passed = append(passed, passing{inner, outer, posOf(pair.Key.Range())})
		}
	}
	return passed
}

func (m *module) declareProviders() {
	passedAt := map[providerKey]diag.Pos{}
	for _, passed := range m.passed {
		key := m.keyOf(passed.name, passed.pos)
		if first, twice := passedAt[key]; twice && m.providers[key] != passed.provider {
			m.errorf(passed.pos, "", "the provider %s is already passed at %s", passed.name, first)
		} else if key.requirement != passed.provider.Requirement {
			m.errorf(passed.pos, "Give the provider the same source in the required_providers of both modules.",
				"the module %q takes %s for %s, but is given %s", m.Name, passed.name, key.requirement.Source, passed.provider.Requirement.Source)
		}
		m.providers[key], passedAt[key] = passed.provider, passed.pos
	}
	for _, b := range m.all("provider") {
		key := providerKey{m.requirement(b.labels[0], b.pos), m.text(b, "alias")}
		m.checkProviderBlock(b, key)
		if at, passed := passedAt[key]; !passed {
			m.configure(b, key)
		} else if !isProxy(b) {
			m.errorf(at, "Remove this entry, or the provider block at "+b.pos.String()+".", "the module %q configures that provider itself", m.Name)
		}
	}
	m.checkAliases()
}

// isProxy reports whether a provider block is empty, which is the old way to say that a module expects to be passed one.
func isProxy(b *block) bool { return b.rest.empty() && b.argument("for_each") == nil }

func (m *module) checkProviderBlock(b *block, key providerKey) {
	if b.argument("alias") != nil && !hclsyntax.ValidIdentifier(key.alias) {
		m.errorf(b.pos, "", "%q is not a valid alias", key.alias)
	}
	m.constrain(key.requirement.Source, b.argument("version"))
	m.refuse(b.content, "", "lifecycle", "locals")
	for _, name := range []string{"count", "depends_on", "source"} {
		if e := b.argument(name); e != nil {
			m.errorf(posOf(e.Range()), "", "%s is not supported in a provider block", name)
		}
	}
}

func (m *module) configure(b *block, key providerKey) {
	p := m.providers[key].Provider
	if m.isRoot() {
		p = m.host.Configuration(key.requirement, key.alias)
	} else if p == nil {
		p = &program.Provider{Addr: addrs.ProviderConfig{Module: m.Addr.Unkeyed(), Source: key.requirement.Source, Alias: key.alias}, Requirement: key.requirement}
		m.config.Providers = append(m.config.Providers, p)
	}
	if p.Declared {
		m.duplicate(b.pos, "the provider "+p.Addr.String(), p.Pos)
		return
	}
	p.Declared, p.Pos, m.providers[key] = true, b.pos, choice{Provider: p}
	m.repeatProvider(b, p)
	m.later(func(s scope) {
		p.Body = s.within(program.Repetition{ForEach: p.ForEach}).body(b.rest)
		for call := m.Module; call != nil && !isProxy(b); call = call.Parent {
			if call.Repeats() || len(call.DependsOn) > 0 {
				m.errorf(b.pos, "Configure it in the root module, and pass it down. The call is at "+call.Pos.String()+".",
					"a provider cannot be configured inside %s, which repeats or has depends_on", call.Addr)
			}
		}
	})
}
