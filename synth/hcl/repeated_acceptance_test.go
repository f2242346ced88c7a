//go:build acceptance

package hcl_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/internal/testing/twin"
)

func storedDependencies(t *testing.T, dir string) map[string][]string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "terraform.tfstate"))
	require.NoError(t, err)
	var state struct {
		Resources []struct {
			Module, Type, Name string
			Instances          []struct{ Dependencies []string }
		}
	}
	require.NoError(t, json.Unmarshal(text, &state))
	found := map[string][]string{}
	for _, r := range state.Resources {
		for i, instance := range r.Instances {
			found[fmt.Sprint(r.Module, " ", r.Type, ".", r.Name, " ", i)] = instance.Dependencies
		}
	}
	return found
}

func TestAcceptanceRepeatedModulesStoreOpenTofusDependencies(t *testing.T) {
	t.Parallel()
	tw := twin.New(t, twin.Stack{Program: repeated, Vars: map[string]any{"spares": 1}})
	tw.CorbelApply()
	ours := storedDependencies(t, tw.Tofu.Dir)
	assert.NotContains(t, ours[" terraform_data.one_output 0"], "module.site.module.audit.terraform_data.log")
	assert.Contains(t, ours[" terraform_data.whole 0"], "module.site.module.audit.terraform_data.log")
	tw.CorbelDestroy()
	tw.TofuApply()
	assert.Equal(t, storedDependencies(t, tw.Tofu.Dir), ours)
}

func TestAcceptanceReshapingModulesKeepsEveryObject(t *testing.T) {
	for engine, reshape := range map[string]func(*twin.Twin){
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
			twin.Apply(t, twin.Stack{Program: beforeReshaping, Dir: dir})
			require.NoError(t, world.Put(recorder.Object{ID: "e-1", Host: recorder.DefaultHost, Name: "e"}))

			tw := twin.New(t, twin.Stack{Program: reshaping, Dir: dir})
			reshape(tw)

			objects, err := world.Objects()
			require.NoError(t, err)
			assert.Equal(t, []string{"a-1", "b-1", "c-1", "d-1", "e-1", "keptc-1", "keptd-1"}, slices.Sorted(maps.Keys(objects)))
			assert.Equal(t, `module.pool["b"].rec_object.this
module.pool["c"].rec_object.this
module.pool["renamed"].rec_object.this
module.site["a"].rec_object.new
module.site["e"].rec_object.new
`, tw.Tofu.Run(t, "state", "list"))
		})
	}
}

func TestAcceptanceModulesWithUnknownKeys(t *testing.T) {
	t.Parallel()
	tw := twin.New(t, twin.Stack{Program: func(s *infra.Scope) {
		first := infra.Add(s, "first", rec.Object{Name: infra.Str("first")})
		outer := infra.ForEachModule(s, "outer", infra.KeySet(infra.ListOf(first.ID)), func(s *infra.Scope, key, _ infra.String) infra.Map[infra.String] {
			second := infra.Add(s, "second", rec.Object{Name: infra.Format("after-%s", key)})
			return infra.ForEachModule(s, "inner", infra.KeySet(infra.ListOf(second.ID)), func(s *infra.Scope, key, _ infra.String) infra.String {
				return infra.Add(s, "third", rec.Object{Name: infra.Format("after-%s", key)}).ID
			})
		})
		infra.Export(s, "ids", outer)
	}})
	require.Len(t, tw.Export.Notes, 2)
	assert.Contains(t, tw.Export.Notes[0].Error(), "module.outer: for_each: its instances may be unknown until rec_object.first exists")
	tw.CorbelApply()
	tw.HandOver()
	assert.JSONEq(t, `{"first-1": {"after-first-1-1": "after-after-first-1-1-1"}}`, tw.Tofu.Run(t, "output", "-json", "ids"))
}

func TestAcceptanceChains(t *testing.T) {
	t.Parallel()
	tw := twin.New(t, twin.Stack{Program: func(s *infra.Scope) {
		start := infra.Variable(s, "start", infra.Var[infra.String]{Default: infra.Str("v0")})
		for _, name := range slices.Sorted(maps.Keys(chains)) {
			chains[name](s, name, start, 12)
		}
	}})
	tw.Validate()
	tw.CorbelApply()
	tw.TofuPlanIsEmpty()
	assert.Equal(t, "v12", tw.Tofu.Run(t, "output", "-raw", "variable"))
}
