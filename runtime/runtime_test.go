package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime"
)

func newStack(t *testing.T, program func(*infra.Scope), options runtime.Options) *runtime.Stack {
	t.Helper()
	stack, err := runtime.New(program, options)
	require.NoError(t, err)
	return stack
}

func inMemory(s *infra.Scope) { infra.Add(s, "a", terraform.Data{}) }

func TestDriftRefreshMoveAndImport(t *testing.T) {
	t.Parallel()
	ctx, options := t.Context(), runtime.Options{Dir: t.TempDir()}
	stack := newStack(t, greeting, options)
	require.NoError(t, stack.Validate(ctx))
	_, err := stack.Apply(ctx)
	require.NoError(t, err)

	path := filepath.Join(options.Dir, "out", "hello.txt")
	require.NoError(t, os.Remove(path))
	plan, err := stack.Plan(ctx)
	require.NoError(t, err)
	assert.Equal(t, []runtime.Change{{Address: "files_file.greeting", Action: runtime.Delete}}, plan.Drift())
	assert.Equal(t, []runtime.Change{{
		Address: "files_file.greeting", Action: runtime.Create, Position: plan.Changes()[0].Position,
		Why: "because it was deleted outside of Corbel", Causes: []runtime.Cause{{Address: "files_file.greeting", Drift: true}},
	}}, plan.Changes())
	assert.Regexp(t, `^\w+_test.go:\d+$`, plan.Changes()[0].Position)

	_, err = stack.Refresh(ctx)
	require.NoError(t, err)
	assert.NoFileExists(t, path)
	assert.Empty(t, must(stack.Resources(ctx)))

	require.NoError(t, os.WriteFile(path, []byte("hello"), 0o644))
	require.NoError(t, stack.Import(ctx, "files_file.greeting", "hello.txt"))
	assert.Equal(t, []string{"files_file.greeting"}, must(stack.Resources(ctx)))

	plan, err = newStack(t, func(s *infra.Scope) {
		infra.Configure(s, files.Provider{Root: infra.Str("out")})
		infra.Moved(s, "files_file.greeting", "files_file.old")
	}, options).PlanDestroy(ctx)
	require.NoError(t, err)
	assert.Equal(t, []runtime.Change{{Address: "files_file.old", Action: runtime.Delete, MovedFrom: "files_file.greeting"}}, plan.Changes())
}

func TestVariablesAndSecretOutputs(t *testing.T) {
	t.Parallel()
	program := func(s *infra.Scope) {
		infra.Export(s, "ports", infra.Variable(s, "ports", infra.Var[infra.List[infra.Number]]{}))
		infra.Export(s, "secret", infra.Format("is-%s", infra.Sensitive(infra.Str("hush"))))
	}
	_, err := runtime.New(program, runtime.Options{Vars: map[string]any{"port": 1}})
	require.ErrorContains(t, err, `no variable "port"`)

	stack := newStack(t, program, runtime.Options{Dir: t.TempDir(), Vars: map[string]any{"ports": []int64{80, 1<<53 + 1}}})
	result, err := stack.Apply(t.Context())
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v", result, result, result), "hush")

	outputs, err := stack.Outputs(t.Context())
	require.NoError(t, err)
	var ports []int64
	var secret string
	require.NoError(t, errors.Join(outputs.Get("ports", &ports), outputs.Get("secret", &secret)))
	assert.Equal(t, []int64{80, 1<<53 + 1}, ports)
	assert.Equal(t, "is-hush", secret)
	assert.Equal(t, []bool{false, true, false}, []bool{outputs.Sensitive("ports"), outputs.Sensitive("secret"), outputs.Sensitive("missing")})
	assert.EqualError(t, outputs.Get("secret", &ports), `the sensitive output "secret" does not fit *[]int64`)
	assert.ErrorContains(t, outputs.Get("missing", &secret), `there are ["ports" "secret"]`)
}

func TestOptionsThatCannotWorkChangeNothing(t *testing.T) {
	t.Parallel()
	stack := newStack(t, inMemory, runtime.Options{Dir: t.TempDir()})
	for message, c := range map[string]struct {
		run    func(context.Context, ...runtime.Option) (*runtime.Result, error)
		option runtime.Option
	}{
		"would mean everything":    {stack.Destroy, runtime.Target()},
		"would approve everything": {stack.Apply, runtime.Review(nil)},
		"not an address":           {stack.Apply, runtime.Target("not an address")},
		"or runtime.Replace":       {stack.Destroy, runtime.Replace("terraform_data.a")},
		"or runtime.SkipRefresh":   {stack.Refresh, runtime.SkipRefresh()},
	} {
		result, err := c.run(t.Context(), c.option)
		assert.ErrorContains(t, err, message)
		assert.Zero(t, result.Rounds)
	}
	for _, missing := range []*runtime.Plan{nil, {}} {
		_, err := stack.ApplyPlan(t.Context(), missing)
		assert.ErrorContains(t, err, "there is no plan")
		assert.ErrorContains(t, missing.Save(filepath.Join(t.TempDir(), "tfplan")), "there is no plan")
	}
}

func TestARunUnderReviewHoldsTheLockAndItsPlan(t *testing.T) {
	t.Parallel()
	dir, declined := t.TempDir(), errors.New("declined")
	stack := newStack(t, inMemory, runtime.Options{Dir: dir})
	_, err := stack.Apply(t.Context(), runtime.Review(func(plan *runtime.Plan) error {
		_, err := stack.Apply(t.Context())
		assert.ErrorContains(t, err, "locked")
		_, err = stack.ApplyPlan(t.Context(), plan)
		assert.ErrorContains(t, err, "belongs to that run")
		assert.ErrorContains(t, plan.Save(filepath.Join(dir, "tfplan")), "belongs to that run")
		return declined
	}))
	require.ErrorIs(t, err, declined)

	ctx, cancel := context.WithCancel(t.Context())
	_, err = stack.Apply(ctx, runtime.Review(func(*runtime.Plan) error { cancel(); return nil }))
	require.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, must(stack.Resources(t.Context())))
}
