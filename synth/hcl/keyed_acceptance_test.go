//go:build acceptance

package hcl_test

import (
	"encoding/json"
	"slices"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/twin"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime"
)

// touchedByTofu lists the addresses that OpenTofu would act on or import.
func touchedByTofu(t *testing.T, tw *twin.Twin, flags ...string) (addresses []string) {
	t.Helper()
	tw.Tofu.Run(t, append([]string{"plan", "-out=tfplan"}, flags...)...)
	var plan tfjson.Plan
	require.NoError(t, json.Unmarshal([]byte(tw.Tofu.Try(t, "show", "-json", "tfplan").Stdout), &plan))
	for _, change := range plan.ResourceChanges {
		if !change.Change.Actions.NoOp() || change.Change.Importing != nil {
			addresses = append(addresses, change.Address)
		}
	}
	return slices.Sorted(slices.Values(addresses))
}

func touchedBy(plan *runtime.Plan) (addresses []string) {
	for _, change := range plan.Changes() {
		addresses = append(addresses, change.Address)
	}
	return slices.Sorted(slices.Values(addresses))
}

func TestAcceptanceKeyedTriggersAndImports(t *testing.T) {
	t.Parallel()
	program := func(s *infra.Scope) {
		revision := infra.Variable(s, "revision", infra.Var[infra.String]{Default: infra.Str("1")})
		revisions := infra.Count(s, "revision", 2, func(i infra.Number) terraform.Data {
			return terraform.Data{Input: infra.AnyOf(infra.If(i.Is(1), revision, infra.Str("1")))}
		})
		infra.Count(s, "host", 2, func(infra.Number) terraform.Data { return terraform.Data{} },
			infra.ReplaceEachTriggeredBy(func(i infra.Number) infra.Fields { return infra.Fields{infra.Index(revisions, i)} }))

		found := infra.ForEach(s.Module("m"), "found", infra.KeySet(infra.Strs("a", "b")), func(_, _ infra.String) terraform.Data { return terraform.Data{} })
		infra.ImportEach(s, found, infra.StrMap(map[string]string{"a": "found-a"}))
		infra.Import(s, infra.Add(s, "absent", terraform.Data{}), infra.Variable(s, "absent", infra.Var[infra.String]{Optional: true}))
		infra.Import(s, infra.Add(s, "present", terraform.Data{}), infra.Format("found-%s", revision))
		infra.Import(s, infra.Add(s, "given", terraform.Data{}), revision)
	}
	stack := twin.Stack{Program: program, Dir: t.TempDir()}
	tw := twin.New(t, stack)
	tw.Validate()
	assert.Contains(t, tw.CorbelPlan().String(), "3 to import, 6 to add")
	assert.Contains(t, tw.Tofu.Try(t, "plan").Stdout, "3 to import, 6 to add")
	tw.CorbelApply()
	tw.HandOver()

	stack.Vars = map[string]any{"revision": "2"}
	tw = twin.New(t, stack)
	want := []string{"terraform_data.host[1]", "terraform_data.revision[1]"}
	assert.Equal(t, want, touchedBy(tw.CorbelPlan()))
	assert.Equal(t, want, touchedByTofu(t, tw))
}

func TestAcceptanceExclude(t *testing.T) {
	t.Parallel()
	program := func(s *infra.Scope) {
		base := infra.Add(s, "base", terraform.Data{})
		middle := infra.Count(s.Module("m"), "middle", 2, func(infra.Number) terraform.Data { return terraform.Data{Input: infra.AnyOf(base.ID)} })
		infra.Add(s, "top", terraform.Data{Input: infra.AnyOf(middle.At(0).ID)})
		infra.Add(s, "apart", terraform.Data{})
	}
	dir := t.TempDir()
	tw := twin.New(t, twin.Stack{Program: program, Dir: dir})
	stack, err := runtime.New(program, runtime.Options{Dir: dir})
	require.NoError(t, err)
	addresses := []string{"terraform_data.base", "module.m", "module.m.terraform_data.middle[1]", "terraform_data.top"}
	for _, address := range addresses {
		plan, err := stack.Plan(t.Context(), runtime.Exclude(address))
		require.NoError(t, err)
		assert.Equal(t, touchedByTofu(t, tw, "-exclude="+address), touchedBy(plan), address)
	}
	tw.CorbelApply()
	for _, address := range addresses {
		plan, err := stack.PlanDestroy(t.Context(), runtime.Exclude(address))
		require.NoError(t, err)
		assert.Equal(t, touchedByTofu(t, tw, "-destroy", "-exclude="+address), touchedBy(plan), "destroy without %s", address)
	}
}

