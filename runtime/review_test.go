package runtime_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime"
)

func chain(version string) func(*infra.Scope) {
	return func(s *infra.Scope) {
		a := infra.Add(s, "a", terraform.Data{TriggersReplace: infra.AnyOf(version)})
		infra.Add(s, "b", terraform.Data{Input: infra.AnyOf(a.ID)})
	}
}

func TestAChangeSaysWhatChangesAndWhy(t *testing.T) {
	t.Parallel()
	options := runtime.Options{Dir: t.TempDir()}
	must(newStack(t, chain("1"), options).Apply(t.Context()))
	changes := must(newStack(t, chain("2"), options).Plan(t.Context())).Changes()
	require.Len(t, changes, 2)
	edit := runtime.Cause{Address: "terraform_data.a", Attribute: "triggers_replace"}
	assert.Contains(t, changes[0].Attributes, runtime.AttributeChange{Name: "triggers_replace", ForcesReplacement: true, Cause: edit})
	assert.Equal(t, []runtime.AttributeChange{{Name: "input", From: "terraform_data.a", Cause: edit}, {Name: "output"}}, changes[1].Attributes)
	assert.Equal(t, []runtime.Cause{edit}, changes[1].Causes)
	assert.Equal(t, "because `input` comes from `terraform_data.a`, which is replaced because `triggers_replace` changed ("+changes[0].Position+")", changes[1].Why)
}

func TestPlanningWithoutTheLock(t *testing.T) {
	t.Parallel()
	var warnings []string
	ctx, options := t.Context(), runtime.Options{Dir: t.TempDir(), Warn: func(message string) { warnings = append(warnings, message) }}
	stack := newStack(t, chain("1"), options)
	first := must(stack.Plan(ctx, runtime.SkipLock()))
	assert.Empty(t, must(os.ReadDir(options.Dir)))
	_, err := stack.Apply(ctx, runtime.SkipLock())
	require.ErrorContains(t, err, "always locks")
	must(stack.ApplyPlan(ctx, first))
	assert.Empty(t, warnings)

	next := newStack(t, chain("2"), options)
	var beside *runtime.Plan
	must(next.Apply(ctx, runtime.Review(func(*runtime.Plan) (err error) {
		beside, err = next.Plan(ctx, runtime.SkipLock())
		return err
	})))
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "another run is under way")
	assert.Contains(t, beside.Markdown(), "another run is under way")
	_, err = next.ApplyPlan(ctx, beside)
	require.ErrorContains(t, err, "the state has changed")

	older := must(os.ReadFile(filepath.Join(options.Dir, "terraform.tfstate.backup")))
	require.NoError(t, os.WriteFile(filepath.Join(options.Dir, "errored.tfstate"), older, 0o600))
	_, err = next.Plan(ctx, runtime.SkipLock())
	require.ErrorContains(t, err, "errored.tfstate holds results that an earlier run could not save")
}
