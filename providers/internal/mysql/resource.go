package mysql

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/corbel-iac/corbel/providers/internal/mysql/admin"
)

// connected is the part that all resources share.
type connected struct {
	// server is nil while the provider's configuration is unknown.
	server *admin.Server
}

func (c *connected) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	c.server, _ = req.ProviderData.(*admin.Server)
}

// offline reports whether there is no server to read from, in which case the state stays as it is.
func (c *connected) offline(problems *diag.Diagnostics) bool {
	if c.server == nil {
		problems.AddWarning("Not refreshed", "The provider's configuration is not known yet. Plan again after this apply.")
	}
	return c.server == nil
}

// load reports whether a configuration, plan or state could be read into a model.
func load[Model any](ctx context.Context, from interface {
	Get(context.Context, any) diag.Diagnostics
}, into *Model, problems *diag.Diagnostics) bool {
	problems.Append(from.Get(ctx, into)...)
	return !problems.HasError()
}

func failed(problems *diag.Diagnostics, action string, err error) bool {
	if err != nil {
		problems.AddError("Cannot "+action, err.Error())
	}
	return err != nil
}

// refreshed ends a Read with the model, or with the news that the object is gone.
func refreshed[Model any](ctx context.Context, resp *resource.ReadResponse, model Model, action string, err error) {
	if errors.Is(err, admin.ErrNotFound) {
		resp.State.RemoveResource(ctx)
	} else if !failed(&resp.Diagnostics, action, err) {
		save(ctx, &resp.State, model, &resp.Diagnostics)
	}
}

func save[Model any](ctx context.Context, state *tfsdk.State, model Model, problems *diag.Diagnostics) {
	problems.Append(state.Set(ctx, model)...)
}

// private is a resource's private state. It remembers how the server showed a
// setting after the last change, for settings that are not shown as they were written.
type private interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// remember stores what the server shows, and reports whether it showed the same before.
func remember(ctx context.Context, memory private, shown string, problems *diag.Diagnostics) (unchanged bool) {
	const key = "shown"
	before, diagnostics := memory.GetKey(ctx, key)
	problems.Append(diagnostics...)
	now, _ := json.Marshal(shown)
	problems.Append(memory.SetKey(ctx, key, now)...)
	return string(before) == string(now)
}

var validName = stringvalidator.RegexMatches(regexp.MustCompile(`^[^\x00]+$`), "must not be empty or hold a NUL character")

// nameAttribute is a part of an object's name. Without a fallback it is required.
func nameAttribute(description, fallback string) schema.StringAttribute {
	attribute := schema.StringAttribute{
		Required:      fallback == "",
		Description:   description + " A change replaces the resource.",
		Validators:    []validator.String{validName},
		PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
	}
	if fallback != "" {
		attribute.Optional, attribute.Computed, attribute.Default = true, true, stringdefault.StaticString(fallback)
		attribute.Description += ` The default is "` + fallback + `".`
	}
	return attribute
}

func idAttribute(form string) schema.StringAttribute {
	return schema.StringAttribute{
		Computed:      true,
		Description:   "The ID to import it by: " + form + ".",
		PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
}
