package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	rawmsgpack "github.com/vmihailenco/msgpack/v5"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

// decoder keeps its first error, after which its results mean nothing.
type decoder struct {
	types   []cty.Type
	schemas map[Type]*schema.Resource
	links   []*Link
	err     error
}

func (d *decoder) check(err error) { d.err = cmp.Or(d.err, err) }

func (d *decoder) require(holds bool, otherwise string) bool {
	if !holds && d.err == nil {
		d.err = errors.New(otherwise)
	}
	return holds
}

func parsed[T any](d *decoder, parse func(string) (T, error)) func(string) T {
	return func(text string) T {
		value, err := parse(text)
		d.check(err)
		return value
	}
}

func (d *decoder) plan(saved *document) *Plan {
	d.types = each(saved.Types, func(encoded json.RawMessage) (t cty.Type) {
		d.check(t.UnmarshalJSON(encoded))
		return t
	})
	d.schemas = map[Type]*schema.Resource{}
	for _, s := range saved.Schemas {
		d.schema(s)
	}
	stored, err := statefile.Decode(saved.State)
	if d.check(err); !d.require(Mode(saved.Mode) <= RefreshOnly, "its mode is not known") || d.err != nil {
		return nil
	}
	for _, link := range saved.Links {
		d.addLink(link)
	}
	p := &Plan{
		Mode: Mode(saved.Mode), Round: 1, Created: saved.Created, Basis: Basis{saved.Program, saved.Workspace, saved.Packages, saved.StateDigest},
		Excludes: each(saved.Excludes, parsed(d, addrs.ParseTarget)), Assertions: saved.Assertions, Unread: saved.Unread, Caution: saved.Caution,
		Targets: each(saved.Targets, parsed(d, addrs.ParseTarget)), Variables: eachMember(saved.Variables, d.required),
		FromArguments: saved.FromArguments, State: stored, Schemas: d.schemas, PriorProviders: map[addrs.ProviderConfig]cty.Value{},
		Changes: each(saved.Changes, d.change), Drift: each(saved.Drift, d.change),
		Outputs: each(saved.Outputs, func(o savedOutput) *OutputChange {
			return &OutputChange{o.Name, d.action(o.Action), d.required(o.Before), d.required(o.After)}
		}),
		Deferred: each(saved.Deferred, func(s savedDeferred) *Deferred {
			return &Deferred{d.declaration(s.Address), d.provider(s.Provider), DeferReason(s.Reason), each(s.WaitsFor, d.declaration), each(s.Replaces, parsed(d, addrs.ParseInstance))}
		}),
		Checks: each(saved.Checks, func(c savedCheck) Check { return Check{parsed(d, addrs.ParseInstance)(c.Address), c.Known} }),
	}
	d.owed(saved.savedOwed, p)
	for _, prior := range saved.PriorProviders {
		p.PriorProviders[d.provider(prior.Provider)] = d.required(prior.Settings)
	}
	for i := 1; i < len(p.Changes); i++ {
		d.require(p.Changes[i-1].Addr.Compare(p.Changes[i].Addr) < 0, "its changes are out of order")
	}
	return p
}

func (d *decoder) provider(saved savedProvider) addrs.ProviderConfig {
	return addrs.ProviderConfig{
		Module: parsed(d, addrs.ParseModule)(saved.Module), Source: parsed(d, addrs.ParseSource)(saved.Source), Alias: saved.Alias,
	}
}

func (d *decoder) action(name string) Action {
	place := slices.Index(actionNames[:], name)
	d.require(place >= 0, "it has an action that is not known")
	return Action(max(0, place))
}

