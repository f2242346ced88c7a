package fake

import (
	"context"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/scenario"
)

type process struct {
	cloud  *Cloud
	source addrs.Source
	// unconfigured is why the provider refused its settings. Most plans do not need them.
	unconfigured diag.List
}

// faked is a process, or a view of it for the calls about one instance.
type faked struct {
	provider.Provider
	*process
	addr addrs.Instance
}

// At tells a faked provider which instance the calls are about. It returns any other as it is.
func At(client provider.Provider, addr addrs.Instance) provider.Provider {
	if f, ok := client.(*faked); ok {
		return &faked{f.Provider, f.process, addr}
	}
	return client
}

// Is recognizes a faked provider.
func Is(client provider.Provider) bool {
	_, ok := client.(*faked)
	return ok
}

// WithMeta drops the value, which is for the remote side.
func (f *faked) WithMeta(cty.Value) (provider.Provider, error) { return f, nil }

// ValidateProvider accepts all, since the environment that would complete the settings is not there.
func (*faked) ValidateProvider(context.Context, cty.Value) diag.List { return nil }

func (f *faked) Configure(ctx context.Context, settings cty.Value) diag.List {
	settings = known[f.source.Type].offline(settings, f.Schema().Provider.Empty())
	f.unconfigured = f.Provider.Configure(ctx, settings).Only(diag.Error)
	return nil
}

func (f *faked) ValidateResource(ctx context.Context, typeName string, config cty.Value) diag.List {
	return f.Provider.ValidateResource(ctx, typeName, withoutInventions(config))
}

func (f *faked) ValidateDataSource(ctx context.Context, typeName string, config cty.Value) diag.List {
	return f.Provider.ValidateDataSource(ctx, typeName, withoutInventions(config))
}

func (f *faked) Plan(ctx context.Context, request provider.PlanRequest) (provider.PlanResponse, diag.List) {
	response, problems := f.Provider.Plan(ctx, request)
	if problems.HasErrors() && len(f.unconfigured) > 0 {
		problems = append(problems, diag.Errorf(diag.Pos{}, "provider %s could not be configured without a network", f.source).Mend("%v", f.unconfigured))
	}
	return response, problems
}

func (*faked) Read(_ context.Context, _ string, current provider.Object) (provider.Object, diag.List) {
	return current, nil
}

func (f *faked) Apply(ctx context.Context, request provider.ApplyRequest) (provider.ApplyResponse, diag.List) {
	if f.source == addrs.BuiltIn {
		return f.Provider.Apply(ctx, request)
	}
	resource, err := f.Schema().Resources.Lookup(request.TypeName)
	if err != nil {
		return provider.ApplyResponse{}, diag.FromError(err)
	}
	state, err := complete(resource.Block, request.Planned.State, f.cloud.Facts.Of(f.addr), f.addr.String())
	return provider.ApplyResponse{New: provider.Object{State: state, Private: request.Planned.Private}, LegacyTypeSystem: true}, diag.FromError(err)
}

func (f *faked) ReadDataSource(ctx context.Context, typeName string, config cty.Value) (cty.Value, diag.List) {
	given := f.cloud.Facts.Of(f.addr)
	switch {
	case scenario.IsStack(f.addr.Declaration()):
		return stack(config, given)
	case given.IsNull() && slices.Contains(known[f.source.Type].computations, typeName):
		return f.Provider.ReadDataSource(ctx, typeName, config)
	}
	source, err := f.Schema().DataSources.Lookup(typeName)
	if err != nil {
		return cty.NilVal, diag.FromError(err)
	}
	// The same question gets the same answer, wherever a refactor has put it.
	value, err := complete(source.Block, objchange.PlannedData(source.Block, config), given, typeName+config.GoString())
	return value, diag.FromError(err)
}

// stack has no schema to invent outputs from. As in a state, a null one is absent.
func stack(config, given cty.Value) (cty.Value, diag.List) {
	if given.IsNull() {
		return cty.NilVal, diag.List{diag.Errorf(diag.Pos{}, "a test reads no other stack's state").Mend("Supply its outputs with synthtest.Given.")}
	}
	members, outputs := config.AsValueMap(), given.GetAttr("outputs").AsValueMap()
	maps.DeleteFunc(outputs, func(_ string, output cty.Value) bool { return output.IsNull() })
	if defaults := members["defaults"]; !defaults.IsNull() && defaults.Type().IsObjectType() {
		outputs = scenario.Overlay(cty.ObjectVal(outputs), defaults).AsValueMap()
	}
	members["outputs"] = cty.ObjectVal(outputs)
	return cty.ObjectVal(members), nil
}

// ValidateEphemeral is only called on a provider whose schema has ephemeral resources.
func (f *faked) ValidateEphemeral(ctx context.Context, typeName string, config cty.Value) diag.List {
	return f.Provider.(provider.Opener).ValidateEphemeral(ctx, typeName, withoutInventions(config))
}

func (f *faked) Open(_ context.Context, typeName string, config cty.Value) (cty.Value, provider.Lease, diag.List) {
	ephemeral, err := f.Schema().Ephemerals.Lookup(typeName)
	if err != nil {
		return cty.NilVal, provider.Lease{}, diag.FromError(err)
	}
	value, err := complete(ephemeral.Block, objchange.PlannedData(ephemeral.Block, config), cty.NullVal(cty.DynamicPseudoType), typeName)
	return value, provider.Lease{}, diag.FromError(err)
}

func (*faked) Renew(context.Context, string, provider.Lease) (provider.Lease, diag.List) {
	return provider.Lease{}, nil
}

func (*faked) Release(context.Context, string, provider.Lease) diag.List { return nil }
