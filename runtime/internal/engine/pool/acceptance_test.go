//go:build acceptance

package pool_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/runtime/internal/engine/pool"
)

func TestAcceptanceListsSeeWhatReadsSeeAndSaveRequests(t *testing.T) {
	meter := lab.StartMeter(t, lab.StartMoto(t).URL)
	for _, entry := range append(lab.Environ(t), lab.Moto{URL: meter.URL}.Environ()...) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	configuration, err := filepath.Abs("testdata")
	require.NoError(t, err)
	open := func(dir string, drifted bool) *runtime.Stack {
		stack, err := runtime.New(func(s *infra.Scope) { tf.Include(s, configuration) },
			runtime.Options{Dir: dir, Parallelism: 50, Vars: map[string]any{"drifted": drifted}})
		require.NoError(t, err)
		return stack
	}
	dir, elsewhere := t.TempDir(), t.TempDir()
	stack := open(dir, false)
	_, err = stack.Apply(t.Context())
	require.NoError(t, err)

	// compare returns the full plan, and how many requests the lists save.
	compare := func() (full *runtime.Plan, saved int) {
		meter.Take()
		full, err := stack.Plan(t.Context())
		require.NoError(t, err)
		saved = meter.Take()
		bulk, err := stack.Plan(t.Context(), runtime.RefreshBulk())
		require.NoError(t, err)
		assert.Equal(t, timeless(t, full), timeless(t, bulk))
		return full, saved - meter.Take()
	}
	_, saved := compare()
	assert.Equal(t, len(pool.AWSLists)*(7-1)+(4-1), saved, "one request for each type's objects in each region")

	// A run on a copy of the state changes the objects behind the stack's back.
	require.NoError(t, os.CopyFS(elsewhere, os.DirFS(dir)))
	_, err = open(elsewhere, true).Apply(t.Context(), runtime.Replace("aws_kms_alias.each[0]")) // moto cannot update an alias.
	require.NoError(t, err)
	full, _ := compare()
	var drifted []string
	for _, change := range full.Drift() {
		drifted = append(drifted, change.Address)
	}
	edited := map[string][]int{
		"aws_subnet": {0, 1, 2, 6}, "aws_internet_gateway": {0, 1, 2, 6}, "aws_kms_alias": {0, 6},
		"aws_vpc_security_group_ingress_rule": {0, 1, 2, 3, 4, 6}, "aws_vpc_security_group_egress_rule": {0, 1, 2, 3, 4, 6},
	}
	require.Equal(t, pool.AWSLists, slices.Sorted(maps.Keys(edited)))
	for typeName, indexes := range edited {
		for _, index := range indexes {
			assert.Contains(t, drifted, fmt.Sprintf("%s.each[%d]", typeName, index))
		}
	}
}

// timeless is a plan's JSON, which holds the refreshed state too.
func timeless(t *testing.T, p *runtime.Plan) map[string]any {
	encoded, err := p.JSON()
	require.NoError(t, err)
	var members map[string]any
	require.NoError(t, json.Unmarshal(encoded, &members))
	delete(members, "timestamp")
	return members
}
