//go:build acceptance

package hcl_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/twin"
)

func TestAcceptanceValuesMeanTheSameToOpenTofu(t *testing.T) {
	t.Parallel()
	var all []meaning
	tw := twin.New(t, twin.Stack{Program: func(s *infra.Scope) {
		all = meanings(s)
		for i, m := range all {
			infra.Export(s, fmt.Sprint("case", i), infra.JSONEncode(m.value))
		}
	}})
	tw.Validate()
	tw.TofuApply()
	var outputs map[string]struct{ Value string }
	require.NoError(t, json.Unmarshal([]byte(tw.Tofu.Run(t, "output", "-json")), &outputs))
	for i, m := range all {
		assert.Equal(t, m.want, outputs[fmt.Sprint("case", i)].Value, "case %d", i)
	}
	tw.CorbelPlanIsEmpty()
}
