package recorder

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// Password is the secret that the object with this ID generates.
func Password(id string) string { return fmt.Sprintf("pw-%.12x", sha256.Sum256([]byte(id))) }

// Each object gets this private data when it is created or imported, and updates and deletes demand it.
const privateKey, privateValue = "receipt", `"kept"`

type privateData interface {
	GetKey(context.Context, string) ([]byte, diag.Diagnostics)
}

func demandPrivate(ctx context.Context, private privateData, problems *diag.Diagnostics) {
	if value, _ := private.GetKey(ctx, privateKey); string(value) != privateValue {
		problems.AddError("The private data was lost", "The engine must hand back what the provider last returned.")
	}
}

func (m *objectModel) call(op Op) Call {
	return Call{Op: op, Name: m.Name.ValueString(), ID: m.ID.ValueString()}
}

func (m *objectModel) wait(ctx context.Context) error {
	return sleep(ctx, time.Duration(m.Delay.ValueInt64())*time.Millisecond)
}

// store writes the planned object to the world, and fills in what is computed.
func (m *objectModel) store(ctx context.Context, w World, call *Call, config tfsdk.Config, problems *diag.Diagnostics) error {
	var token types.String
	problems.Append(config.GetAttribute(ctx, path.Root("token"), &token)...)
	object := Object{
		ID: call.ID, Host: call.Host, Name: call.Name,
		Key: m.Key.ValueStringPointer(), Value: m.Value.ValueStringPointer(), Token: token.ValueString(),
	}
	problems.Append(m.Tags.ElementsAs(ctx, &object.Tags, false)...)
	m.show(ctx, object, problems)
	return w.Put(object)
}

func (m *objectModel) show(ctx context.Context, object Object, problems *diag.Diagnostics) {
	m.ID, m.Host, m.Name = types.StringValue(object.ID), types.StringValue(object.Host), types.StringValue(object.Name)
	m.Key, m.Value = types.StringPointerValue(object.Key), types.StringPointerValue(object.Value)
	m.Output, m.Password = types.StringValue(m.Value.ValueString()), types.StringValue(Password(object.ID))
	tags, more := types.MapValueFrom(ctx, types.StringType, object.Tags)
	m.Tags = tags
	problems.Append(more...)
}

func (m *objectModel) reply(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity, problems *diag.Diagnostics) {
	problems.Append(state.Set(ctx, m)...)
	problems.Append(identity.Set(ctx, identityModel{m.ID.ValueString()})...)
}

func (r objectResource) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	subject := tfsdk.State(request.Plan)
	if subject.Raw.IsNull() {
		subject = request.State
	}
	var name types.String
	response.Diagnostics.Append(subject.GetAttribute(ctx, path.Root("name"), &name)...)
	r.perform(ctx, &response.Diagnostics, Call{Op: Plan, Name: name.ValueString()}, func(World, *Call) error { return nil })
}

func (r objectResource) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	var m objectModel
	problems := &response.Diagnostics
	problems.Append(request.Plan.Get(ctx, &m)...)
	if m.Timeouts != nil && !m.Timeouts.Create.IsNull() {
		limit, err := time.ParseDuration(m.Timeouts.Create.ValueString())
		if err != nil {
			problems.AddAttributeError(path.Root("timeouts").AtName("create"), "Invalid duration", err.Error())
		}
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	r.perform(ctx, problems, m.call(Create), func(w World, call *Call) (err error) {
		if err := m.wait(ctx); err != nil {
			return err
		}
		if call.ID, err = w.newID(call.Name); err != nil {
			return err
		}
		err = m.store(ctx, w, call, request.Config, problems)
		m.reply(ctx, &response.State, response.Identity, problems)
		problems.Append(response.Private.SetKey(ctx, privateKey, []byte(privateValue))...)
		return err
	})
}

func (r objectResource) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	var m objectModel
	problems := &response.Diagnostics
	problems.Append(request.State.Get(ctx, &m)...)
	r.perform(ctx, problems, m.call(Read), func(w World, call *Call) error {
		object, err := w.find(call.Host, call.ID)
		if object != nil {
			m.show(ctx, *object, problems)
		}
		m.reply(ctx, &response.State, response.Identity, problems)
		if object == nil {
			response.State.RemoveResource(ctx)
		}
		return err
	})
}

func (r objectResource) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	var m objectModel
	problems := &response.Diagnostics
	problems.Append(request.Plan.Get(ctx, &m)...)
	demandPrivate(ctx, request.Private, problems)
	r.perform(ctx, problems, m.call(Update), func(w World, call *Call) error {
		object, err := w.find(call.Host, call.ID)
		if object == nil {
			err = errors.Join(err, fmt.Errorf("the host has no object %s", call.ID))
		}
		if err = errors.Join(err, m.wait(ctx)); err != nil {
			return err
		}
		err = m.store(ctx, w, call, request.Config, problems)
		m.reply(ctx, &response.State, response.Identity, problems)
		return err
	})
}

// Delete succeeds, as real ones do, when the host has no such object.
func (r objectResource) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	var m objectModel
	response.Diagnostics.Append(request.State.Get(ctx, &m)...)
	// OpenTofu, which alone uses the shared server, loses it when it replaces a tainted object.
	if ctx.Value(connectionKey{}) == nil {
		demandPrivate(ctx, request.Private, &response.Diagnostics)
	}
	r.perform(ctx, &response.Diagnostics, m.call(Delete), func(w World, call *Call) error {
		object, err := w.find(call.Host, call.ID)
		if err = errors.Join(err, m.wait(ctx)); err != nil || object == nil {
			return err
		}
		return w.Remove(call.ID)
	})
}

func (r objectResource) ImportState(ctx context.Context, request resource.ImportStateRequest, response *resource.ImportStateResponse) {
	r.perform(ctx, &response.Diagnostics, Call{Op: Import, ID: request.ID}, func(World, *Call) error {
		resource.ImportStatePassthroughWithIdentity(ctx, path.Root("id"), path.Root("id"), request, response)
		response.Diagnostics.Append(response.Private.SetKey(ctx, privateKey, []byte(privateValue))...)
		return nil
	})
}
