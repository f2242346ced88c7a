package files

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// entry holds the attributes that files and directories share.
type entry struct {
	ID       types.String `tfsdk:"id"`
	Path     types.String `tfsdk:"path"`
	FullPath types.String `tfsdk:"full_path"`
	Mode     types.String `tfsdk:"mode"`
}

func entryAttributes() map[string]schema.Attribute {
	keep := []planmodifier.String{stringplanmodifier.UseStateForUnknown()}
	return map[string]schema.Attribute{
		"id": schema.StringAttribute{
			Computed: true, PlanModifiers: keep,
			Description: "The path in its shortest form. Import takes the same.",
		},
		"path": schema.StringAttribute{
			Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplaceIf(leadsElsewhere, "", "")},
			Description: "The path below the provider's root, with forward slashes. Missing parents are made. " +
				"A change forces replacement.",
		},
		"full_path": schema.StringAttribute{
			Computed: true, PlanModifiers: keep,
			Description: "The root and the path joined. It is relative if the root is.",
		},
		"mode": schema.StringAttribute{
			Optional: true, Computed: true, PlanModifiers: keep,
			Description: `The permissions in octal, such as "0600". If unset, the umask decides at first and ` +
				"they are left alone afterwards.",
		},
	}
}

// leadsElsewhere spares an entry whose path is only spelled differently, as after an import.
func leadsElsewhere(_ context.Context, req planmodifier.StringRequest, resp *stringplanmodifier.RequiresReplaceIfFuncResponse) {
	resp.RequiresReplace = entry{Path: req.PlanValue}.name() != entry{Path: req.StateValue}.name()
}

func (e entry) name() string { return filepath.Clean(filepath.FromSlash(e.Path.ValueString())) }

var octalMode = regexp.MustCompile(`^0?[0-7]{3}$`)

func (e entry) validate(diags *diag.Diagnostics) {
	if known(e.Path) && (!filepath.IsLocal(e.name()) || e.name() == ".") {
		diags.AddAttributeError(path.Root("path"), "The path is not below the provider's root",
			`Give a relative path such as "etc/app.conf" that does not climb out with "..", or move the root.`)
	}
	if known(e.Mode) && !octalMode.MatchString(e.Mode.ValueString()) {
		diags.AddAttributeError(path.Root("mode"), "The mode is not valid", `Give three octal digits, such as "0644".`)
	}
}

func known(value types.String) bool { return !value.IsNull() && !value.IsUnknown() }

func (e entry) mode() (mode fs.FileMode, set bool) {
	bits, err := strconv.ParseUint(e.Mode.ValueString(), 8, 9)
	return fs.FileMode(bits), err == nil
}

// applied fills in what the plan left unknown.
func (e *entry) applied(t *tree, info fs.FileInfo) {
	if !known(e.ID) {
		e.ID = types.StringValue(filepath.ToSlash(e.name()))
	}
	if !known(e.FullPath) {
		e.FullPath = types.StringValue(t.fullPath(e.name()))
	}
	if !known(e.Mode) {
		e.Mode = types.StringValue(fmt.Sprintf("%04o", info.Mode().Perm()))
	}
}

// refresh keeps the mode as it was spelled unless it has changed. Windows has no modes to compare.
func (e *entry) refresh(t *tree, info fs.FileInfo) {
	if mode, _ := e.mode(); mode != info.Mode().Perm() && runtime.GOOS != "windows" {
		e.Mode = types.StringNull()
	}
	e.FullPath = types.StringNull()
	e.applied(t, info)
}

// rootChanged reports whether the entry was made below another root.
func (e entry) rootChanged(t *tree) bool {
	return known(e.FullPath) && e.FullPath.ValueString() != t.fullPath(e.name())
}

// forget explains, where it would surprise, why an entry is leaving the state.
func (e entry) forget(t *tree, diags *diag.Diagnostics) {
	if e.rootChanged(t) {
		diags.AddWarning("The provider's root has changed",
			fmt.Sprintf("%s was made below the old root, where the provider no longer looks.", e.FullPath.ValueString()))
	}
}

// failed reports err, if there is one.
func failed(diags *diag.Diagnostics, verb string, err error) bool {
	if err != nil {
		diags.AddAttributeError(path.Root("path"), "Cannot "+verb, err.Error())
	}
	return err != nil
}

// entryResource holds the methods that files and directories share.
type entryResource struct {
	// tree is nil while the root is unknown.
	tree *tree
}

func (r *entryResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.tree, _ = req.ProviderData.(*tree)
}

// IdentitySchema tells the engine when two objects in the state are one entry, as the halves of a replacement are.
func (*entryResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{
		"path": identityschema.StringAttribute{RequiredForImport: true, Description: "The path below the provider's root, in its shortest form."},
	}
}

func (e entry) identify(ctx context.Context, identity *tfsdk.ResourceIdentity, diags *diag.Diagnostics) {
	diags.Append(identity.SetAttribute(ctx, path.Root("path"), filepath.ToSlash(e.name()))...)
}

// ModifyPlan refuses a path that a link leads out of the root, before anything changes.
func (r *entryResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() || r.tree == nil {
		return
	}
	var e entry
	resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, path.Root("path"), &e.Path)...)
	if !known(e.Path) {
		return
	}
	err := r.tree.look(func(root *os.Root) error {
		_, err := root.Stat(e.name())
		return err
	})
	if !missing(err) {
		failed(&resp.Diagnostics, "use the path below the provider's root", err)
	}
}

func (r *entryResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	e := entry{Path: types.StringValue(req.ID)}
	if req.Identity != nil && !req.Identity.Raw.IsNull() {
		resp.Diagnostics.Append(req.Identity.GetAttribute(ctx, path.Root("path"), &e.Path)...)
	}
	if e.validate(&resp.Diagnostics); !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("path"), filepath.ToSlash(e.name()))...)
		e.identify(ctx, resp.Identity, &resp.Diagnostics)
	}
}
