package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
)

// impure is the one way to such a function from Go.
func impure(call string) infra.String { return infra.Template("at ${"+call+"}", nil) }

func TestImpureFunctionsGetTheirResultsAtApply(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) {
		infra.Configure(s, Fake{Password: impure("timestamp()")})
		id := impure("uuid()")
		things := infra.Count(s, "a", 3, func(i infra.Number) Thing { return Thing{Name: infra.Format("a%d", i), Value: id} })
		infra.Export(s, "different", infra.Len(infra.Distinct(infra.Transform(things, func(t Thing) infra.String { return t.Value }))))
		planned := thing(s, "planned", Thing{Value: impure("plantimestamp()")})
		infra.Export(s, "planned", planned.Value)
		later := infra.ForEach(s, "later", infra.KeySet(infra.ListOf(planned.ID)), func(key, _ infra.String) Thing {
			return Thing{Name: key, Value: impure("plantimestamp()")}
		})
		infra.Export(s, "later", infra.Values(later).At(0).Value)
	}
	before := time.Now().Truncate(time.Second)
	result := s.apply(p)
	assert.Equal(t, 2, result.Rounds)
	outputs := s.state().Outputs
	assert.Equal(t, "3", outputs["different"].Value.AsBigFloat().String())
	assert.Equal(t, outputs["planned"].Value, outputs["later"].Value)
	planned, err := time.Parse(time.RFC3339, strings.TrimPrefix(outputs["planned"].Value.AsString(), "at "))
	require.NoError(t, err)
	assert.WithinRange(t, planned, before, time.Now())
}

func TestASavedPlanKeepsItsTimestamp(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) {
		infra.Export(s, "planned", infra.Format("%s %s", impure("plantimestamp()"), thing(s, "a", Thing{}).ID))
	}
	saved := s.saved(p)
	saved.Created = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	_, err := s.session(p).ApplySaved(s.ctx, saved)
	require.NoError(t, err)
	assert.Contains(t, s.state().Outputs["planned"].Value.AsString(), "at 2030-01-02T03:04:05Z ")
}
