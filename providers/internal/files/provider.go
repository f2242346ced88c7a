// Package files implements the provider of files and directories below a root.
package files

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/corbel-iac/corbel/runtime/bundle"
)

// Source and Version identify the provider in state and in exported HCL.
const (
	Source  = "corbel-iac/files"
	Version = "1.0.0"
)

func init() { bundle.Register(Source, Version, New) }

// New makes an unconfigured provider.
func New() provider.Provider { return filesProvider{} }

type filesProvider struct{}

func (filesProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "files", Version
}

func (filesProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "It manages files and directories below one directory, and touches nothing outside it.",
		Attributes: map[string]schema.Attribute{
			"root": schema.StringAttribute{
				Optional: true,
				Description: "The directory that all paths are relative to. It is made when first needed, and never " +
					"removed. The default is the working directory.",
			},
		},
	}
}

func (filesProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var root types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("root"), &root)...)
	switch {
	case root.IsUnknown():
		// Resources can be planned without a root.
	case root.IsNull():
		resp.ResourceData = &tree{dir: "."}
	case root.ValueString() == "":
		resp.Diagnostics.AddAttributeError(path.Root("root"), "The root is empty",
			"Name a directory, or leave it unset for the working directory.")
	default:
		resp.ResourceData = &tree{dir: root.ValueString()}
	}
}

func (filesProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return &fileResource{} },
		func() resource.Resource { return &directoryResource{} },
	}
}

func (filesProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
