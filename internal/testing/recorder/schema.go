package recorder

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

type objectResource struct{ *recorder }

type objectModel struct {
	ID       types.String   `tfsdk:"id"`
	Host     types.String   `tfsdk:"host"`
	Name     types.String   `tfsdk:"name"`
	Key      types.String   `tfsdk:"key"`
	Value    types.String   `tfsdk:"value"`
	Output   types.String   `tfsdk:"output"`
	Tags     types.Map      `tfsdk:"tags"`
	Secret   types.String   `tfsdk:"secret"`
	Password types.String   `tfsdk:"password"`
	Token    types.String   `tfsdk:"token"`
	Delay    types.Int64    `tfsdk:"delay"`
	Settings types.Object   `tfsdk:"settings"`
	Rule     types.List     `tfsdk:"rule"`
	Label    types.Set      `tfsdk:"label"`
	Timeouts *timeoutsModel `tfsdk:"timeouts"`
}

type timeoutsModel struct {
	Create types.String `tfsdk:"create"`
}

type identityModel struct {
	ID string `tfsdk:"id"`
}

func (objectResource) Metadata(_ context.Context, _ resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = "rec_object"
}

func (objectResource) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	stable := []planmodifier.String{stringplanmodifier.UseStateForUnknown()}
	replacing := []planmodifier.String{stringplanmodifier.RequiresReplace()}
	response.Schema.Version = 1
	response.Schema.Attributes = map[string]schema.Attribute{
		"id":       schema.StringAttribute{Computed: true, PlanModifiers: stable, Description: "The name and a number, such as a-1, then a-2 for its replacement."},
		"host":     schema.StringAttribute{Computed: true, PlanModifiers: stable, Description: "The host of the provider that made it."},
		"name":     schema.StringAttribute{Required: true, PlanModifiers: replacing, Description: "What the log and faults call it. A change replaces it."},
		"key":      schema.StringAttribute{Optional: true, PlanModifiers: replacing, Description: "A change replaces it."},
		"value":    schema.StringAttribute{Optional: true, Description: "Changes in place. Version 0 of the schema called it val."},
		"output":   schema.StringAttribute{Computed: true, Description: "The value, or an empty string. It is unknown whenever anything changes."},
		"tags":     schema.MapAttribute{Optional: true, ElementType: types.StringType},
		"secret":   schema.StringAttribute{Optional: true, Sensitive: true},
		"password": schema.StringAttribute{Computed: true, Sensitive: true, PlanModifiers: stable, Description: "What recorder.Password gives for the ID."},
		"token":    schema.StringAttribute{Optional: true, WriteOnly: true},
		"delay":    schema.Int64Attribute{Optional: true, Description: "How many milliseconds a create, an update and a delete take."},
		"settings": schema.SingleNestedAttribute{Optional: true, Attributes: map[string]schema.Attribute{
			"mode": schema.StringAttribute{Optional: true},
			"pin":  schema.StringAttribute{Optional: true, Sensitive: true},
		}},
	}
	response.Schema.Blocks = map[string]schema.Block{
		"rule": schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"port": schema.Int64Attribute{Required: true},
			"note": schema.StringAttribute{Optional: true},
		}}},
		"label": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"text": schema.StringAttribute{Required: true},
		}}},
		"timeouts": schema.SingleNestedBlock{Attributes: map[string]schema.Attribute{
			"create": schema.StringAttribute{Optional: true, Description: "A create whose delay is longer than this duration fails."},
		}},
	}
}

func (objectResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, response *resource.IdentitySchemaResponse) {
	response.IdentitySchema.Attributes = map[string]identityschema.Attribute{"id": identityschema.StringAttribute{RequiredForImport: true}}
}

func (objectResource) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return map[int64]resource.StateUpgrader{0: {StateUpgrader: renameVal}}
}

func renameVal(_ context.Context, request resource.UpgradeStateRequest, response *resource.UpgradeStateResponse) {
	var attributes map[string]json.RawMessage
	err := json.Unmarshal(request.RawState.JSON, &attributes)
	if err == nil {
		attributes["value"] = attributes["val"]
		delete(attributes, "val")
		response.DynamicValue = &tfprotov6.DynamicValue{}
		response.DynamicValue.JSON, err = json.Marshal(attributes)
	}
	if err != nil {
		response.Diagnostics.AddError("The stored state cannot be upgraded", err.Error())
	}
}
