package files

import (
	"context"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/text/unicode/norm"
)

// readBackLimit is the size above which content that was changed outside stays out of the state.
const readBackLimit = 16 << 20

var errNotOurs = errors.New("a file with other content is already there; import it, move it away, or choose another path")

type fileModel struct {
	entry
	Content       types.String `tfsdk:"content"`
	ContentBase64 types.String `tfsdk:"content_base64"`
	Checksum      types.String `tfsdk:"checksum"`
	Size          types.Int64  `tfsdk:"size"`
}

func (m fileModel) bytes() ([]byte, error) {
	if m.ContentBase64.IsNull() {
		return []byte(m.Content.ValueString()), nil
	}
	return base64.StdEncoding.DecodeString(m.ContentBase64.ValueString())
}

// readBack puts content in the attribute that was in use, since the other may not be marked
// sensitive. Where that attribute cannot hold it, it becomes null, which plans an update too.
func (m *fileModel) readBack(root *os.Root, facts fileFacts) error {
	binary, imported := !m.ContentBase64.IsNull(), m.Checksum.IsNull()
	m.Content, m.ContentBase64 = types.StringNull(), types.StringNull()
	if facts.Size() > readBackLimit {
		return nil
	}
	content, err := root.ReadFile(m.name())
	// Engines normalise every string, so other text would not survive as it is.
	text := utf8.Valid(content) && norm.NFC.IsNormal(content)
	switch {
	case binary || imported && !text:
		m.ContentBase64 = types.StringValue(base64.StdEncoding.EncodeToString(content))
	case text:
		m.Content = types.StringValue(string(content))
	}
	return err
}

type fileResource struct{ entryResource }

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithModifyPlan
	resource.ResourceWithValidateConfig
} = (*fileResource)(nil)

func (*fileResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_file"
}

func (*fileResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attributes := entryAttributes()
	attributes["content"] = schema.StringAttribute{Optional: true, Description: "The text. Set either this or content_base64."}
	attributes["content_base64"] = schema.StringAttribute{Optional: true, Description: "Any bytes, in standard Base64."}
	attributes["checksum"] = schema.StringAttribute{Computed: true, Description: "The SHA-256 of the content, in hexadecimal."}
	attributes["size"] = schema.Int64Attribute{Computed: true, Description: "The length of the content in bytes."}
	resp.Schema = schema.Schema{
		Description: "A regular file. It is never made over an existing file with other content.",
		Attributes:  attributes,
	}
}

func (*fileResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var m fileModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &m)...)
	m.validate(&resp.Diagnostics)
	if m.Content.IsNull() && m.ContentBase64.IsNull() || known(m.Content) && known(m.ContentBase64) {
		resp.Diagnostics.AddAttributeError(path.Root("content"), "A file needs exactly one of content and content_base64",
			`For an empty file, set content to "".`)
	}
	if _, err := m.bytes(); err != nil {
		resp.Diagnostics.AddAttributeError(path.Root("content_base64"), "The content is not standard Base64", err.Error())
	}
}

// ModifyPlan keeps the checksum when only the mode changes, so that what is built on it stays as it is.
func (r *fileResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	r.entryResource.ModifyPlan(ctx, req, resp)
	if req.Plan.Raw.IsNull() || req.State.Raw.IsNull() {
		return
	}
	var prior, planned fileModel
	resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	if planned.Content.Equal(prior.Content) && planned.ContentBase64.Equal(prior.ContentBase64) {
		planned.Checksum, planned.Size = prior.Checksum, prior.Size
		resp.Diagnostics.Append(resp.Plan.Set(ctx, planned)...)
	}
}

func (r *fileResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m fileModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	if !resp.Diagnostics.HasError() && !failed(&resp.Diagnostics, "create the file", r.write(&m, nil)) {
		m.identify(ctx, resp.Identity, &resp.Diagnostics)
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

func (r *fileResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var prior, m fileModel
	resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	if !resp.Diagnostics.HasError() && !failed(&resp.Diagnostics, "update the file", r.write(&m, &prior)) {
		m.identify(ctx, resp.Identity, &resp.Diagnostics)
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

// write takes over a file that already has the content, so that an interrupted create can be repeated.
func (r *fileResource) write(m, prior *fileModel) error {
	content, err := m.bytes()
	if err != nil {
		return err
	}
	sum := checksum(content)
	return r.tree.change(m.name(), func(root *os.Root) error {
		existing, err := inspectFile(root, m.name())
		mode, exact := m.mode()
		switch {
		case missing(err):
			if !exact {
				mode = 0o666
			}
			err = writeFile(root, m.name(), content, mode, exact)
		case err != nil:
		case existing.checksum == sum:
			if exact {
				err = root.Chmod(m.name(), mode)
			}
		case prior != nil && r.owns(*prior, existing):
			err = writeFile(root, m.name(), content, mode, true)
		default:
			err = errNotOurs
		}
		if err != nil {
			return err
		}
		info, err := root.Lstat(m.name())
		if err == nil {
			m.applied(r.tree, info)
			m.Checksum, m.Size = types.StringValue(sum), types.Int64Value(int64(len(content)))
		}
		return err
	})
}

// owns tells a file that moved along with its root from a stranger at the same path below a new root.
func (r *fileResource) owns(m fileModel, facts fileFacts) bool {
	return !m.rootChanged(r.tree) || m.Checksum.ValueString() == facts.checksum
}

// withOwnFile runs use on the managed file. If there is none, the error satisfies gone.
func (r *fileResource) withOwnFile(m fileModel, use func(*os.Root, fileFacts) error) error {
	return r.tree.look(func(root *os.Root) error {
		facts, err := inspectFile(root, m.name())
		if err != nil {
			return err
		}
		if !r.owns(m, facts) {
			return fs.ErrNotExist
		}
		return use(root, facts)
	})
}

func (r *fileResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m fileModel
	resp.Diagnostics.Append(req.State.Get(ctx, &m)...)
	if m.identify(ctx, resp.Identity, &resp.Diagnostics); resp.Diagnostics.HasError() || r.tree == nil {
		return
	}
	err := r.withOwnFile(m, func(root *os.Root, facts fileFacts) (err error) {
		if facts.checksum != m.Checksum.ValueString() {
			err = m.readBack(root, facts)
		}
		m.refresh(r.tree, facts)
		m.Checksum, m.Size = types.StringValue(facts.checksum), types.Int64Value(facts.Size())
		return err
	})
	if gone(err) {
		m.forget(r.tree, &resp.Diagnostics)
		resp.State.RemoveResource(ctx)
	} else if !failed(&resp.Diagnostics, "read the file", err) {
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

func (r *fileResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m fileModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	err := r.tree.release(m.name(), func() error {
		return r.withOwnFile(m, func(root *os.Root, _ fileFacts) error { return root.Remove(m.name()) })
	})
	if gone(err) {
		m.forget(r.tree, &resp.Diagnostics)
	} else {
		failed(&resp.Diagnostics, "delete the file", err)
	}
}
