package recorder

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// LeaseToken is the token of the lease that has an ID.
func LeaseToken(id string) string { return "lease-token-of-" + id }

type leaseResource struct{ *recorder }

func (r *recorder) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return leaseResource{r} }}
}

func (leaseResource) Metadata(_ context.Context, _ ephemeral.MetadataRequest, response *ephemeral.MetadataResponse) {
	response.TypeName = "rec_lease"
}

func (leaseResource) Schema(_ context.Context, _ ephemeral.SchemaRequest, response *ephemeral.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		"name":     schema.StringAttribute{Required: true, Description: "What the log and faults call it."},
		"value":    schema.StringAttribute{Optional: true},
		"renewals": schema.Int64Attribute{Optional: true, Description: "How often it asks to be renewed at once."},
		"id":       schema.StringAttribute{Computed: true, Description: "The name and a number, which grows with each opening."},
		"token":    schema.StringAttribute{Computed: true, Sensitive: true, Description: "What recorder.LeaseToken gives for the ID."},
	}
}

// lease is the private data.
type lease struct {
	Name, ID string
	Left     int64
}

const leaseKey = "lease"

func (l lease) encoded() []byte {
	content, _ := json.Marshal(l) // Strings and numbers always encode.
	return content
}

func (l lease) renewAt() (at time.Time) {
	if l.Left > 0 {
		at = time.Now()
	}
	return at
}

func (r leaseResource) Open(ctx context.Context, request ephemeral.OpenRequest, response *ephemeral.OpenResponse) {
	var m struct {
		Name     types.String `tfsdk:"name"`
		Value    types.String `tfsdk:"value"`
		Renewals types.Int64  `tfsdk:"renewals"`
		ID       types.String `tfsdk:"id"`
		Token    types.String `tfsdk:"token"`
	}
	response.Diagnostics.Append(request.Config.Get(ctx, &m)...)
	r.perform(ctx, &response.Diagnostics, Call{Op: Open, Name: m.Name.ValueString()}, func(w World, call *Call) (err error) {
		call.ID, err = w.newID(call.Name)
		m.ID, m.Token = types.StringValue(call.ID), types.StringValue(LeaseToken(call.ID))
		l := lease{call.Name, call.ID, m.Renewals.ValueInt64()}
		response.RenewAt = l.renewAt()
		response.Diagnostics.Append(response.Private.SetKey(ctx, leaseKey, l.encoded())...)
		response.Diagnostics.Append(response.Result.Set(ctx, m)...)
		return err
	})
}

func (r leaseResource) Renew(ctx context.Context, request ephemeral.RenewRequest, response *ephemeral.RenewResponse) {
	var l lease
	content, _ := request.Private.GetKey(ctx, leaseKey)
	err := json.Unmarshal(content, &l)
	r.perform(ctx, &response.Diagnostics, Call{Op: Renew, Name: l.Name, ID: l.ID}, func(World, *Call) error {
		if l.Left--; l.Left < 0 {
			return fmt.Errorf("%s did not ask to be renewed", l.ID)
		}
		response.RenewAt = l.renewAt()
		response.Diagnostics.Append(response.Private.SetKey(ctx, leaseKey, l.encoded())...)
		return err
	})
}

func (r leaseResource) Close(ctx context.Context, request ephemeral.CloseRequest, response *ephemeral.CloseResponse) {
	var l lease
	content, _ := request.Private.GetKey(ctx, leaseKey)
	err := json.Unmarshal(content, &l)
	r.perform(ctx, &response.Diagnostics, Call{Op: Close, Name: l.Name, ID: l.ID}, func(World, *Call) error { return err })
}
