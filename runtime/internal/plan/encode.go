package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// encoder keeps its first error.
type encoder struct {
	types  []json.RawMessage
	places map[string]int
	links  []savedLink
	// linked holds the places of links, counted from 1.
	linked map[*Link]int
	err    error
}

func each[From, To any](items []From, convert func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func eachMember[From, To any](members map[string]From, convert func(From) To) map[string]To {
	converted := make(map[string]To, len(members))
	for name, member := range members {
		converted[name] = convert(member)
	}
	return converted
}

func (e *encoder) plan(p *Plan) *document {
	var stored bytes.Buffer
	e.linked = map[*Link]int{}
	e.err = statefile.Write(&stored, p.State)
	saved := &document{
		Mode: uint8(p.Mode), Created: p.Created, Program: p.Basis.Program, Workspace: p.Basis.Workspace, Packages: p.Basis.Providers,
		Excludes: each(p.Excludes, addrs.Target.String), Assertions: p.Assertions, Unread: p.Unread, StateDigest: p.Basis.State, Caution: p.Caution,
		Targets: each(p.Targets, addrs.Target.String), Variables: eachMember(p.Variables, e.value), FromArguments: p.FromArguments,
		State: stored.Bytes(), Changes: each(p.Changes, e.change), Drift: each(p.Drift, e.change),
		Outputs: each(p.Outputs, func(o *OutputChange) savedOutput {
			return savedOutput{o.Name, o.Action.String(), e.value(o.Before), e.value(o.After)}
		}),
		Deferred: each(p.Deferred, func(d *Deferred) savedDeferred {
			return savedDeferred{d.Addr.String(), saveProvider(d.Provider), string(d.Reason), each(d.WaitsFor, addrs.Declaration.String), each(d.Replaces, addrs.Instance.String)}
		}),
		Checks: each(p.Checks, func(c Check) savedCheck { return savedCheck{c.Addr.String(), c.Known} }),
	}
	for t, s := range p.Schemas {
		entry := savedSchema{
			Source: t.Source.String(), Data: t.Mode == addrs.Data, Name: t.Name,
			Version: s.Version, Block: e.block(s.Block), IdentityVersion: s.IdentityVersion,
		}
		if s.Identity != nil {
			entry.Identity = new(e.block(s.Identity))
		}
		saved.Schemas = append(saved.Schemas, entry)
	}
	for addr, settings := range p.PriorProviders {
		saved.PriorProviders = append(saved.PriorProviders, savedSettings{saveProvider(addr), e.value(settings)})
	}
	saved.savedOwed = e.owed(p)
	saved.Types, saved.Links = e.types, e.links
	return saved
}

func saveProvider(addr addrs.ProviderConfig) savedProvider {
	return savedProvider{addr.Source.String(), addr.Alias, string(addr.Module)}
}

func (e *encoder) change(c *Change) savedChange {
	saved := savedChange{
		Address: c.Addr.Instance.String(), Deposed: c.Addr.Deposed, Provider: saveProvider(c.Provider),
		Action: c.Action.String(), Reason: string(c.Reason), Untyped: c.Schema == nil,
		Before: e.value(c.Before), BeforeIdentity: e.value(c.BeforeIdentity), AfterIdentity: e.value(c.AfterIdentity),
		ReplacePaths: each(c.ReplacePaths, e.path), Private: c.Private, Validated: c.Validated, DeleteWaits: c.DeleteWaits,
		Held: c.Held, Owed: c.Owed, ResemblesDropped: c.ResemblesDropped, Why: e.why(c.Why),
	}
	if c.Action != NoOp {
		saved.After = e.value(c.After)
	}
	if c.Moved() {
		saved.MovedFrom = c.MovedFrom.String()
	}
	if c.Resembles != (addrs.Instance{}) {
		saved.Resembles = c.Resembles.String()
	}
	if c.Import != nil {
		saved.Import = &savedImport{c.Import.ID, e.value(c.Import.Identity)}
	}
	return saved
}

func (e *encoder) value(marked cty.Value) *savedValue {
	if marked.Type() == cty.NilType {
		return nil
	}
	value, paths := objchange.Split(marked)
	encoded, err := msgpack.Marshal(value, value.Type())
	if err != nil {
		e.err = cmp.Or(e.err, fmt.Errorf("a value cannot be encoded: %w", err))
	}
	return &savedValue{e.place(value.Type()), encoded, each(paths[marks.Sensitive], e.path), each(paths[marks.Echo], e.path)}
}

func (e *encoder) place(t cty.Type) int {
	encoded, err := t.MarshalJSON()
	e.err = cmp.Or(e.err, err)
	place, ok := e.places[string(encoded)]
	if !ok {
		place = len(e.types)
		e.places[string(encoded)], e.types = place, append(e.types, encoded)
	}
	return place
}

func (e *encoder) path(path cty.Path) savedPath {
	return each(path, func(step cty.PathStep) savedStep {
		if attribute, ok := step.(cty.GetAttrStep); ok {
			return savedStep{Name: attribute.Name}
		}
		return savedStep{Key: e.value(step.(cty.IndexStep).Key)}
	})
}

func (e *encoder) block(b *schema.Block) savedBlock {
	return savedBlock{eachMember(b.Attributes, e.attribute), eachMember(b.Blocks, e.nested)}
}

func (e *encoder) attribute(a *schema.Attribute) savedAttribute {
	saved := savedAttribute{Required: a.Required, Optional: a.Optional, Computed: a.Computed, Sensitive: a.Sensitive, WriteOnly: a.WriteOnly}
	if a.Nested != nil {
		saved.Nested = new(e.nested(a.Nested))
	} else {
		saved.Type = e.place(a.Type)
	}
	return saved
}

func (e *encoder) nested(n *schema.NestedBlock) savedNested {
	return savedNested{e.block(n.Block), uint8(n.Nesting), n.MinItems, n.MaxItems}
}
