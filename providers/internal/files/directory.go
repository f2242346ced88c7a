package files

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
)

type directoryResource struct{ entryResource }

var _ resource.ResourceWithValidateConfig = (*directoryResource)(nil)

func (*directoryResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_directory"
}

func (*directoryResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "A directory. One that exists already is taken over, and only an empty one is ever removed.",
		Attributes:  entryAttributes(),
	}
}

func (*directoryResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var e entry
	resp.Diagnostics.Append(req.Config.Get(ctx, &e)...)
	e.validate(&resp.Diagnostics)
}

func (r *directoryResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.ensure(ctx, req.Plan, &resp.State, resp.Identity, &resp.Diagnostics)
}

func (r *directoryResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.ensure(ctx, req.Plan, &resp.State, resp.Identity, &resp.Diagnostics)
}

// ensure accepts an existing directory, since a file may have made it as its parent a moment ago.
func (r *directoryResource) ensure(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State, identity *tfsdk.ResourceIdentity, diags *diag.Diagnostics) {
	var e entry
	if diags.Append(plan.Get(ctx, &e)...); diags.HasError() {
		return
	}
	err := r.tree.change(e.name(), func(root *os.Root) error {
		mode, exact := e.mode()
		if !exact {
			mode = 0o777
		}
		if err := root.Mkdir(e.name(), mode); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		info, err := statKind(root, e.name(), fs.ModeDir)
		if err != nil {
			return err
		}
		e.applied(r.tree, info)
		if exact && mode != info.Mode().Perm() {
			return root.Chmod(e.name(), mode)
		}
		return nil
	})
	if !failed(diags, "make the directory", err) {
		e.identify(ctx, identity, diags)
		diags.Append(state.Set(ctx, e)...)
	}
}

func (r *directoryResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var e entry
	resp.Diagnostics.Append(req.State.Get(ctx, &e)...)
	if e.identify(ctx, resp.Identity, &resp.Diagnostics); resp.Diagnostics.HasError() || r.tree == nil {
		return
	}
	err := r.tree.look(func(root *os.Root) error {
		info, err := statKind(root, e.name(), fs.ModeDir)
		if err == nil {
			e.refresh(r.tree, info)
		}
		return err
	})
	if gone(err) {
		e.forget(r.tree, &resp.Diagnostics)
		resp.State.RemoveResource(ctx)
	} else if !failed(&resp.Diagnostics, "read the directory", err) {
		resp.Diagnostics.Append(resp.State.Set(ctx, e)...)
	}
}

func (r *directoryResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var e entry
	if resp.Diagnostics.Append(req.State.Get(ctx, &e)...); resp.Diagnostics.HasError() {
		return
	}
	err := r.tree.release(e.name(), func() error {
		return r.tree.look(func(root *os.Root) error {
			if _, err := statKind(root, e.name(), fs.ModeDir); err != nil {
				return err
			}
			return root.Remove(e.name())
		})
	})
	switch {
	case gone(err):
		e.forget(r.tree, &resp.Diagnostics)
	case errors.Is(err, fs.ErrExist): // what Go makes of "directory not empty"
		resp.Diagnostics.AddWarning("The directory is not empty, so it stays",
			"It is no longer managed. Remove it yourself if nothing in it is needed.")
	default:
		failed(&resp.Diagnostics, "delete the directory", err)
	}
}
