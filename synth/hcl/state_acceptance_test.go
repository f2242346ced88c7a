//go:build acceptance

package hcl_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/internal/testing/twin"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime/backend/local"
)

func TestAcceptanceRefactoringKeepsEveryObject(t *testing.T) {
	for engine, refactor := range map[string]func(*twin.Twin){
		"corbel": func(tw *twin.Twin) {
			tw.CorbelApply()
			tw.TofuPlanIsEmpty()
		},
		"tofu": func(tw *twin.Twin) {
			tw.Validate()
			tw.TofuApply()
			tw.CorbelPlanIsEmpty()
		},
	} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			world := recorder.In(dir)
			twin.Apply(t, twin.Stack{Program: beforeRefactoring, Dir: dir})
			require.NoError(t, world.Put(recorder.Object{ID: "e-1", Host: recorder.DefaultHost, Name: "e"}))

			tw := twin.New(t, twin.Stack{Program: refactoring, Dir: dir})
			refactor(tw)

			objects, err := world.Objects()
			require.NoError(t, err)
			assert.Equal(t, []string{"a-1", "b-1", "c-1", "d-1", "e-1"}, slices.Sorted(maps.Keys(objects)))
			assert.Equal(t, `rec_object.several["b"]
module.after.rec_object.adopted
module.after.rec_object.this
module.inner.rec_object.new
`, tw.Tofu.Run(t, "state", "list"))
			assert.Contains(t, tw.Tofu.Try(t, "plan", "-destroy").Stderr, "prevent_destroy")
		})
	}
}

// terraform.tfvars is the weakest of the files, so the secrets file must not set what it sets.
func TestAcceptanceSecretDefaultsYieldToGivenValues(t *testing.T) {
	t.Parallel()
	tw := twin.New(t, twin.Stack{Program: secretDefaults})
	tw.Validate()
	tw.CorbelApply()
	tw.TofuPlanIsEmpty()

	given := "marked = \"real\"\nplain = \"\"\npins = { bob = \"1\" }\nanything = { a = true }\n"
	require.NoError(t, os.WriteFile(filepath.Join(tw.Tofu.Dir, "terraform.tfvars"), []byte(given), 0o600))
	tw.TofuApply()
	assert.JSONEq(t, `["real", "", {"bob": "1"}, {"a": true}]`, tw.Tofu.Run(t, "output", "-raw", "all"))
	assert.Contains(t, tw.Tofu.Try(t, "plan", "-var=marked=no").Stderr, "It is too short.")
}

func TestAcceptanceBackendAndRemoteState(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shared := local.New(local.Config{Path: filepath.Join(dir, "network.tfstate"), WorkspaceDir: filepath.Join(dir, "spaces")})
	network := twin.New(t, twin.Stack{Vars: map[string]any{"size": 2}, Program: func(s *infra.Scope) {
		infra.StoreState(s, shared)
		infra.Export(s, "zones", infra.Range(0, infra.Variable(s, "size", infra.Var[infra.Number]{})))
		infra.Export(s, "key", infra.Sensitive(infra.Str("hush")))
	}})
	network.CorbelApply()
	network.HandOver()
	network.Tofu.Run(t, "workspace", "new", "large")
	network.TofuApply("-var=size=3")

	app := twin.New(t, twin.Stack{Program: func(s *infra.Scope) {
		small, large := infra.RemoteState(s, "small", shared), infra.RemoteState(s.Module("inner"), "large", shared, infra.InWorkspace("large"))
		infra.Add(s, "user", terraform.Data{Input: infra.Sensitive(infra.StackOutput[infra.Any](large, "key"))})
		infra.Export(s, "key", infra.Sensitive(infra.StackOutput[infra.String](small, "key")))
		infra.Export(s, "zones", infra.Nonsensitive(infra.Format("%d and %d",
			infra.Len(infra.StackOutput[infra.List[infra.Number]](small, "zones")), infra.Len(infra.StackOutput[infra.List[infra.Number]](large, "zones")))))
	}})
	assert.Empty(t, app.Export.Notes)
	app.Validate()
	app.CorbelApply()
	app.HandOver()
	assert.Equal(t, "2 and 3", app.Tofu.Run(t, "output", "-raw", "zones"))
}

func TestAcceptanceNullIsNotASecretDefault(t *testing.T) {
	t.Parallel()
	type login struct {
		infra.Object
		Admin infra.Bool `corbel:",required"`
		Names infra.List[infra.String]
	}
	program := func(s *infra.Scope) {
		infra.Export(s, "all", infra.JSONEncode([]any{
			infra.Variable(s, "v0", infra.Var[infra.String]{Sensitive: true, Default: infra.Str("hush")}),
			infra.Variable(s, "v1", infra.Var[infra.Number]{Sensitive: true, Default: infra.Num(7)}),
			infra.Variable(s, "v2", infra.Var[infra.Bool]{Sensitive: true, Default: infra.True}),
			infra.Variable(s, "v3", infra.Var[infra.List[infra.Bool]]{Sensitive: true, Default: infra.ListOf(infra.True)}),
			infra.Variable(s, "v4", infra.Var[infra.Map[login]]{Sensitive: true, Default: infra.MapOf(map[string]login{"a": {Admin: infra.True}})}),
			infra.Variable(s, "v5", infra.Var[login]{Sensitive: true, Default: login{Admin: infra.False, Names: infra.Strs("hush")}}),
			infra.Variable(s, "v6", infra.Var[infra.Map[infra.Any]]{Sensitive: true, Default: infra.MapOf(map[string]infra.Any{"n": infra.AnyOf(1), "s": infra.AnyOf("x")})}),
		}))
	}
	for want, vars := range map[string]map[string]any{
		`["hush",7,true,[true],{"a":{"admin":true,"names":null}},{"admin":false,"names":["hush"]},{"n":1,"s":"x"}]`: nil,
		`[null,null,null,null,null,null,null]`: {"v0": nil, "v1": nil, "v2": nil, "v3": nil, "v4": nil, "v5": nil, "v6": nil},
		`["",0,false,[],{},{"admin":true,"names":null},{"b":true,"s":"x"}]`: {
			"v0": "", "v1": 0, "v2": false, "v3": []bool{}, "v4": struct{}{}, "v5": map[string]bool{"admin": true}, "v6": map[string]any{"b": true, "s": "x"},
		},
	} {
		tw := twin.New(t, twin.Stack{Program: program, Vars: vars})
		tw.TofuApply()
		assert.Equal(t, want, tw.Tofu.Run(t, "output", "-raw", "all"))
		tw.CorbelPlanIsEmpty()
	}
}
