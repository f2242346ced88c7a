package plugin

import (
	"context"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/plugin/wire"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/proto"
)

// exchange is one call about one type. It gathers the problems of encoding,
// calling and decoding, and sends nothing once there is an error.
type exchange struct {
	*connection
	op       operation
	schema   *schema.Resource
	problems diag.List
	// lost says that the call was sent, and its reply is missing or cannot be decoded.
	lost bool
}

// noSchema stands in for that of an unknown type.
var noSchema = &schema.Resource{Block: &schema.Block{}}

func (c *client) about(catalog provider.Catalog, doing, typeName string) exchange {
	x := exchange{connection: c.connection, op: operation{doing: doing, subject: typeName}}
	var err error
	if x.schema, err = catalog.Lookup(typeName); err != nil {
		x.schema, x.problems = noSchema, diag.List{diag.Errorf(diag.Pos{}, "provider %s: %v", c.name, err)}
	}
	return x
}

func (c *client) aboutItself(doing string) exchange {
	op := operation{doing: doing, subject: "its configuration"}
	return exchange{connection: c.connection, op: op, schema: &schema.Resource{Block: c.schema.Provider}}
}

func (x *exchange) send(ctx context.Context, m method, request proto.Message, response reply) {
	if !x.problems.HasErrors() {
		problems, answered := x.call(ctx, x.op, m, request, response)
		x.problems, x.lost = problems, !answered
	}
}

func (x *exchange) encodeAs(block *schema.Block, value cty.Value) *wire.Value {
	if x.problems.HasErrors() {
		return nil
	}
	encoded, err := encodeValue(value, block.Type())
	if err != nil {
		x.problems = append(x.problems, diag.Errorf(diag.Pos{}, "a value does not fit the schema of provider %s while %s: %v", x.name, x.op, err))
	}
	return encoded
}

func (x *exchange) encode(value cty.Value) *wire.Value { return x.encodeAs(x.schema.Block, value) }

func (x *exchange) encodeIdentity(identity cty.Value) *wire.Identity {
	if isNull(identity) || x.schema.Identity == nil {
		return nil
	}
	return &wire.Identity{Value: x.encodeAs(x.schema.Identity, identity)}
}

func (x *exchange) decodeAs(block *schema.Block, encoded *wire.Value) cty.Value {
	value, err := decodeValue(encoded, block.Type())
	if err != nil {
		x.problems, x.lost = append(x.problems, x.bug(x.op, err.Error())), true
	}
	return value
}

func (x *exchange) decode(encoded *wire.Value) cty.Value { return x.decodeAs(x.schema.Block, encoded) }

func (x *exchange) decodeIdentity(encoded *wire.Identity) cty.Value {
	if encoded != nil && x.schema.Identity != nil {
		if identity := x.decodeAs(x.schema.Identity, encoded.Value); !identity.IsNull() {
			return identity
		}
	}
	return cty.NilVal
}

type objectReply interface {
	GetState() *wire.Value
	GetIdentity() *wire.Identity
	GetPrivate() []byte
}

func (x *exchange) decodeObject(r objectReply) provider.Object {
	return provider.Object{State: x.decode(r.GetState()), Identity: x.decodeIdentity(r.GetIdentity()), Private: r.GetPrivate()}
}
