// Package provider is an ordinary terraform-plugin-framework provider for the pizza shop.
package provider

import (
	"context"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/corbel-iac/corbel/examples/pizza/shop"
	"github.com/corbel-iac/corbel/runtime/bundle"
)

// This line is all that is particular to Corbel.
func init() { bundle.Register("example.com/shop/pizza", "1.0.0", New) }

// New makes an unconfigured provider.
func New() provider.Provider { return pizzaProvider{} }

type pizzaProvider struct{}

func (pizzaProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "pizza"
}

func (pizzaProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"endpoint": schema.StringAttribute{Optional: true, Description: "The shop's URL. The default is $PIZZA_ENDPOINT."},
	}
}

func (pizzaProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var endpoint types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("endpoint"), &endpoint)...)
	if endpoint.IsNull() {
		endpoint = types.StringValue(os.Getenv("PIZZA_ENDPOINT"))
	}
	if endpoint == types.StringValue("") {
		resp.Diagnostics.AddAttributeError(path.Root("endpoint"), "No shop to order from", "Set endpoint, or PIZZA_ENDPOINT.")
	}
	resp.ResourceData = shop.Client{Endpoint: endpoint.ValueString()}
}

func (pizzaProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return &orderResource{} }}
}

func (pizzaProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