func TestAcceptanceChecks(t *testing.T) {
	t.Parallel()
	tw := twin.New(t, twin.Stack{Program: func(s *infra.Scope) {
		size := infra.Variable(s, "size", infra.Var[infra.Number]{Default: infra.Num(1)})
		m := s.Module("m")
		infra.Assert(m, infra.Greater(size, 0), "Too few.")
		infra.Check(m, "spare", infra.Greater(size, 1), "No spare.")
	}})
	tw.Validate()
	tw.CorbelApply()
	tw.HandOver()
	assert.Contains(t, tw.Tofu.Try(t, "plan").Stdout, "No spare.")
	assert.Contains(t, tw.Tofu.Try(t, "plan", "-var=size=0").Stderr, "Too few.")

	document, err := tw.CorbelPlan().JSON()
	require.NoError(t, err)
	var ours, theirs tfjson.Plan
	require.NoError(t, json.Unmarshal(document, &ours))
	tw.Tofu.Run(t, "plan", "-out=tfplan")
	require.NoError(t, json.Unmarshal([]byte(tw.Tofu.Try(t, "show", "-json", "tfplan").Stdout), &theirs))
	require.Len(t, ours.Checks, 1)
	assert.Equal(t, theirs.Checks[0].Address, ours.Checks[0].Address)
	assert.Equal(t, theirs.Checks[0].Status, ours.Checks[0].Status)
}

func TestAcceptanceChecksAndKeyedTriggersInRepeatedModules(t *testing.T) {
	t.Parallel()
	program := func(s *infra.Scope) {
		releases := infra.Variable(s, "releases", infra.Var[infra.Map[infra.String]]{Default: infra.StrMap(map[string]string{"east": "1", "west": "1"})})
		infra.ForEachModule(s, "site", releases, func(s *infra.Scope, site, release infra.String) struct{} {
			infra.Assert(s, infra.Not(release.Is("0")), infra.Format("%s has no release.", site))
			revisions := infra.Count(s, "revision", 2, func(i infra.Number) terraform.Data {
				return terraform.Data{Input: infra.AnyOf(infra.If(i.Is(1), release, infra.Str("fixed")))}
			})
			infra.Count(s, "host", 2, func(infra.Number) terraform.Data { return terraform.Data{} },
				infra.ReplaceEachTriggeredBy(func(i infra.Number) infra.Fields { return infra.Fields{infra.Index(revisions, i)} }))
			infra.Check(s, "current", infra.As[infra.String](revisions.At(1).Output).Is("1"), infra.Format("%s is ahead.", site))
			return struct{}{}
		})
	}
	stack := twin.Stack{Program: program, Dir: t.TempDir()}
	twin.Apply(t, stack)
	stack.Vars = map[string]any{"releases": map[string]string{"east": "1", "west": "2"}}
	tw := twin.New(t, stack)
	want := []string{`module.site["west"].terraform_data.host[1]`, `module.site["west"].terraform_data.revision[1]`}
	assert.Equal(t, want, touchedBy(tw.CorbelPlan()))
	assert.Equal(t, want, touchedByTofu(t, tw))
	assert.Contains(t, tw.Tofu.Try(t, "plan", `-var=releases={east="0"}`).Stderr, "east has no release.")

	var warnings []string
	ours, err := runtime.New(program, runtime.Options{Dir: stack.Dir, Vars: stack.Vars, Warn: func(text string) { warnings = append(warnings, text) }})
	require.NoError(t, err)
	_, err = ours.Apply(t.Context())
	require.NoError(t, err)
	require.Len(t, warnings, 2)
	assert.Contains(t, warnings[1], `module.site["west"].check.current: a condition does not hold: west is ahead.`)
	tw.HandOver()
}
