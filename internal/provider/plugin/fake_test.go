package plugin

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	framework "github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// fake is a framework provider that serves either protocol. A thing's name chooses how it misbehaves.
type fake struct{}

func (fake) Metadata(_ context.Context, _ framework.MetadataRequest, resp *framework.MetadataResponse) {
	resp.TypeName = "fake"
}

func (fake) Schema(_ context.Context, _ framework.SchemaRequest, resp *framework.SchemaResponse) {
	ambient := os.Getenv("FAKE_REGION") != ""
	resp.Schema.Attributes = map[string]providerschema.Attribute{
		"region": providerschema.StringAttribute{Required: !ambient, Optional: ambient, Description: "Where things go."},
	}
}

func (fake) Configure(ctx context.Context, req framework.ConfigureRequest, resp *framework.ConfigureResponse) {
	var region string
	req.Config.GetAttribute(ctx, path.Root("region"), &region)
	resp.Diagnostics.AddWarning("configured", region+" for Terraform "+req.TerraformVersion)
}

func (fake) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return thing{} }}
}

func (fake) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return surroundings{} }}
}

type thing struct{}

type thingModel struct {
	ID     types.String `tfsdk:"id"`
	Name   types.String `tfsdk:"name"`
	Secret types.String `tfsdk:"secret"`
	Size   types.Number `tfsdk:"size"`
}

func (thing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "fake_thing"
}

func (thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{Version: 2, Attributes: map[string]schema.Attribute{
		"id":     schema.StringAttribute{Computed: true},
		"name":   schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"secret": schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true},
		"size":   schema.NumberAttribute{Optional: true, DeprecationMessage: "Things have no size."},
	}}
}

func (thing) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Version: 1, Attributes: map[string]identityschema.Attribute{
		"id": identityschema.StringAttribute{RequiredForImport: true},
	}}
}

func (thing) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var m thingModel
	req.Config.Get(ctx, &m)
	if m.Name.ValueString() == "invalid" {
		resp.Diagnostics.AddAttributeError(path.Root("rule").AtListIndex(0).AtName("tags").AtMapKey("a.b"), "Bad name", "Choose another.")
	}
}

func (thing) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m thingModel
	req.Config.Get(ctx, &m)
	var agent types.String
	req.ProviderMeta.GetAttribute(ctx, path.Root("agent"), &agent)
	m.ID = types.StringValue("id-" + m.Name.ValueString() + m.Secret.ValueString() + agent.ValueString())
	switch m.Name.ValueString() {
	case "panic":
		panic("the oven is on fire")
	case "wait":
		_ = os.WriteFile("waiting", nil, 0o600)
		<-ctx.Done()
		resp.Diagnostics.AddError("Stopped", "")
	case "prompt":
		const script = `exec </dev/tty 3>/dev/tty; stty -echo; printf 'Code: ' >&3; read code; stty echo; printf %s "$code"`
		code, _ := exec.CommandContext(ctx, "sh", "-c", script).Output()
		m.ID = types.StringValue(string(code))
		if ctx.Err() != nil {
			m.ID = types.StringValue("stopped")
		}
	case "spawn":
		child := exec.Command("sleep", "600")
		_ = child.Start()
		m.ID = types.StringValue(strconv.Itoa(child.Process.Pid))
	}
	resp.State.Set(ctx, m)
	resp.Identity.SetAttribute(ctx, path.Root("id"), m.ID)
	resp.Private.SetKey(ctx, "note", []byte(`"created"`))
}

func (thing) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	note, _ := req.Private.GetKey(ctx, "note")
	resp.Diagnostics.AddWarning("private", string(note))
}

func (thing) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (thing) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (thing) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughWithIdentity(ctx, path.Root("id"), path.Root("id"), req, resp)
}

func (thing) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return map[int64]resource.StateUpgrader{1: {
		StateUpgrader: func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			resp.State.Set(ctx, thingModel{Name: types.StringValue(string(req.RawState.JSON) + req.RawState.Flatmap["title"])})
		},
	}}
}

func (thing) UpgradeIdentity(context.Context) map[int64]resource.IdentityUpgrader {
	return map[int64]resource.IdentityUpgrader{0: {
		IdentityUpgrader: func(ctx context.Context, req resource.UpgradeIdentityRequest, resp *resource.UpgradeIdentityResponse) {
			resp.Identity.Set(ctx, struct {
				ID string `tfsdk:"id"`
			}{string(req.RawIdentity.JSON)})
		},
	}}
}

func (thing) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		note, _ := req.SourcePrivate.GetKey(ctx, "note")
		name := fmt.Sprintf("%s %s %d %s %s %s", req.SourceProviderAddress, req.SourceTypeName, req.SourceSchemaVersion,
			req.SourceRawState.JSON, req.SourceIdentity.JSON, note)
		resp.TargetState.Set(ctx, thingModel{Name: types.StringValue(name)})
		resp.TargetIdentity.SetAttribute(ctx, path.Root("id"), "moved")
	}}}
}

// surroundings is a data source that describes the provider's process.
type surroundings struct{}

func (surroundings) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "fake_surroundings"
}

func (surroundings) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.Attributes = map[string]dataschema.Attribute{
		"variable": dataschema.StringAttribute{Required: true},
		"value":    dataschema.StringAttribute{Computed: true},
		"dir":      dataschema.StringAttribute{Computed: true},
		"nested":   dataschema.StringAttribute{Computed: true},
	}
}

func (surroundings) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var variable string
	req.Config.GetAttribute(ctx, path.Root("variable"), &variable)
	dir, _ := os.Getwd()
	_, err := Start(ctx, Executable{Source: source("six")}, Options{})
	resp.State.SetAttribute(ctx, path.Root("value"), os.Getenv(variable))
	resp.State.SetAttribute(ctx, path.Root("dir"), dir)
	resp.State.SetAttribute(ctx, path.Root("nested"), fmt.Sprint(err))
}
