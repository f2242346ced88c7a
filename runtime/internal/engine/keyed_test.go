package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
)

func fleet(revisions map[string]string) declarations {
	return func(s *infra.Scope) {
		revision := infra.ForEach(s, "revision", infra.StrMap(revisions), func(key, value infra.String) Thing {
			return Thing{Name: infra.Format("revision-%s", key), Value: value}
		})
		infra.ForEach(s, "host", infra.StrMap(revisions), func(key, _ infra.String) Thing { return Thing{Name: infra.Format("host-%s", key)} },
			infra.ReplaceEachTriggeredBy(func(key infra.String) infra.Fields { return infra.Fields{infra.Lookup(revision, key).Value} }))
	}
}

func TestAKeyedTriggerReplacesOneInstance(t *testing.T) {
	s := newStack(t)
	s.apply(fleet(map[string]string{"a": "1", "b": "1", "c": "1"}))
	s.apply(fleet(map[string]string{"a": "1", "b": "2", "c": "1"}))
	assert.ElementsMatch(t, list("update revision-b-1", "delete host-b-1", "create host-b"), s.changes())

	// A run that leaves the host out still owes it its replacement, and no other host.
	last := fleet(map[string]string{"a": "1", "b": "2", "c": "2"})
	s.exclude("fake_thing.host")
	s.apply(last)
	s.exclude()
	s.apply(last)
	assert.Equal(t, list("delete host-c-1", "create host-c"), s.changes())
}

func TestImportsSkipWhatHasNoID(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) {
		things := infra.ForEach(s.Module("m"), "each", infra.KeySet(infra.Strs("a", "b", "c")), func(key, _ infra.String) Thing { return Thing{Name: key} })
		infra.ImportEach(s, things, infra.Variable(s, "ids", infra.Var[infra.Map[infra.String]]{Optional: true}))
		infra.Import(s, thing(s, "single", Thing{}), infra.Variable(s, "id", infra.Var[infra.String]{Optional: true}))
	}
	assert.Equal(t, 4, s.plan(p).Counts().Add)

	id := s.apply(func(s *infra.Scope) { infra.Export(s, "id", thing(s, "a", Thing{}).ID) }).Outputs["id"]
	s.apply(func(s *infra.Scope) { infra.Forget(s, "fake_thing.a") })
	s.options.Vars = map[string]cty.Value{"ids": cty.MapVal(map[string]cty.Value{"d": id})}
	s.fail(p, `cannot import to module.m.fake_thing.each["d"]`)
	s.options.Vars = map[string]cty.Value{"ids": cty.MapVal(map[string]cty.Value{"a": id, "b": cty.NullVal(cty.String)})}
	assert.Equal(t, 1, s.apply(p).Counts.Import)
	assert.ElementsMatch(t, list("create b", "create c", "create single"), s.changes())
	s.converged(p)
}
