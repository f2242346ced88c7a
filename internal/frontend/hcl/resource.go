package hcl

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// resource declares a managed resource, a data source or an ephemeral resource.
func (m *module) resource(b *block) *program.Resource {
	r := &program.Resource{Addr: addrs.Declaration{Module: m.Addr, Type: b.labels[0], Name: b.labels[1]}, Pos: b.pos, Module: m.Module}
	switch b.kind {
	case "data":
		r.Addr.Mode = addrs.Data
	case "ephemeral":
		r.Addr.Mode = addrs.Ephemeral
	}
	if first := m.config.ByAddr[r.Addr]; first != nil {
		m.duplicate(b.pos, r.Addr.Local(), first.Pos)
		return r
	}
	chosen := m.providerOf(b, r.Addr.Type, &r.Repetition)
	if r.Provider = chosen.Provider; r.Provider.Pos.Line == 0 {
		r.Provider.Pos = r.Pos
	}
	m.config.ByAddr[r.Addr], m.config.Resources, m.Resources = r, append(m.config.Resources, r), append(m.Resources, r)
	m.refuse(b.content, "", "locals")
	m.refuse(b.content, onlyLocalExec, "connection")
	m.repetition(b, &r.Repetition)
	m.later(func(s scope) {
		if chosen.key != nil {
			r.ProviderKey = *chosen.key
		}
		// OpenTofu lets a resource name itself.
		r.DependsOn = slices.DeleteFunc(s.dependencies(b), func(d program.Dependency) bool { return d.Target.Resource == r.Addr.Unkeyed() })
		s = s.within(r.Repetition)
		r.Body, r.Lifecycle, r.Provisioners = s.body(b.rest), s.lifecycle(b.one("lifecycle")), s.provisioners(b)
	})
	return r
}

// repetition sets the kind at once, since references depend on it, and the expression later.
func (m *module) repetition(b *block, into *program.Repetition) {
	for _, way := range []struct {
		in   *block
		name string
		over *expr.Expr
	}{{b, "count", &into.Count}, {b, "for_each", &into.ForEach}, {b.one("lifecycle"), "enabled", &into.Enabled}} {
		switch e := way.in.argument(way.name); {
		case e == nil:
		case into.Repeats():
			m.errorf(posOf(e.Range()), "", "only one of count, for_each and enabled can be set")
		default:
			*way.over = expr.Null
			m.later(func(s scope) { *way.over = s.expr(e) })
		}
	}
}

func (m *module) check(b *block) {
	c := &program.Check{Name: b.labels[0], Pos: b.pos, Module: m.Module}
	for _, written := range b.all("data") {
		if c.Data != nil {
			m.errorf(written.pos, "", "a check can have only one data source")
		} else if m.wellNamed(written) {
			c.Data = m.resource(written)
			if c.Data.Scoped = true; c.Data.Repeats() {
				m.errorf(written.pos, "", "the data source of a check cannot have count, for_each or enabled")
			}
		}
	}
	if b.all("assert") == nil {
		m.errorf(b.pos, "", "a check needs an assert block")
	}
	m.config.Checks = append(m.config.Checks, c)
	m.later(func(s scope) { c.Asserts = s.conditions(b.all("assert")) })
}
