//go:build acceptance

package hcl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/twin"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/providers/time"
)

// Nothing but their functions brings these providers in, and the export must require each in the module that calls it.
func TestAcceptanceProviderFunctions(t *testing.T) {
	t.Parallel()
	tw := twin.New(t, twin.Stack{Program: func(s *infra.Scope) {
		late := infra.Add(s, "late", terraform.Data{Input: infra.AnyOf("2024-02-29T12:00:00Z")})
		inner := infra.Add(s.Module("inner"), "a", terraform.Data{Input: infra.AnyOf([]any{
			time.Rfc3339Parse(infra.As[infra.String](late.Output)).YearDay,
			time.UnixTimestampParse(86400).Rfc3339,
			terraform.EncodeExpr(infra.AnyOf([]int{1})),
			infra.Try(time.DurationParse("soon").Hours, infra.Num(-1)),
		})})
		infra.Export(s, "results", []any{inner.Output, infra.ProviderFunction[local.Provider, infra.Bool]("direxists", ".")})
		infra.Export(s, "secret", time.DurationParse(infra.Sensitive(infra.Str("90m"))).Hours)
	}})
	outputs := tw.CorbelApply().Outputs
	var results any
	require.NoError(t, outputs.Get("results", &results))
	assert.Equal(t, []any{[]any{60.0, "1970-01-02T00:00:00Z", "[1]", -1.0}, true}, results)
	assert.True(t, outputs.Sensitive("secret"))
	tw.TofuPlanIsEmpty()
}
