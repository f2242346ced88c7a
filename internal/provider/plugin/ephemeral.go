package plugin

import (
	"context"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/plugin/wire"
)

var (
	validateEphemeral = named("ValidateEphemeralResourceConfig")
	openEphemeral     = named("OpenEphemeralResource")
	renewEphemeral    = named("RenewEphemeralResource")
	closeEphemeral    = named("CloseEphemeralResource")
)

var _ provider.Opener = (*client)(nil)

func (c *client) ValidateEphemeral(ctx context.Context, typeName string, config cty.Value) diag.List {
	x := c.about(c.schema.Ephemerals, "validating", typeName)
	x.send(ctx, validateEphemeral, &wire.ValidateCall{TypeName: typeName, Config: x.encode(config)}, &wire.DiagnosticsReply{})
	return x.problems
}

func (c *client) Open(ctx context.Context, typeName string, config cty.Value) (cty.Value, provider.Lease, diag.List) {
	x := c.about(c.schema.Ephemerals, "opening", typeName)
	var reply wire.OpenReply
	x.send(context.WithoutCancel(ctx), openEphemeral, &wire.OpenCall{TypeName: typeName, Config: x.encode(config), Abilities: abilities}, &reply)
	result := x.decode(reply.Result)
	return result, leaseOf(reply.Private, reply.RenewAt), x.problems
}

func (c *client) Renew(ctx context.Context, typeName string, lease provider.Lease) (provider.Lease, diag.List) {
	x := c.about(c.schema.Ephemerals, "renewing", typeName)
	var reply wire.RenewReply
	x.send(ctx, renewEphemeral, &wire.LeaseCall{TypeName: typeName, Private: lease.Private}, &reply)
	return leaseOf(reply.Private, reply.RenewAt), x.problems
}

func (c *client) Release(ctx context.Context, typeName string, lease provider.Lease) diag.List {
	x := c.about(c.schema.Ephemerals, "closing", typeName)
	x.send(ctx, closeEphemeral, &wire.LeaseCall{TypeName: typeName, Private: lease.Private}, &wire.DiagnosticsReply{})
	return x.problems
}

func leaseOf(private []byte, renewAt *wire.Timestamp) provider.Lease {
	lease := provider.Lease{Private: private}
	if renewAt != nil {
		lease.RenewAt = time.Unix(renewAt.Seconds, int64(renewAt.Nanos))
	}
	return lease
}
