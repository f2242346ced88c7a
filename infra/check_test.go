package infra_test

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/synth"
)

func TestAComponentsMistakeNamesItsCallers(t *testing.T) {
	inner := func(s *infra.Scope) { s.Errorf("no certificate: %w", fs.ErrNotExist) }
	outer := func(s *infra.Scope) { inner(s.Module("tls")) }
	_, err := synth.Synth(func(s *infra.Scope) {
		outer(s)
		s.Errorf("at the root")
	})
	assert.EqualError(t, err, `check_test.go:16: module.tls: no certificate: file does not exist
  Called from check_test.go:17, from check_test.go:19.
check_test.go:20: at the root`)
}

func TestACheckOfLiteralsWarnsAtOnce(t *testing.T) {
	graph, err := synth.Synth(func(s *infra.Scope) { infra.Check(s, "spare", infra.Greater(infra.Num(1), 1), "No spare.") })
	require.NoError(t, err)
	require.Len(t, graph.Warnings(), 1)
	assert.Contains(t, graph.Warnings()[0], "check.spare: the condition does not hold: No spare.")
}

func TestMistakesInChecksTriggersAndImports(t *testing.T) {
	data := func(infra.Number) terraform.Data { return terraform.Data{} }
	triggered := func(s *infra.Scope, index func(infra.Number) infra.Number) {
		revisions := infra.Count(s, "revision", 2, data)
		infra.Count(s, "host", 2, data, infra.ReplaceEachTriggeredBy(func(i infra.Number) infra.Fields { return infra.Fields{infra.Index(revisions, index(i))} }))
	}
	for want, declare := range map[string]func(*infra.Scope){
		"check.a is already declared": func(s *infra.Scope) {
			on := infra.Variable(s, "on", infra.Var[infra.Bool]{})
			infra.Check(s, "a", on, "Off.")
			infra.Check(s, "a", on, "Off.")
		},
		"by this instance's own key": func(s *infra.Scope) {
			triggered(s, func(i infra.Number) infra.Number { return infra.Plus(i, 1) })
		},
		"does not fit the resource": func(s *infra.Scope) {
			infra.Count(s, "host", 2, data, infra.ReplaceEachTriggeredBy(func(infra.String) infra.Fields { return nil }))
		},
		"ImportEach is not given the instances": func(s *infra.Scope) {
			infra.ImportEach(s, infra.MapOf(map[string]terraform.Data{}), infra.StrMap(map[string]string{"a": "id"}))
		},
		"what identifies an import cannot be sensitive": func(s *infra.Scope) {
			all := infra.ForEach(s, "a", infra.KeySet(infra.Strs("a")), func(_, _ infra.String) terraform.Data { return terraform.Data{} })
			infra.ImportEach(s, all, infra.MapOf(map[string]infra.String{"a": infra.Sensitive(infra.Str("id"))}))
		},
	} {
		_, err := synth.Synth(declare)
		assert.ErrorContains(t, err, want)
	}
}
