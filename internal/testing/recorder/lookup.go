package recorder

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type lookupSource struct{ *recorder }

func (lookupSource) Metadata(_ context.Context, _ datasource.MetadataRequest, response *datasource.MetadataResponse) {
	response.TypeName = "rec_lookup"
}

func (lookupSource) Schema(_ context.Context, _ datasource.SchemaRequest, response *datasource.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		"name":  schema.StringAttribute{Required: true, Description: "What the log and faults call this read."},
		"id":    schema.StringAttribute{Optional: true, Description: "The object to look for."},
		"found": schema.BoolAttribute{Computed: true},
		"value": schema.StringAttribute{Computed: true, Description: "The object's value, or an empty string."},
	}
}

func (s lookupSource) Read(ctx context.Context, request datasource.ReadRequest, response *datasource.ReadResponse) {
	var m struct {
		Name  types.String `tfsdk:"name"`
		ID    types.String `tfsdk:"id"`
		Found types.Bool   `tfsdk:"found"`
		Value types.String `tfsdk:"value"`
	}
	response.Diagnostics.Append(request.Config.Get(ctx, &m)...)
	s.perform(ctx, &response.Diagnostics, Call{Op: Lookup, Name: m.Name.ValueString(), ID: m.ID.ValueString()}, func(w World, call *Call) error {
		object, err := w.find(call.Host, call.ID)
		m.Found, m.Value = types.BoolValue(object != nil), types.StringValue("")
		if object != nil && object.Value != nil {
			m.Value = types.StringValue(*object.Value)
		}
		response.Diagnostics.Append(response.State.Set(ctx, m)...)
		return err
	})
}
