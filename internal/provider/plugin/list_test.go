package plugin

import (
	"context"
	"testing"

	frameworkdiag "github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
)

func (fake) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{func() list.ListResource { return thing{} }}
}

func (thing) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema.Attributes = map[string]listschema.Attribute{"then": listschema.StringAttribute{Optional: true}}
}

// List gives a, b and c, unless its argument says what comes after a.
func (thing) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var then types.String
	req.Config.GetAttribute(ctx, path.Root("then"), &then)
	stream.Results = func(push func(list.ListResult) bool) {
		for _, name := range []string{"a", "b", "c"} {
			result := req.NewListResult(ctx)
			result.DisplayName = "Thing " + name
			result.Identity.SetAttribute(ctx, path.Root("id"), name)
			if req.IncludeResource {
				result.Resource.Set(ctx, thingModel{Name: types.StringValue(name)})
			}
			if !push(result) {
				return
			}
			switch then.ValueString() {
			case "panic":
				panic("the shelf fell")
			case "error":
				push(list.ListResult{Diagnostics: frameworkdiag.Diagnostics{frameworkdiag.NewErrorDiagnostic("Denied", "")}})
			}
		}
	}
}

func TestListsStreamUntilTheirLimitOrAnError(t *testing.T) {
	for _, name := range []string{"five", "six"} {
		c := start(t, name, Options{})
		require.Equal(t, []string{"fake_thing"}, c.Schema().Lists.Names())
		collect := func(request provider.ListRequest) (all []provider.Listed, problems diag.List) {
			request.TypeName = "fake_thing"
			problems = c.List(t.Context(), request, func(listed provider.Listed) bool {
				all = append(all, listed)
				return true
			})
			return all, problems
		}
		then := func(what string) cty.Value { return cty.ObjectVal(map[string]cty.Value{"then": cty.StringVal(what)}) }

		all, problems := collect(provider.ListRequest{WithState: true, Limit: 10})
		require.Empty(t, problems)
		require.Len(t, all, 3)
		assert.Equal(t, "Thing c", all[2].Name)
		assertValue(t, cty.StringVal("c"), all[2].Identity.GetAttr("id"))
		assertValue(t, thingNamed("c"), all[2].State)

		all, problems = collect(provider.ListRequest{Limit: 2})
		require.Empty(t, problems)
		require.Len(t, all, 2)
		assert.True(t, all[0].State.IsNull())

		all, problems = collect(provider.ListRequest{Config: then("error"), Limit: 10})
		assert.Len(t, all, 1)
		assert.ErrorContains(t, problems.Err(), "Denied")

		_, problems = collect(provider.ListRequest{Config: then("panic"), Limit: 10})
		assert.ErrorContains(t, problems.Err(), "crashed while listing fake_thing")
	}
}
