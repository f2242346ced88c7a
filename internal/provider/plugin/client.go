package plugin

import (
	"context"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/compat"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/plugin/wire"
)

var abilities = &wire.ClientAbilities{WriteOnly: true}

// client implements provider.Provider on a connection.
type client struct {
	*connection
	schema *provider.Schema
	// meta is a provider_meta block, by default a null one, for providers that declare one.
	meta *wire.Value
}

func (c *client) Schema() *provider.Schema { return c.schema }

func (c *client) WithMeta(meta cty.Value) (provider.Provider, error) {
	encoded, err := encodeValue(meta, c.schema.Meta.Type())
	view := *c
	view.meta = encoded
	return &view, err
}

func (c *client) ValidateProvider(ctx context.Context, config cty.Value) diag.List {
	x := c.aboutItself("validating")
	x.send(ctx, validateProvider, &wire.ValidateProviderCall{Config: x.encode(config)}, &wire.ValidateProviderReply{})
	return x.problems
}

func (c *client) ValidateResource(ctx context.Context, typeName string, config cty.Value) diag.List {
	x := c.about(c.schema.Resources, "validating", typeName)
	call := &wire.ValidateCall{TypeName: typeName, Config: x.encode(config), Abilities: abilities}
	x.send(ctx, validateResource, call, &wire.DiagnosticsReply{})
	return x.problems
}

func (c *client) ValidateDataSource(ctx context.Context, typeName string, config cty.Value) diag.List {
	x := c.about(c.schema.DataSources, "validating", typeName)
	x.send(ctx, validateDataSource, &wire.ValidateCall{TypeName: typeName, Config: x.encode(config)}, &wire.DiagnosticsReply{})
	return x.problems
}

func (c *client) Configure(ctx context.Context, config cty.Value) diag.List {
	x := c.aboutItself("applying")
	call := &wire.ConfigureCall{TerraformVersion: compat.TerraformVersion, Config: x.encode(config), Abilities: abilities}
	x.send(ctx, configure, call, &wire.DiagnosticsReply{})
	return x.problems
}

func upgradeCall(request provider.UpgradeRequest) *wire.UpgradeCall {
	stored := &wire.Stored{Json: request.JSON, Flatmap: request.Flatmap}
	return &wire.UpgradeCall{TypeName: request.TypeName, Version: request.Version, Stored: stored}
}

func (c *client) UpgradeState(ctx context.Context, request provider.UpgradeRequest) (cty.Value, diag.List) {
	x := c.about(c.schema.Resources, "upgrading the state of", request.TypeName)
	call, reply := upgradeCall(request), &wire.UpgradeStateReply{}
	x.send(ctx, upgradeState, call, reply)
	// Current SDKs skip keys that the schema lacks, so the JSON is parsed only for those that refuse.
	if len(reply.Diagnostics) > 0 && x.problems.HasErrors() && request.Version == x.schema.Version {
		call.Stored.Json, x.problems = withoutUnknownKeys(request.JSON, x.schema.Block.Type()), nil
		x.send(ctx, upgradeState, call, reply)
	}
	state := x.decode(reply.State)
	return state, x.problems
}

func (c *client) UpgradeIdentity(ctx context.Context, request provider.UpgradeRequest) (cty.Value, diag.List) {
	x := c.about(c.schema.Resources, "upgrading the identity of", request.TypeName)
	var reply wire.UpgradeIdentityReply
	x.send(ctx, upgradeIdentity, upgradeCall(request), &reply)
	identity := x.decodeIdentity(reply.Identity)
	return identity, x.problems
}

func (c *client) Read(ctx context.Context, typeName string, current provider.Object) (provider.Object, diag.List) {
	x := c.about(c.schema.Resources, "reading", typeName)
	var reply wire.ReadReply
	x.send(ctx, readResource, &wire.ReadCall{
		TypeName: typeName, State: x.encode(current.State), Identity: x.encodeIdentity(current.Identity),
		Private: current.Private, Meta: c.meta, Abilities: abilities,
	}, &reply)
	object := x.decodeObject(&reply)
	return object, x.problems
}

