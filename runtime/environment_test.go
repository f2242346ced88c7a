package runtime_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime"
)

func TestASavedPlanBringsItsSettings(t *testing.T) {
	program := func(s *infra.Scope) {
		for i := range infra.SettingOr(s, "replicas", 1, "") {
			infra.Add(s, fmt.Sprint(s.Workspace(), i), terraform.Data{})
		}
	}
	dir := t.TempDir()
	open := func(vars map[string]any) *runtime.Stack {
		stack, err := runtime.New(program, runtime.Options{Dir: dir, Workspace: "staging", Vars: vars})
		require.NoError(t, err)
		return stack
	}
	made, err := open(map[string]any{"replicas": 2}).Plan(t.Context())
	require.NoError(t, err)
	require.NoError(t, made.Save(filepath.Join(dir, "plan")))
	saved, err := open(nil).LoadPlan(filepath.Join(dir, "plan"))
	require.NoError(t, err)

	_, err = open(map[string]any{"replicas": 3}).ApplyPlan(t.Context(), saved)
	require.ErrorContains(t, err, `another value of the setting "replicas"`)
	_, err = open(nil).ApplyPlan(t.Context(), saved)
	require.NoError(t, err)
	applied, err := open(nil).Resources(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"terraform_data.staging0", "terraform_data.staging1"}, applied)
}
