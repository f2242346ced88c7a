package mysql

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/corbel-iac/corbel/providers/internal/mysql/admin"
)

const grantIDForm = "USER@HOST@DATABASE, or USER@HOST@DATABASE@TABLE"

type grantResource struct{ connected }

type grant struct {
	ID         types.String `tfsdk:"id"`
	User       types.String `tfsdk:"user"`
	Host       types.String `tfsdk:"host"`
	Database   types.String `tfsdk:"database"`
	Table      types.String `tfsdk:"table"`
	Privileges types.Set    `tfsdk:"privileges"`
	Grant      types.Bool   `tfsdk:"grant"`
}

func (g grant) scope() admin.Scope {
	account := admin.Account{User: g.User.ValueString(), Host: g.Host.ValueString()}
	return admin.Scope{Account: account, Database: g.Database.ValueString(), Table: g.Table.ValueString()}
}

func (g grant) id() types.String {
	s := g.scope()
	if s.Table == admin.Any {
		return formatID(s.Account.User, s.Account.Host, s.Database)
	}
	return formatID(s.Account.User, s.Account.Host, s.Database, s.Table)
}

// wanted parses the privileges, and reports whether all of them are known.
func (g grant) wanted() (wanted admin.Privileges, known bool, err error) {
	var entries []string
	for _, element := range g.Privileges.Elements() {
		if !element.IsUnknown() && !element.IsNull() {
			entries = append(entries, element.(types.String).ValueString())
		}
	}
	wanted, err = admin.ParsePrivileges(entries)
	wanted.Grantable = g.Grant.ValueBool()
	return wanted, len(entries) > 0 && len(entries) == len(g.Privileges.Elements()), err
}

func (*grantResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_grant"
}

func (*grantResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "It is all that one account may do on one database or table. Privileges that were added there by hand are revoked.",
		Attributes: map[string]schema.Attribute{
			"id":       idAttribute(grantIDForm),
			"user":     nameAttribute("The name of a user that exists.", ""),
			"host":     nameAttribute("That user's host.", defaultHost),
			"database": nameAttribute(`The database, or "*" for the whole server. Without a table, the server reads "_" and "%" in it as wildcards.`, ""),
			"table":    nameAttribute(`A table that exists, or "*" for all of them.`, admin.Any),
			"privileges": schema.SetAttribute{
				Required: true, ElementType: types.StringType,
				Description: `What the account may do, such as "SELECT", "ALL" or "UPDATE (name, email)".`,
				Validators:  []validator.Set{setvalidator.SizeAtLeast(1), setvalidator.NoNullValues()},
			},
			"grant": schema.BoolAttribute{
				Optional: true, Computed: true, Default: booldefault.StaticBool(false),
				Description: "Whether the account may pass its privileges on. The default is false.",
			},
		},
	}
}

func (*grantResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var g grant
	if !load(ctx, req.Config, &g, &resp.Diagnostics) {
		return
	}
	if _, _, err := g.wanted(); err != nil {
		resp.Diagnostics.AddAttributeError(path.Root("privileges"), "Invalid privileges", err.Error())
	}
	if s := g.scope(); s.Database == admin.Any && s.Table != admin.Any && s.Table != "" {
		resp.Diagnostics.AddAttributeError(path.Root("table"), "A table needs a database", `Name the database in place of "*".`)
	}
}

// ModifyPlan finds no change in another spelling of the same privileges, as after an import.
func (*grantResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var g, prior grant
	if req.Plan.Raw.IsNull() || req.State.Raw.IsNull() ||
		!load(ctx, req.Plan, &g, &resp.Diagnostics) || !load(ctx, req.State, &prior, &resp.Diagnostics) {
		return
	}
	wanted, known, err := g.wanted()
	held, _, unreadable := prior.wanted()
	if known && err == nil && unreadable == nil && wanted.String() == held.String() {
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("privileges"), prior.Privileges)...)
	}
}

func (r *grantResource) rememberPrivileges(ctx context.Context, g grant, memory private, problems *diag.Diagnostics) {
	held, err := r.server.Privileges(context.WithoutCancel(ctx), g.scope())
	if !failed(problems, "read the privileges", err) {
		remember(ctx, memory, held.String(), problems)
	}
}

// give passes the wanted privileges to one of the server's methods, and explains its refusals.
func (g grant) give(ctx context.Context, method func(context.Context, admin.Scope, admin.Privileges) error) error {
	wanted, _, err := g.wanted()
	if err != nil {
		return err
	}
	scope := g.scope()
	switch err = method(ctx, scope, wanted); {
	case errors.Is(err, admin.ErrNotFound):
		return fmt.Errorf("the account %s does not exist; take user and host from its mysql_user, so that it is created first", scope.Account)
	case errors.Is(err, admin.ErrHeld):
		return fmt.Errorf("%s already has privileges on %s; list them all in one grant, and import it with the ID %s", scope.Account, scope, g.id().ValueString())
	}
	return err
}

func (r *grantResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var g grant
	if load(ctx, req.Plan, &g, &resp.Diagnostics) && !failed(&resp.Diagnostics, "grant the privileges", g.give(ctx, r.server.Grant)) {
		g.ID = g.id()
		save(ctx, &resp.State, g, &resp.Diagnostics)
		r.rememberPrivileges(ctx, g, resp.Private, &resp.Diagnostics)
	}
}

func (r *grantResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var g grant
	if !load(ctx, req.State, &g, &resp.Diagnostics) || r.offline(&resp.Diagnostics) {
		return
	}
	held, err := r.server.Privileges(ctx, g.scope())
	// Servers have synonyms, and show a full list as ALL, so the spelling stays until what they show changes.
	if err == nil && !remember(ctx, resp.Private, held.String(), &resp.Diagnostics) {
		var entries []attr.Value
		for _, entry := range held.Entries() {
			entries = append(entries, types.StringValue(entry))
		}
		g.Privileges = types.SetValueMust(types.StringType, entries)
		if held.Empty() {
			err = admin.ErrNotFound
		}
	}
	g.Grant = types.BoolValue(held.Grantable)
	refreshed(ctx, resp, g, "read the privileges", err)
}

func (r *grantResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var g grant
	if load(ctx, req.Plan, &g, &resp.Diagnostics) && !failed(&resp.Diagnostics, "change the privileges", g.give(ctx, r.server.SetPrivileges)) {
		save(ctx, &resp.State, g, &resp.Diagnostics)
		r.rememberPrivileges(ctx, g, resp.Private, &resp.Diagnostics)
	}
}

func (r *grantResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var g grant
	if !load(ctx, req.State, &g, &resp.Diagnostics) {
		return
	}
	if err := r.server.SetPrivileges(ctx, g.scope(), admin.Privileges{}); !errors.Is(err, admin.ErrNotFound) {
		failed(&resp.Diagnostics, "revoke the privileges", err)
	}
}

func (*grantResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	names := parseID(req.ID)
	if len(names) == 3 {
		names = append(names, admin.Any)
	}
	if len(names) != 4 {
		invalidID(&resp.Diagnostics, grantIDForm)
		return
	}
	g := grant{
		User: types.StringValue(names[0]), Host: types.StringValue(names[1]),
		Database: types.StringValue(names[2]), Table: types.StringValue(names[3]), Privileges: types.SetNull(types.StringType),
	}
	g.ID = g.id()
	save(ctx, &resp.State, g, &resp.Diagnostics)
}
