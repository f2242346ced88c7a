// Package mysql implements the provider of MySQL and MariaDB databases, users and grants.
package mysql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/corbel-iac/corbel/providers/internal/mysql/admin"
	"github.com/corbel-iac/corbel/runtime/bundle"
)

// Source and Version identify the provider in state and in exported HCL.
const (
	Source  = "corbel-iac/mysql"
	Version = "1.0.0"
)

func init() { bundle.Register(Source, Version, New) }

// New makes an unconfigured provider.
func New() provider.Provider { return mysqlProvider{} }

type mysqlProvider struct{}

func (mysqlProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "mysql", Version
}

func (mysqlProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	text := func(description string, validators ...validator.String) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Description: description, Validators: validators}
	}
	secret := func(attribute schema.StringAttribute) schema.StringAttribute {
		attribute.Sensitive = true
		return attribute
	}
	count := func(description string) schema.Int64Attribute {
		return schema.Int64Attribute{Optional: true, Description: description, Validators: []validator.Int64{int64validator.Between(0, 1<<31-1)}}
	}
	resp.Schema = schema.Schema{
		Description: "It manages databases, users and grants on one MySQL or MariaDB server.",
		Attributes: map[string]schema.Attribute{
			"endpoint": text("The server's host and port (3306 if left out), or the absolute path of its socket. The default is $MYSQL_ENDPOINT."),
			"username": text("The account to log in with. The default is $MYSQL_USERNAME."),
			"password": secret(text("The account's password. The default is $MYSQL_PASSWORD.")),
			"tls": text(`Whether to use TLS: "true", "false", "skip-verify" to accept any certificate, or "preferred" to do without if the server has none. `+
				`The default is "true" if a certificate is given, and otherwise $MYSQL_TLS_CONFIG. `+
				`Without either it is "true", or "preferred" for a server on this machine.`, stringvalidator.OneOf(tlsModes...)),
			"ca_cert":     text("The authorities to trust, in PEM. The default is the system's."),
			"client_cert": text("The certificate to present, in PEM.", stringvalidator.AlsoRequires(path.MatchRoot("client_key"))),
			"client_key":  secret(text("The key of that certificate, in PEM.", stringvalidator.AlsoRequires(path.MatchRoot("client_cert")))),
			"authentication_plugin": text(`Either "native", the default, or "cleartext" for a server that needs the password itself.`,
				stringvalidator.OneOf("native", "cleartext")),
			"connect_retry_timeout_sec": count("How many seconds to wait for a server that does not answer yet. The default is 300."),
			"max_open_conns":            count("The most connections to hold at once. The default, 0, is no limit."),
			"max_conn_lifetime_sec":     count("How many seconds to reuse a connection for. The default, 0, is no limit."),
		},
	}
}

func (mysqlProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	// New resources can be planned without a server, and the environment must not stand in for an unknown one.
	if !req.Config.Raw.IsFullyKnown() {
		return
	}
	var config configuration
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	settings := config.settings(&resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	server, err := admin.Open(settings)
	if !failed(&resp.Diagnostics, "use these settings", err) {
		resp.ResourceData = server
	}
}

func (mysqlProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return &databaseResource{} },
		func() resource.Resource { return &userResource{} },
		func() resource.Resource { return &grantResource{} },
	}
}

func (mysqlProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
