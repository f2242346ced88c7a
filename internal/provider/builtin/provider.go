// Package builtin is the provider terraform.io/builtin/terraform, which has no binary.
package builtin

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Provider serves terraform_data, and knows the schema of terraform_remote_state. It has no state.
type Provider struct{}

var _ provider.Provider = Provider{}

var providerSchema = &provider.Schema{
	Provider:     &schema.Block{},
	Resources:    provider.Types{"terraform_data": {Block: dataBlock}},
	DataSources:  provider.Types{"terraform_remote_state": {Block: remoteStateBlock}},
	Functions:    functions,
	Capabilities: provider.Capabilities{MoveState: true},
}

// Schema implements provider.Provider.
func (Provider) Schema() *provider.Schema { return providerSchema }

// ValidateProvider has nothing to check.
func (Provider) ValidateProvider(context.Context, cty.Value) diag.List { return nil }

// ValidateResource has nothing to check beyond the schema.
func (Provider) ValidateResource(context.Context, string, cty.Value) diag.List { return nil }

// ValidateDataSource has nothing to check beyond the schema.
func (Provider) ValidateDataSource(context.Context, string, cty.Value) diag.List { return nil }

// Configure has nothing to set.
func (Provider) Configure(context.Context, cty.Value) diag.List { return nil }

// UpgradeIdentity finds none: terraform_data has no identity.
func (Provider) UpgradeIdentity(context.Context, provider.UpgradeRequest) (cty.Value, diag.List) {
	return cty.NilVal, nil
}

// List implements provider.Provider. No type has a list.
func (Provider) List(_ context.Context, request provider.ListRequest, _ func(provider.Listed) bool) diag.List {
	return diag.List{diag.Errorf(diag.Pos{}, "%s cannot be listed", request.TypeName)}
}

// ReadDataSource refuses, because only the engine has the backends. It reads the other stack itself.
func (Provider) ReadDataSource(_ context.Context, typeName string, _ cty.Value) (cty.Value, diag.List) {
	return cty.NilVal, diag.List{diag.Errorf(diag.Pos{}, "%s is read by the engine", typeName)}
}

// Stop has nothing to cut short.
func (Provider) Stop(context.Context) error { return nil }

// Close has nothing to release.
func (Provider) Close() error { return nil }
