// Package recorder is "rec", a provider for tests. It keeps its objects and
// an ordered log of its calls in a World on disk, where tests also plant faults.
// Importing its bindings, the package rec below this one, bundles it.
package recorder

import (
	"cmp"
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/corbel-iac/corbel/runtime/bundle"
)

const (
	// Source and Version are what the provider is bundled as.
	Source  = "registry.opentofu.org/corbel-iac/rec"
	Version = "1.0.0"

	// DefaultHost is where a provider goes whose host is unset or empty.
	DefaultHost = "default"
	// UnknownHost is where a provider goes that was configured with an unknown host.
	UnknownHost = "(unknown)"
)

func init() { bundle.Register(Source, Version, New) }

// New returns the provider.
func New() provider.Provider { return &recorder{} }

type recorder struct {
	// clients holds a client for each connection of a shared server, and otherwise a single one.
	clients sync.Map
}

type client struct {
	world World
	host  string
}

func (*recorder) Metadata(_ context.Context, _ provider.MetadataRequest, response *provider.MetadataResponse) {
	response.TypeName, response.Version = "rec", Version
}

func (*recorder) Schema(_ context.Context, _ provider.SchemaRequest, response *provider.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		"dir":   schema.StringAttribute{Optional: true, Description: "The world's directory, by default rec in the working directory."},
		"token": schema.StringAttribute{Optional: true, Sensitive: true, Description: "It is only logged."},
		"host":  schema.StringAttribute{Optional: true, Description: "An object can be reached only through the host that made it."},
	}
}

func (r *recorder) Configure(ctx context.Context, request provider.ConfigureRequest, response *provider.ConfigureResponse) {
	var settings struct {
		Dir   types.String `tfsdk:"dir"`
		Host  types.String `tfsdk:"host"`
		Token types.String `tfsdk:"token"`
	}
	response.Diagnostics.Append(request.Config.Get(ctx, &settings)...)
	c := client{cmp.Or(World(settings.Dir.ValueString()), In(".")), cmp.Or(settings.Host.ValueString(), DefaultHost)}
	if settings.Host.IsUnknown() {
		c.host = UnknownHost
	}
	r.clients.Store(ctx.Value(connectionKey{}), c)
	r.perform(ctx, &response.Diagnostics, Call{Op: Configure, Token: settings.Token.ValueString()}, func(World, *Call) error { return nil })
}

// perform makes a call in the configured world, unless there are errors already.
func (r *recorder) perform(ctx context.Context, problems *diag.Diagnostics, call Call, effect func(World, *Call) error) {
	configured, ok := r.clients.Load(ctx.Value(connectionKey{}))
	if !ok {
		problems.AddError("The provider is not configured", "It was asked to "+string(call.Op)+".")
	}
	if problems.HasError() {
		return
	}
	c := configured.(client)
	call.Host = c.host
	if err := c.world.perform(ctx, call, func(call *Call) error { return effect(c.world, call) }); err != nil {
		problems.AddError(err.Error(), "")
	}
}

func (r *recorder) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return objectResource{r} }}
}

func (r *recorder) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return lookupSource{r} }}
}
