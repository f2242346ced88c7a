package hcl

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
)

// merger applies override files to the blocks of the others.
type merger struct {
	content
	problems diag.List
}

func (m *merger) fail(pos diag.Pos, format string, args ...any) {
	m.problems = append(m.problems, diag.Errorf(pos, format, args...).Mend("Move it to a file that is not an override file."))
}

func (m *merger) override(with *block) {
	switch with.kind {
	case "terraform":
		m.settings(with)
	case "locals":
		m.locals(with)
	case "moved", "import", "removed", "check":
		m.fail(with.pos, "a %s block cannot be in an override file", with.kind)
	default:
		m.declaration(with)
	}
}

func (m *merger) declaration(with *block) {
	i := slices.IndexFunc(m.blocks, func(b *block) bool {
		return b.kind == with.kind && slices.Equal(b.labels, with.labels) && aliasOf(b) == aliasOf(with)
	})
	switch {
	case i < 0 && with.kind == "provider" && aliasOf(with) == "":
		m.blocks = append(m.blocks, with)
		return
	case i < 0:
		m.fail(with.pos, "there is no %s to override", with)
		return
	}
	if e := with.argument("depends_on"); e != nil {
		m.fail(posOf(e.Range()), "depends_on cannot be overridden")
	}
	if e := with.argument("for_each"); e != nil && with.kind == "provider" {
		m.fail(posOf(e.Range()), "a provider's for_each cannot be overridden, since OpenTofu would pass over it")
	}
	base, lifecycle := m.blocks[i], with.one("lifecycle")
	for _, nested := range slices.Concat(with.blocks, lifecycle.blocks) {
		if nested.kind == "validation" || nested.kind == "precondition" || nested.kind == "postcondition" {
			m.fail(nested.pos, "a %s block cannot be overridden", nested.kind)
		}
	}
	if e := lifecycle.argument("enabled"); e != nil {
		m.fail(posOf(e.Range()), "enabled cannot be overridden, since OpenTofu would pass over it")
	}
	// A lifecycle block is merged, while the others are replaced. OpenTofu passes over an empty list in it.
	lifecycle.arguments = slices.DeleteFunc(lifecycle.arguments, func(argument *hcl.Attribute) bool {
		items, problems := hcl.ExprList(argument.Expr)
		return problems == nil && len(items) == 0
	})
	lifecycle.content = overlay(base.one("lifecycle").content, lifecycle.content)
	base.content, base.rest = overlay(base.content, with.content), overlay(base.rest, with.rest)
}

func aliasOf(b *block) string {
	if e := b.argument("alias"); e != nil {
		if alias, _ := e.Value(nil); alias.Type() == cty.String && alias.IsKnown() && !alias.IsNull() {
			return alias.AsString()
		}
	}
	return ""
}

// overlay replaces all of base that has the name of something in top.
func overlay(base, top content) content {
	nameOf := func(b *block) string {
		if b.kind == "dynamic" {
			return b.labels[0]
		}
		return b.kind
	}
	replaced := func(name string) bool {
		return top.argument(name) != nil || slices.ContainsFunc(top.blocks, func(b *block) bool { return nameOf(b) == name })
	}
	return content{
		append(slices.DeleteFunc(base.arguments, func(a *hcl.Attribute) bool { return replaced(a.Name) }), top.arguments...),
		append(slices.DeleteFunc(base.blocks, func(b *block) bool { return replaced(nameOf(b)) }), top.blocks...),
	}
}

func (m *merger) locals(with *block) {
	blocks := m.all("locals")
	for _, local := range with.rest.arguments {
		if i := slices.IndexFunc(blocks, func(b *block) bool { return b.rest.argument(local.Name) != nil }); i >= 0 {
			blocks[i].rest = overlay(blocks[i].rest, content{arguments: []*hcl.Attribute{local}})
		} else {
			m.fail(posOf(local.Range), "there is no local value %q to override", local.Name)
		}
	}
}

// settings merges required_providers by name. Each other setting replaces those of its kind.
func (m *merger) settings(with *block) {
	required := with.one("required_providers")
	storesState := func(b *block) bool { return b.kind == "backend" || b.kind == "cloud" }
	// OpenTofu takes no provider_meta from an override file.
	with.blocks = slices.DeleteFunc(with.blocks, func(b *block) bool { return b.kind == "provider_meta" })
	for _, base := range m.all("terraform") {
		if required.kind != "" {
			required.rest = overlay(base.one(required.kind).rest, required.rest)
		}
		base.arguments = slices.DeleteFunc(base.arguments, func(a *hcl.Attribute) bool { return with.argument(a.Name) != nil })
		base.blocks = slices.DeleteFunc(base.blocks, func(b *block) bool {
			return b.kind == required.kind || storesState(b) && slices.ContainsFunc(with.blocks, storesState)
		})
	}
	m.blocks = append(m.blocks, with)
}
