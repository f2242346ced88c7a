package mysql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/corbel-iac/corbel/providers/internal/mysql/admin"
)

type databaseResource struct{ connected }

type database struct {
	ID           types.String `tfsdk:"id"`
	Name         types.String `tfsdk:"name"`
	CharacterSet types.String `tfsdk:"default_character_set"`
	Collation    types.String `tfsdk:"default_collation"`
}

func (d database) wanted() admin.Database {
	return admin.Database{Name: d.Name.ValueString(), CharacterSet: d.CharacterSet.ValueString(), Collation: d.Collation.ValueString()}
}

func (*databaseResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_database"
}

func (*databaseResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	setting := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Computed: true, Description: description, Validators: []validator.String{validName}}
	}
	resp.Schema = schema.Schema{
		Description: "It is a database. Deleting or replacing it drops all its tables.",
		Attributes: map[string]schema.Attribute{
			"id":                    idAttribute("its name"),
			"name":                  nameAttribute("The database's name.", ""),
			"default_character_set": setting("The character set of new tables. The default is the collation's, or else the server's."),
			"default_collation":     setting("The collation of new tables. The default is the character set's, or else the server's."),
		},
	}
}

// observe brings the model up to date, but keeps its spelling of what has not changed.
func (r *databaseResource) observe(ctx context.Context, d *database) error {
	actual, err := r.server.Database(ctx, d.Name.ValueString())
	if err != nil {
		return err
	}
	d.ID = d.Name
	if !actual.HasCharacterSet(d.CharacterSet.ValueString()) {
		d.CharacterSet = types.StringValue(actual.CharacterSet)
	}
	if !actual.HasCollation(d.Collation.ValueString()) {
		d.Collation = types.StringValue(actual.Collation)
	}
	return nil
}

func (r *databaseResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var d database
	// Unlike the plan, the configuration holds no unknowns, so it can be saved even if the read fails.
	if !load(ctx, req.Config, &d, &resp.Diagnostics) || failed(&resp.Diagnostics, "create the database", r.server.CreateDatabase(ctx, d.wanted())) {
		return
	}
	d.ID = d.Name
	failed(&resp.Diagnostics, "read the new database", r.observe(context.WithoutCancel(ctx), &d))
	save(ctx, &resp.State, d, &resp.Diagnostics)
}

func (r *databaseResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var d database
	if load(ctx, req.State, &d, &resp.Diagnostics) && !r.offline(&resp.Diagnostics) {
		err := r.observe(ctx, &d)
		refreshed(ctx, resp, d, "read the database", err)
	}
}

func (r *databaseResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var d, prior database
	if !load(ctx, req.Plan, &d, &resp.Diagnostics) || !load(ctx, req.State, &prior, &resp.Diagnostics) {
		return
	}
	wanted := d.wanted()
	// Naming the same character set again, by a synonym, would reset the collation.
	if wanted.Collation == "" && prior.wanted().HasCharacterSet(wanted.CharacterSet) {
		wanted.CharacterSet = ""
	}
	if !failed(&resp.Diagnostics, "change the database", r.server.AlterDatabase(ctx, wanted)) &&
		!failed(&resp.Diagnostics, "read the database", r.observe(context.WithoutCancel(ctx), &d)) {
		save(ctx, &resp.State, d, &resp.Diagnostics)
	}
}

func (r *databaseResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var d database
	if load(ctx, req.State, &d, &resp.Diagnostics) {
		failed(&resp.Diagnostics, "drop the database", r.server.DropDatabase(ctx, d.Name.ValueString()))
	}
}

func (*databaseResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("name"), req, resp)
}
