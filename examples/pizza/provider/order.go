package provider

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/corbel-iac/corbel/examples/pizza/shop"
)

const pollInterval = 50 * time.Millisecond

type orderResource struct{ client shop.Client }

type orderModel struct {
	ID         types.String   `tfsdk:"id"`
	Address    types.String   `tfsdk:"address"`
	Size       types.String   `tfsdk:"size"`
	Toppings   []string       `tfsdk:"toppings"`
	PriceCents types.Int64    `tfsdk:"price_cents"`
	Timeouts   timeouts.Value `tfsdk:"timeouts"`
}

func (m orderModel) order() shop.Order {
	return shop.Order{ID: m.ID.ValueString(), Address: m.Address.ValueString(), Size: m.Size.ValueString(), Toppings: m.Toppings}
}

func (m orderModel) with(order shop.Order) orderModel {
	m.ID, m.Address, m.Size = types.StringValue(order.ID), types.StringValue(order.Address), types.StringValue(order.Size)
	m.Toppings, m.PriceCents = order.Toppings, types.Int64Value(order.PriceCents)
	return m
}

func (*orderResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_order"
}

func (*orderResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id": schema.StringAttribute{
			Computed: true, Description: "The shop's ID, by which an order can be imported.",
			PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
		},
		"address": schema.StringAttribute{
			Required: true, Description: "Where to deliver. A change cancels the order and places a new one.",
			PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
		},
		"size":        schema.StringAttribute{Required: true, Description: "One of small, medium and large."},
		"toppings":    schema.ListAttribute{Optional: true, ElementType: types.StringType, Description: "What goes on it besides cheese."},
		"price_cents": schema.Int64Attribute{Computed: true, Description: "What the shop charges."},
		"timeouts": timeouts.Attributes(ctx, timeouts.Opts{
			Create: true, CreateDescription: `How long to wait for a new order to appear. The default is "1m".`,
		}),
	}
}

func (r *orderResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.client, _ = req.ProviderData.(shop.Client)
}

func (r *orderResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m orderModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	limit, problems := m.Timeouts.Create(ctx, time.Minute)
	if resp.Diagnostics.Append(problems...); resp.Diagnostics.HasError() {
		return
	}
	// An interrupt must not lose the reply, which is the only record of the order.
	placed, err := r.client.Place(context.WithoutCancel(ctx), m.order())
	if err != nil {
		resp.Diagnostics.AddError("Cannot place the order", err.Error())
		return
	}
	// The order exists, so it goes into the state whatever happens next.
	resp.Diagnostics.Append(resp.State.Set(ctx, m.with(placed))...)
	if err := r.awaitOrder(ctx, placed.ID, limit); err != nil {
		resp.Diagnostics.AddError("The order was placed, but has not appeared", err.Error())
	}
}

// awaitOrder is the only place where a 404 means "not yet".
func (r *orderResource) awaitOrder(ctx context.Context, id string, limit time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("order %s is still missing after %s", id, limit))
	defer cancel()
	for {
		if _, err := r.client.Get(ctx, id); !errors.Is(err, shop.ErrNotFound) {
			return err
		}
		time.Sleep(pollInterval)
	}
}

func (r *orderResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m orderModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	switch order, err := r.client.Get(ctx, m.ID.ValueString()); {
	case errors.Is(err, shop.ErrNotFound):
		resp.State.RemoveResource(ctx) // The next apply places it again.
	case err != nil:
		resp.Diagnostics.AddError("Cannot read the order", err.Error())
	default:
		resp.Diagnostics.Append(resp.State.Set(ctx, m.with(order))...)
	}
}

func (r *orderResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m orderModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	changed, err := r.client.Change(ctx, m.order())
	if err != nil {
		resp.Diagnostics.AddError("Cannot change the order", err.Error())
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, m.with(changed))...)
}

func (r *orderResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m orderModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	if err := r.client.Cancel(ctx, m.ID.ValueString()); err != nil && !errors.Is(err, shop.ErrNotFound) {
		resp.Diagnostics.AddError("Cannot cancel the order", err.Error())
	}
}

func (*orderResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
