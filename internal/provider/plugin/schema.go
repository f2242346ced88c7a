package plugin

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	ctyjson "github.com/zclconf/go-cty/cty/json"
	"google.golang.org/protobuf/proto"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/plugin/wire"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

func decodeSchemas(encoded *wire.Schemas, options Options) (*provider.Schema, error) {
	reply := encoded.GetReply()
	decoder := schemaDecoder{descriptions: options.Descriptions}
	own, ownErr := decoder.resource(reply.GetProvider(), nil)
	meta, metaErr := decoder.meta(reply.GetMeta())
	functions, err := decoder.functions(reply.GetFunctions())
	if err = errors.Join(ownErr, metaErr, err); err != nil {
		return nil, diag.Errorf(diag.Pos{}, "provider %s has an invalid schema: %v", options.Name, err)
	}
	return &provider.Schema{
		Provider:    own.Block,
		Resources:   &lazyCatalog{decoder: decoder, encoded: reply.GetResources(), identities: encoded.Identities},
		DataSources: &lazyCatalog{decoder: decoder, encoded: reply.GetDataSources()},
		Lists:       &lazyCatalog{decoder: decoder, encoded: reply.GetLists()},
		Ephemerals:  &lazyCatalog{decoder: decoder, encoded: reply.GetEphemerals()},
		Functions:   functions,
		Meta:        meta,
		Capabilities: provider.Capabilities{
			PlanDestroy: reply.GetAbilities().GetPlanDestroy(),
			MoveState:   reply.GetAbilities().GetMoveState(),
		},
	}, nil
}

// lazyCatalog keeps schemas encoded until they are asked for.
type lazyCatalog struct {
	decoder    schemaDecoder
	encoded    map[string][]byte
	identities map[string][]byte
	decoded    sync.Map
}

func (c *lazyCatalog) Names() []string { return slices.Sorted(maps.Keys(c.encoded)) }

func (c *lazyCatalog) Lookup(typeName string) (*schema.Resource, error) {
	if found, ok := c.decoded.Load(typeName); ok {
		return found.(*schema.Resource), nil
	}
	encoded, ok := c.encoded[typeName]
	if !ok {
		return nil, fmt.Errorf("%w: %s", provider.ErrNoSuchType, typeName)
	}
	resource, err := c.decoder.resource(encoded, c.identities[typeName])
	if err != nil {
		return nil, fmt.Errorf("the schema of %s is invalid: %w", typeName, err)
	}
	first, _ := c.decoded.LoadOrStore(typeName, resource)
	return first.(*schema.Resource), nil
}

type schemaDecoder struct{ descriptions bool }

func (d schemaDecoder) text(description string) string {
	if d.descriptions {
		return description
	}
	return ""
}

func (d schemaDecoder) resource(encoded, encodedIdentity []byte) (*schema.Resource, error) {
	var s wire.Schema
	if err := proto.Unmarshal(encoded, &s); err != nil {
		return nil, err
	}
	block, err := d.block(s.Block)
	if err != nil {
		return nil, err
	}
	resource := &schema.Resource{Version: s.Version, Block: block}
	if len(encodedIdentity) > 0 {
		resource.Identity, resource.IdentityVersion, err = d.identity(encodedIdentity)
	}
	return resource, err
}

func (d schemaDecoder) meta(encoded []byte) (*schema.Block, error) {
	if encoded == nil {
		return nil, nil
	}
	meta, err := d.resource(encoded, nil)
	if err != nil {
		return nil, err
	}
	return meta.Block, nil
}

func (d schemaDecoder) identity(encoded []byte) (*schema.Block, int64, error) {
	var s wire.IdentitySchema
	if err := proto.Unmarshal(encoded, &s); err != nil {
		return nil, 0, err
	}
	var members wire.Block
	for _, a := range s.Attributes {
		members.Attributes = append(members.Attributes,
			&wire.Attribute{Name: a.Name, Type: a.Type, Required: a.Required, Optional: a.Optional, Description: a.Description})
	}
	block, err := d.block(&members)
	return block, s.Version, err
}

func (d schemaDecoder) block(encoded *wire.Block) (*schema.Block, error) {
	block := &schema.Block{
		Attributes:  make(map[string]*schema.Attribute, len(encoded.GetAttributes())),
		Blocks:      make(map[string]*schema.NestedBlock, len(encoded.GetBlocks())),
		Description: d.text(encoded.GetDescription()),
		Deprecated:  encoded.GetDeprecated(),
	}
	var err error
	for _, a := range encoded.GetAttributes() {
		if block.Attributes[a.Name], err = d.attribute(a); err != nil {
			return nil, fmt.Errorf("%s: %w", a.Name, err)
		}
	}
	for _, b := range encoded.GetBlocks() {
		if block.Blocks[b.Name], err = d.nested(b); err != nil {
			return nil, fmt.Errorf("%s: %w", b.Name, err)
		}
	}
	return block, nil
}

func (d schemaDecoder) nested(encoded *wire.NestedBlock) (*schema.NestedBlock, error) {
	if encoded.Nesting < int32(schema.Single) || encoded.Nesting > int32(schema.Group) {
		return nil, fmt.Errorf("unknown nesting mode %d", encoded.Nesting)
	}
	block, err := d.block(encoded.Block)
	return &schema.NestedBlock{
		Block: block, Nesting: schema.Nesting(encoded.Nesting),
		MinItems: int(encoded.MinItems), MaxItems: int(encoded.MaxItems),
	}, err
}

func (d schemaDecoder) attribute(encoded *wire.Attribute) (*schema.Attribute, error) {
	var v5 wire.Attribute5
	err := proto.Unmarshal(encoded.ProtoReflect().GetUnknown(), &v5)
	if err != nil {
		return nil, err
	}
	attribute := &schema.Attribute{
		Description: d.text(encoded.Description),
		Required:    encoded.Required,
		Optional:    encoded.Optional,
		Computed:    encoded.Computed,
		Sensitive:   encoded.Sensitive,
		WriteOnly:   encoded.WriteOnly || v5.WriteOnly,
		Deprecated:  encoded.Deprecated,
	}
	if nested := encoded.Nested; nested != nil {
		attribute.Nested, err = d.nested(&wire.NestedBlock{Nesting: nested.Nesting, Block: &wire.Block{Attributes: nested.Attributes}})
		return attribute, err
	}
	ty, err := ctyjson.UnmarshalType(encoded.Type)
	if err != nil {
		return nil, err
	}
	attribute.Type = ty.WithoutOptionalAttributesDeep()
	return attribute, nil
}
