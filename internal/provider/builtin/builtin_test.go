package builtin

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
)

func data(name string, value cty.Value) cty.Value {
	members := dataBlock.Empty().AsValueMap()
	members[name] = value
	return cty.ObjectVal(members)
}

// change plans and applies, and holds both answers to the rules that bind every provider.
func change(t *testing.T, prior, written cty.Value) (provider.PlanResponse, cty.Value) {
	plan, problems := Provider{}.Plan(t.Context(), provider.PlanRequest{
		Prior: provider.Object{State: prior}, Config: written, Proposed: objchange.ProposedNew(dataBlock, prior, written),
	})
	require.Empty(t, problems)
	require.Empty(t, objchange.CheckPlan(dataBlock, prior, written, plan.Planned.State))
	applied, problems := Provider{}.Apply(t.Context(), provider.ApplyRequest{Prior: prior, Planned: plan.Planned, Config: written})
	require.Empty(t, problems)
	require.Empty(t, objchange.CheckCompatible(dataBlock, plan.Planned.State, applied.New.State))
	return plan, applied.New.State
}

func TestDataLifecycle(t *testing.T) {
	absent, list := cty.NullVal(dataBlock.Type()), cty.ListVal([]cty.Value{cty.True})
	plan, created := change(t, absent, data("input", list))
	assert.False(t, plan.Planned.State.GetAttr("output").IsKnown())
	assert.True(t, list.RawEquals(created.GetAttr("output")))

	plan, _ = change(t, created, data("input", list))
	assert.True(t, objchange.Equal(created, plan.Planned.State))

	plan, updated := change(t, created, data("input", cty.Zero))
	assert.Empty(t, plan.RequiresReplace)
	assert.Equal(t, created.GetAttr("id"), updated.GetAttr("id"))
	assert.True(t, cty.Zero.RawEquals(updated.GetAttr("output")))

	plan, _ = change(t, updated, data("triggers_replace", cty.Zero))
	assert.Equal(t, []cty.Path{cty.GetAttrPath("triggers_replace")}, plan.RequiresReplace)

	_, deleted := change(t, updated, absent)
	assert.True(t, deleted.IsNull())
}

func TestDataIsReadBackFromState(t *testing.T) {
	want := data("input", cty.SetVal([]cty.Value{cty.StringVal("a")}))
	stored, err := ctyjson.Marshal(want, dataBlock.Type())
	require.NoError(t, err)
	got, problems := Provider{}.UpgradeState(t.Context(), provider.UpgradeRequest{JSON: stored})
	require.Empty(t, problems)
	assert.True(t, want.RawEquals(got))

	_, problems = Provider{}.UpgradeState(t.Context(), provider.UpgradeRequest{JSON: []byte(`{"input": 1}`)})
	assert.ErrorContains(t, problems.Err(), "cannot be read")
}

func TestImportTakesAnyID(t *testing.T) {
	imported, problems := Provider{}.Import(t.Context(), provider.ImportRequest{TypeName: "terraform_data", ID: "a"})
	require.Empty(t, problems)
	assert.True(t, data("id", cty.StringVal("a")).RawEquals(imported[0].Object.State))
}

func TestOnlyANullResourceCanBeMoved(t *testing.T) {
	request := provider.MoveRequest{
		SourceProvider: "registry.opentofu.org/hashicorp/null",
		Source:         provider.UpgradeRequest{TypeName: "null_resource", JSON: []byte(`{"id": "7", "triggers": {"a": "b"}}`)},
	}
	moved, problems := Provider{}.Move(t.Context(), request)
	require.Empty(t, problems)
	plan, _ := change(t, moved.State, data("triggers_replace", cty.ObjectVal(map[string]cty.Value{"a": cty.StringVal("b")})))
	assert.True(t, objchange.Equal(moved.State, plan.Planned.State), "the same triggers change nothing")

	request.Source.TypeName = "random_id"
	_, problems = Provider{}.Move(t.Context(), request)
	assert.ErrorContains(t, problems.Err(), "a random_id cannot become")
}