func (c *client) Plan(ctx context.Context, request provider.PlanRequest) (provider.PlanResponse, diag.List) {
	x := c.about(c.schema.Resources, "planning", request.TypeName)
	x.op.mayDefer = request.MayDefer
	var reply wire.PlanReply
	x.send(ctx, planChange, &wire.PlanCall{
		TypeName: request.TypeName, Prior: x.encode(request.Prior.State), Proposed: x.encode(request.Proposed),
		Config: x.encode(request.Config), Identity: x.encodeIdentity(request.Prior.Identity),
		Private: request.Prior.Private, Meta: c.meta, Abilities: &wire.ClientAbilities{WriteOnly: true, Deferral: request.MayDefer},
	}, &reply)
	if request.MayDefer && reply.Deferred != nil {
		return provider.PlanResponse{Deferred: true}, x.problems
	}
	response := provider.PlanResponse{Planned: x.decodeObject(&reply), LegacyTypeSystem: reply.Legacy}
	for _, path := range reply.RequiresReplace {
		response.RequiresReplace = append(response.RequiresReplace, decodePath(path))
	}
	return response, x.problems
}

func (c *client) Apply(ctx context.Context, request provider.ApplyRequest) (provider.ApplyResponse, diag.List) {
	x := c.about(c.schema.Resources, "updating", request.TypeName)
	switch {
	case isNull(request.Planned.State):
		x.op.doing = "deleting"
	case isNull(request.Prior):
		x.op.doing = "creating"
		x.op.ifLost = "The object may exist although it is not in the state. If so, import or remove it before applying again."
	}
	var reply wire.ApplyReply
	x.send(context.WithoutCancel(ctx), applyChange, &wire.ApplyCall{
		TypeName: request.TypeName, Prior: x.encode(request.Prior), Planned: x.encode(request.Planned.State),
		Config: x.encode(request.Config), Identity: x.encodeIdentity(request.Planned.Identity),
		Private: request.Planned.Private, Meta: c.meta,
	}, &reply)
	response := provider.ApplyResponse{New: x.decodeObject(&reply), LegacyTypeSystem: reply.Legacy}
	response.Lost = x.lost && response.New.State.IsNull()
	return response, x.problems
}

func (c *client) Import(ctx context.Context, request provider.ImportRequest) ([]provider.Imported, diag.List) {
	x := c.about(c.schema.Resources, "importing", request.TypeName)
	call := &wire.ImportCall{TypeName: request.TypeName, Identity: x.encodeIdentity(request.Identity), Abilities: abilities}
	if isNull(request.Identity) {
		call.Id = request.ID
	} else if call.Identity == nil && !x.problems.HasErrors() {
		return nil, diag.List{diag.Errorf(diag.Pos{}, "%s has no identity to import it by", request.TypeName).Mend("Import it by its ID.")}
	}
	var reply wire.ImportReply
	x.send(ctx, importResource, call, &reply)
	var imported []provider.Imported
	for _, object := range reply.Objects {
		// One import can bring objects of several types.
		each := c.about(c.schema.Resources, "importing", object.TypeName)
		imported = append(imported, provider.Imported{TypeName: object.TypeName, Object: each.decodeObject(object)})
		x.problems = append(x.problems, each.problems...)
	}
	return imported, x.problems
}

func (c *client) Move(ctx context.Context, request provider.MoveRequest) (provider.Object, diag.List) {
	x := c.about(c.schema.Resources, "moving an object to", request.TargetTypeName)
	call := &wire.MoveCall{
		SourceProvider: request.SourceProvider, SourceTypeName: request.Source.TypeName, SourceVersion: request.Source.Version,
		Source:         &wire.Stored{Json: request.Source.JSON, Flatmap: request.Source.Flatmap},
		TargetTypeName: request.TargetTypeName, Private: request.SourcePrivate, IdentityVersion: request.SourceIdentityVersion,
	}
	if len(request.SourceIdentity) > 0 {
		call.Identity = &wire.Stored{Json: request.SourceIdentity}
	}
	var reply wire.MoveReply
	x.send(ctx, moveResource, call, &reply)
	object := x.decodeObject(&reply)
	return object, x.problems
}

func (c *client) ReadDataSource(ctx context.Context, typeName string, config cty.Value) (cty.Value, diag.List) {
	x := c.about(c.schema.DataSources, "reading data source", typeName)
	var reply wire.ReadDataReply
	x.send(ctx, readDataSource, &wire.ReadDataCall{TypeName: typeName, Config: x.encode(config), Meta: c.meta, Abilities: abilities}, &reply)
	state := x.decode(reply.State)
	return state, x.problems
}

func (c *client) Stop(ctx context.Context) error {
	var reply wire.StopReply
	if err := c.invoke(ctx, stopProvider, &wire.Empty{}, &reply); err != nil {
		return fmt.Errorf("asking provider %s to stop: %w", c.name, err)
	}
	if reply.Error != "" {
		return fmt.Errorf("provider %s cannot stop: %s", c.name, reply.Error)
	}
	return nil
}
