package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// sites has two instances of a module, each with a base and, one module further in, a user of it.
func sites(s *infra.Scope) {
	shared := thing(s, "shared", Thing{})
	infra.ForEachModule(s, "site", infra.KeySet(infra.Strs("a", "b")), func(s *infra.Scope, key, _ infra.String) struct{} {
		base := infra.Add(s, "base", Thing{Name: infra.Format("base.%s", key), Value: shared.ID})
		infra.Add(s.Module("inner"), "user", Thing{Name: infra.Format("user.%s", key), Value: base.ID})
		return struct{}{}
	})
}

func TestATargetNeedsOnlyItsOwnModuleInstance(t *testing.T) {
	for _, target := range list(`module.site["a"]`, `module.site["a"].module.inner`, `module.site["a"].module.inner.fake_thing.user`) {
		t.Run(target, func(t *testing.T) {
			s := newStack(t)
			s.target(target)
			s.apply(sites)
			assert.Equal(t, list("create shared", "create base.a", "create user.a"), s.changes())
		})
	}
}

func TestATargetedDestroyStaysInItsModuleInstance(t *testing.T) {
	for _, target := range list(`module.site["a"]`, `module.site["a"].fake_thing.base`) {
		t.Run(target, func(t *testing.T) {
			s := newStack(t)
			s.apply(sites)
			s.target(target)
			s.destroy(sites)
			assert.Equal(t, list("delete user.a-1", "delete base.a-1"), s.changes())
		})
	}
}

func TestAnExclusionStaysInItsModuleInstance(t *testing.T) {
	s := newStack(t)
	s.exclude(`module.site["a"].fake_thing.base`)
	s.apply(sites)
	assert.Equal(t, list("create shared", "create base.b", "create user.b"), s.changes())

	s.exclude()
	s.apply(sites)
	s.exclude(`module.site["a"].module.inner`)
	s.destroy(sites)
	assert.Equal(t, list("delete user.b-1", "delete base.b-1"), s.changes())
}

func TestKeysAreNeededInEveryModuleInstance(t *testing.T) {
	s := newStack(t)
	s.target(`module.site["a"]`)
	s.apply(func(s *infra.Scope) {
		infra.ForEachModule(s, "site", infra.KeySet(infra.Strs("a", "b")), func(s *infra.Scope, key, _ infra.String) struct{} {
			base := infra.Add(s, "base", Thing{Name: infra.Format("base.%s", key)})
			infra.ForEach(s, "each", infra.KeySet(infra.ListOf(base.ID)), func(id, _ infra.String) Thing { return Thing{Name: infra.Format("on.%s", id)} })
			return struct{}{}
		})
	})
	assert.ElementsMatch(t, list("create base.a", "create base.b", "create on.base.a-1"), s.changes())
}

func TestAReadDoesNotWaitForInstancesThatAModuleDrops(t *testing.T) {
	s := newStack(t)
	site := func(s *infra.Scope, name infra.String) infra.String {
		return infra.Read(s, "look", Look{Name: infra.Add(s, "base", Thing{Name: name}).Name}).Name
	}
	s.apply(func(s *infra.Scope) {
		infra.CountModule(s, "site", 2, func(s *infra.Scope, i infra.Number) infra.String { return site(s, infra.Format("base%d", i)) })
	})
	single := s.plan(func(s *infra.Scope) {
		infra.Moved(s, "module.site[0]", "module.site")
		site(s.Module("site"), str("base0"))
	})
	assert.Equal(t, 1, single.Counts().Destroy)
	for _, change := range single.Changes {
		assert.NotEqual(t, plan.Read, change.Action, change.Addr)
	}
}
