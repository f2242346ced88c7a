package runtime_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/runtime/backend/local"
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

type networkOutputs struct {
	infra.Object
	VpcID   infra.String
	Ports   infra.List[infra.Number]
	Gateway infra.String `corbel:",optional"`
}

func TestAStackReadsAnotherInItsOwnWorkspace(t *testing.T) {
	dir, network := t.TempDir(), local.New(local.Config{Path: "network.tfstate", WorkspaceDir: "network"})
	apply := func(workspace string, program func(*infra.Scope)) (*runtime.Result, error) {
		stack, err := runtime.New(program, runtime.Options{Dir: dir, Workspace: workspace})
		require.NoError(t, err)
		return stack.Apply(t.Context())
	}
	for _, workspace := range []string{"", "staging"} {
		_, err := apply(workspace, func(s *infra.Scope) {
			infra.StoreState(s, network)
			infra.ExportAll(s, networkOutputs{VpcID: infra.Str("vpc-" + s.Workspace()), Ports: infra.Nums(443)})
		})
		require.NoError(t, err)
	}
	app := func(s *infra.Scope) { infra.Export(s, "read", infra.ReadStack[networkOutputs](s, "network", network)) }
	for _, workspace := range []string{"default", "staging"} {
		result, err := apply(workspace, app)
		require.NoError(t, err)
		var read map[string]any
		require.NoError(t, result.Outputs.Get("read", &read))
		assert.Equal(t, map[string]any{"vpc_id": "vpc-" + workspace, "ports": []any{443.0}, "gateway": nil}, read)
	}

	_, err := apply("production", app)
	require.ErrorContains(t, err, `data.terraform_remote_state.network: the other stack has no state in the workspace "production"`)
	assert.ErrorContains(t, err, filepath.Join("network", "production", "terraform.tfstate"))

	type newer struct {
		networkOutputs
		Zone infra.String
	}
	_, err = apply("staging", func(s *infra.Scope) { infra.Export(s, "zone", infra.ReadStack[newer](s, "network", network).Zone) })
	require.ErrorContains(t, err, `the stack "network" has no output "zone"`)
	assert.Regexp(t, `^environment_test.go:\d+: `, err.Error())
	assert.ErrorContains(t, err, `the workspace "staging" of the local backend, path "network.tfstate"`)
	assert.ErrorContains(t, err, "Its outputs are: ports, vpc_id.")

	_, err = runtime.New(func(s *infra.Scope) { infra.ExportAll(s, networkOutputs{Ports: infra.Nums(1)}) }, runtime.Options{})
	assert.ErrorContains(t, err, "the field VpcID of runtime_test.networkOutputs is unset")
}

func TestAPlanWithAnArchiveAppliesInAnotherDirectory(t *testing.T) {
	open := func(code string) *runtime.Stack {
		stack, err := runtime.New(func(s *infra.Scope) {
			path := infra.ArchiveFS(s, fstest.MapFS{"main.py": {Data: []byte(code)}})
			infra.Add(s, "function", terraform.Data{Input: infra.AnyOf(infra.FileBase64SHA256(path))})
		}, runtime.Options{Dir: t.TempDir()})
		require.NoError(t, err)
		return stack
	}
	made, err := open("one").Plan(t.Context())
	require.NoError(t, err)
	_, err = open("two").ApplyPlan(t.Context(), made)
	require.ErrorContains(t, err, "the saved plan is stale")
	result, err := open("one").ApplyPlan(t.Context(), made)
	require.NoError(t, err)
	assert.Equal(t, 1, result.Added)
}