func (d *decoder) change(saved savedChange) *Change {
	instance := parsed(d, addrs.ParseInstance)
	c := &Change{
		Addr: addrs.Object{Instance: instance(saved.Address), Deposed: saved.Deposed}, Provider: d.provider(saved.Provider),
		Action: d.action(saved.Action), Reason: Reason(saved.Reason),
		Before: d.required(saved.Before), BeforeIdentity: d.value(saved.BeforeIdentity), AfterIdentity: d.value(saved.AfterIdentity),
		ReplacePaths: each(saved.ReplacePaths, d.path), Private: saved.Private, Validated: saved.Validated, DeleteWaits: saved.DeleteWaits,
		Held: saved.Held, Owed: saved.Owed, ResemblesDropped: saved.ResemblesDropped, Why: d.why(saved.Why),
	}
	if c.After = c.Before; c.Action != NoOp {
		c.After = d.required(saved.After)
	}
	if saved.MovedFrom != "" {
		c.MovedFrom = instance(saved.MovedFrom)
	}
	if saved.Resembles != "" {
		c.Resembles = instance(saved.Resembles)
	}
	if saved.Import != nil {
		c.Import = &Import{saved.Import.ID, d.value(saved.Import.Identity)}
	}
	if !saved.Untyped {
		c.Schema = d.schemas[TypeOf(c.Addr.Instance.Resource, c.Provider)]
		d.require(c.Schema != nil && conforms(c.Before, c.Schema) && conforms(c.After, c.Schema), "a change does not fit its schema")
	}
	return c
}

func conforms(v cty.Value, s *schema.Resource) bool {
	return len(v.Type().TestConformance(s.Block.Type())) == 0
}

func (d *decoder) required(saved *savedValue) cty.Value {
	if d.require(saved != nil, "a value is missing") {
		return d.value(saved)
	}
	return cty.DynamicVal
}

func (d *decoder) value(saved *savedValue) cty.Value {
	if saved == nil {
		return cty.NilVal
	}
	// cty allocates whatever length a collection claims, so see first that the elements are there.
	d.check(rawmsgpack.NewDecoder(bytes.NewReader(saved.Msgpack)).Skip())
	t := d.typeAt(saved.Type)
	if d.err != nil {
		return cty.DynamicVal
	}
	value, err := msgpack.Unmarshal(saved.Msgpack, t)
	if err != nil {
		d.check(fmt.Errorf("a value does not fit its type: %w", err))
		return cty.DynamicVal
	}
	return objchange.Paths{marks.Sensitive: each(saved.Sensitive, d.path), marks.Echo: each(saved.Echoes, d.path)}.Mark(value)
}

func (d *decoder) typeAt(place int) cty.Type {
	if d.require(place >= 0 && place < len(d.types), "a type is missing") {
		return d.types[place]
	}
	return cty.DynamicPseudoType
}

func (d *decoder) path(saved savedPath) cty.Path {
	return each(saved, func(step savedStep) cty.PathStep {
		if step.Key == nil {
			return cty.GetAttrStep{Name: step.Name}
		}
		return cty.IndexStep{Key: d.value(step.Key)}
	})
}

func (d *decoder) schema(saved savedSchema) {
	t := Type{Source: parsed(d, addrs.ParseSource)(saved.Source), Name: saved.Name}
	if saved.Data {
		t.Mode = addrs.Data
	}
	d.schemas[t] = &schema.Resource{Version: saved.Version, Block: d.block(saved.Block), IdentityVersion: saved.IdentityVersion}
	if saved.Identity != nil {
		d.schemas[t].Identity = d.block(*saved.Identity)
	}
}

func (d *decoder) block(saved savedBlock) *schema.Block {
	return &schema.Block{Attributes: eachMember(saved.Attributes, d.attribute), Blocks: eachMember(saved.Blocks, d.nested)}
}

func (d *decoder) attribute(saved savedAttribute) *schema.Attribute {
	a := &schema.Attribute{
		Required: saved.Required, Optional: saved.Optional, Computed: saved.Computed, Sensitive: saved.Sensitive, WriteOnly: saved.WriteOnly,
	}
	if saved.Nested != nil {
		a.Nested = d.nested(*saved.Nested)
	} else {
		a.Type = d.typeAt(saved.Type)
	}
	return a
}

func (d *decoder) nested(saved savedNested) *schema.NestedBlock {
	nesting := schema.Nesting(saved.Nesting)
	d.require(nesting >= schema.Single && nesting <= schema.Group, "a block's nesting is not known")
	return &schema.NestedBlock{Block: d.block(saved.Block), Nesting: nesting, MinItems: saved.MinItems, MaxItems: saved.MaxItems}
}
