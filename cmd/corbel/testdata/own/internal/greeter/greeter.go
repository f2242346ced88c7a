// Package greeter is a provider as a user would write it in their own module.
package greeter

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/corbel-iac/corbel/runtime/bundle"
)

func init() {
	bundle.Register("example.com/shop/greeter", "0.1.0", func() provider.Provider { return greeter{} })
}

type greeter struct{}

func (greeter) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "greeter"
}

func (greeter) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (greeter) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}

func (greeter) Resources(context.Context) []func() resource.Resource { return nil }

func (greeter) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return greeting{} }}
}

type greeting struct{}

func (greeting) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "greeter_greeting"
}

func (greeting) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true},
		"text": schema.StringAttribute{Computed: true},
	}
}

func (greeting) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var name string
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("name"), &name)...)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("text"), "Hello, "+name)...)
}
