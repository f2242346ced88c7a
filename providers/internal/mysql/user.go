package mysql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/corbel-iac/corbel/providers/internal/mysql/admin"
)

const (
	userIDForm  = "USER@HOST"
	defaultHost = "localhost"
)

type userResource struct{ connected }

type user struct {
	ID        types.String `tfsdk:"id"`
	User      types.String `tfsdk:"user"`
	Host      types.String `tfsdk:"host"`
	Password  types.String `tfsdk:"plaintext_password"`
	TLSOption types.String `tfsdk:"tls_option"`
}

func (u user) account() admin.Account {
	return admin.Account{User: u.User.ValueString(), Host: u.Host.ValueString()}
}

// changesFrom leaves out what is unchanged, since a server may forbid setting the same password twice.
func (u user) changesFrom(prior user) admin.Login {
	var login admin.Login
	if !u.Password.Equal(prior.Password) {
		login.Password = u.Password.ValueStringPointer()
	}
	if !u.TLSOption.Equal(prior.TLSOption) {
		login.TLS = u.TLSOption.ValueString()
	}
	return login
}

func (*userResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_user"
}

func (*userResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "It is an account. Deleting it drops all its privileges. Replacing it under the same name keeps them.",
		Attributes: map[string]schema.Attribute{
			"id":   idAttribute(userIDForm),
			"user": nameAttribute("The user's name.", ""),
			"host": nameAttribute(`The hosts that it logs in from, where "%" matches anything.`, defaultHost),
			"plaintext_password": schema.StringAttribute{
				Optional: true, Sensitive: true,
				Description: "The password, which is kept in state. While it is unset, a new account has none and an existing one keeps its own.",
			},
			"tls_option": schema.StringAttribute{
				Optional: true, Computed: true, Default: stringdefault.StaticString("NONE"),
				Description: `What its connections need: "NONE", the default, "SSL", or "X509" for a client certificate too.`,
				Validators:  []validator.String{stringvalidator.OneOf(admin.TLSOptions()...)},
			},
		},
	}
}

func (r *userResource) rememberPassword(ctx context.Context, u user, memory private, problems *diag.Diagnostics) {
	stored, err := r.server.Login(context.WithoutCancel(ctx), u.account())
	if !failed(problems, "read the user", err) {
		remember(ctx, memory, stored.Fingerprint, problems)
	}
}

func (r *userResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var u user
	if !load(ctx, req.Plan, &u, &resp.Diagnostics) ||
		failed(&resp.Diagnostics, "create the user", r.server.CreateAccount(ctx, u.account(), u.changesFrom(user{}))) {
		return
	}
	u.ID = formatID(u.User.ValueString(), u.Host.ValueString())
	save(ctx, &resp.State, u, &resp.Diagnostics)
	r.rememberPassword(ctx, u, resp.Private, &resp.Diagnostics)
	failed(&resp.Diagnostics, "give the new account the privileges of the old one", r.server.RestorePrivileges(ctx, u.account()))
}

func (r *userResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var u user
	if !load(ctx, req.State, &u, &resp.Diagnostics) || r.offline(&resp.Diagnostics) {
		return
	}
	stored, err := r.server.Login(ctx, u.account())
	if err == nil && !remember(ctx, resp.Private, stored.Fingerprint, &resp.Diagnostics) {
		u.Password = types.StringNull()
	}
	u.TLSOption = types.StringValue(stored.TLS)
	refreshed(ctx, resp, u, "read the user", err)
}

func (r *userResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var u, prior user
	if !load(ctx, req.Plan, &u, &resp.Diagnostics) || !load(ctx, req.State, &prior, &resp.Diagnostics) {
		return
	}
	changes := u.changesFrom(prior)
	if failed(&resp.Diagnostics, "change the user", r.server.AlterAccount(ctx, u.account(), changes)) {
		return
	}
	save(ctx, &resp.State, u, &resp.Diagnostics)
	if changes.Password != nil {
		r.rememberPassword(ctx, u, resp.Private, &resp.Diagnostics)
	}
}

func (r *userResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var u user
	if load(ctx, req.State, &u, &resp.Diagnostics) {
		failed(&resp.Diagnostics, "drop the user", r.server.DropAccount(ctx, u.account()))
	}
}

func (*userResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	names := parseID(req.ID)
	if len(names) != 2 {
		invalidID(&resp.Diagnostics, userIDForm)
		return
	}
	save(ctx, &resp.State, user{ID: formatID(names...), User: types.StringValue(names[0]), Host: types.StringValue(names[1])}, &resp.Diagnostics)
}
