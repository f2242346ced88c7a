package engine_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

func named(name string) Thing { return Thing{Name: str(name)} }

func TestMoves(t *testing.T) {
	counted := func(s *infra.Scope) { infra.Count(s, "a", 1, func(infra.Number) Thing { return named("a") }) }
	single := func(s *infra.Scope) { infra.Add(s, "a", named("a")) }
	nested := func(s *infra.Scope) { single(s.Module("old").Module("inner")) }
	for want, c := range map[string]struct{ before, after declarations }{
		"fake_thing.c": {single, func(s *infra.Scope) {
			infra.Moved(s, "fake_thing.b", infra.Add(s, "c", named("a")))
			infra.Moved(s, "fake_thing.a", "fake_thing.b")
		}},
		"module.new.module.inner.fake_thing.b": {nested, func(s *infra.Scope) {
			module := s.Module("new")
			inner := module.Module("inner")
			infra.Moved(s, "module.old", module)
			infra.Moved(inner, "fake_thing.a", infra.Add(inner, "b", named("a")))
		}},
		`fake_thing.a["k"]`: {counted, func(s *infra.Scope) {
			each := infra.ForEach(s, "a", infra.KeySet(infra.Strs("k")), func(_, _ infra.String) Thing { return named("a") })
			infra.Moved(s, "fake_thing.a[0]", each.Get("k"))
		}},
		"fake_thing.a[0]": {single, counted},
		"fake_thing.a":    {counted, single},
		"fake_widget.w":   {single, func(s *infra.Scope) { infra.Moved(s, "fake_thing.a", infra.Add(s, "w", Widget{Name: str("a")})) }},
	} {
		t.Run(want, func(t *testing.T) {
			s := newStack(t)
			s.apply(c.before)
			assert.Equal(t, plan.Counts{Move: 1}, s.apply(c.after).Counts)
			assert.Equal(t, list(want), s.stored())
			assert.Equal(t, want == "fake_widget.w", len(s.log("move")) == 1)
			s.converged(c.after)
		})
	}
}

func TestStoredDependenciesFollowAMove(t *testing.T) {
	s := newStack(t)
	s.apply(chain("1", "x"))
	s.apply(func(s *infra.Scope) { infra.Moved(s, "fake_thing.a", infra.Add(s, "renamed", named("other"))) })
	assert.Equal(t, list("delete c-1", "delete b-1", "delete a-1", "create other"), s.changes())
}

func TestABlockedMoveNeverDeletes(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) { thing(s, "a", Thing{}); thing(s, "b", Thing{}) })
	blocked := func(s *infra.Scope) { infra.Moved(s, "fake_thing.a", thing(s, "b", Thing{})) }
	s.fail(blocked, "fake_thing.a: it cannot move to fake_thing.b")
	s.target("fake_thing.b")
	assert.Empty(t, actions(s.plan(blocked)))
	require.Len(t, s.warnings, 1)
	assert.Contains(t, s.warnings[0].Summary, "cannot move to fake_thing.b")
}

func TestAMoveFromADeclaredInstanceIsRefused(t *testing.T) {
	p := func(s *infra.Scope) {
		infra.Count(s, "a", 2, func(i infra.Number) Thing { return Thing{Name: infra.Format("a%d", i)} })
		infra.CountModule(s, "m", 1, func(s *infra.Scope, _ infra.Number) infra.String { return thing(s, "b", Thing{}).ID })
		thing(s.Module("single"), "c", Thing{})
	}
	s := newStack(t)
	s.apply(p)
	stored := s.stored()
	for _, c := range []struct{ from, to, declared string }{
		{"fake_thing.a[0]", "fake_thing.a", "fake_thing.a[0]"},
		{"fake_thing.a[1]", "fake_thing.other", "fake_thing.a[1]"},
		{"module.m[0]", "module.m", "module.m[0].fake_thing.b"},
		{"module.m[0].fake_thing.b", "fake_thing.other", "module.m[0].fake_thing.b"},
		{"module.single", "module.single.module.inner", "module.single.fake_thing.c"},
	} {
		s.fail(func(s *infra.Scope) { p(s); infra.Moved(s, c.from, c.to) }, c.declared+" is moved, but still declared")
		assert.Equal(t, stored, s.stored())
	}
	s.converged(func(s *infra.Scope) { p(s); infra.Moved(s, "fake_thing.a[2]", "fake_thing.a[1]") })
}

func TestAMoveOutsideTheTargetsIsShown(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) { thing(s, "a", Thing{}) })
	s.target("fake_thing.other")
	s.apply(func(s *infra.Scope) {
		thing(s, "other", Thing{})
		infra.Moved(s, "fake_thing.a", infra.Add(s, "b", named("a")))
	})
	assert.Equal(t, list("no-op fake_thing.b", "create fake_thing.other"), actions(s.rounds[0]))
}

func TestForgetNeedsNoProvider(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) {
		thing(s.Module("m"), "a", Thing{Secret: str("hush")}, infra.Using(infra.Alias(s, "far", Fake{Host: str("far")})), infra.PreventDestroy())
	})
	s.fail(nothing, "module.m.fake_thing.a: the program no longer declares this object")
	s.options.InProcess = nil
	s.apply(func(s *infra.Scope) { infra.Forget(s, "module.m") })
	assert.True(t, s.rounds[0].Changes[0].Before.GetAttr("secret").IsMarked())
	assert.Empty(t, s.stored())
	assert.Len(t, s.objects, 1)
}

func TestChangingProviderLeavesNothingBehind(t *testing.T) {
	s := newStack(t)
	p := func(alias string) declarations {
		return func(s *infra.Scope) {
			thing(s, "a", Thing{}, infra.Using(infra.Alias(s, alias, Fake{Host: str(alias)})))
		}
	}
	s.apply(p("tokyo"))
	s.fail(p("paris"), `differ from those of provider fake.tokyo, which was used before: host was "tokyo" and is now "paris"`)
	s.editObject("fake_thing.a", func(o *state.Object) { o.Settings = "" })
	s.fail(p("paris"), "does not find fake_thing.a, and provider fake.tokyo was used before")
}

func TestDroppingSettingsThatTheStateLacksLeavesNothingBehind(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) {
		infra.Configure(s, Fake{Host: str("tokyo")})
		thing(s, "a", Thing{})
	})
	s.editObject("fake_thing.a", func(o *state.Object) { o.Settings = "" })
	s.fail(nothing, "does not find fake_thing.a, and the program does not configure it")

	s.options.InProcess, s.options.PluginDir = nil, t.TempDir()
	s.fail(nothing, "example.com/test/fake")
	require.Len(t, s.warnings, 1)
	assert.Contains(t, s.warnings[0].Summary, "is needed to delete objects")
}

func TestImportCommandLeavesRoomForAPendingMove(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) { thing(s, "a", Thing{}) })
	session := s.session(func(s *infra.Scope) { infra.Moved(s, "fake_thing.a", infra.Add(s, "b", named("a"))) })
	require.ErrorContains(t, session.Import(s.ctx, s.address("fake_thing.b"), "a-1"), "moves there")
}

// abandoned returns a stack whose cloud has the object a-1, and whose state has nothing.
func abandoned(t *testing.T) *stack {
	s := newStack(t)
	s.apply(func(s *infra.Scope) { thing(s, "a", Thing{Value: str("old")}) })
	_, err := s.session(nothing).Remove(s.ctx, []addrs.Target{addrs.Target(s.address("fake_thing.a"))}, false)
	require.NoError(t, err)
	return s
}

func TestDeclaredImports(t *testing.T) {
	for name, declare := range map[string]func(*infra.Scope, *Thing){
		"ID":       func(s *infra.Scope, a *Thing) { infra.Import(s, a, "a-1") },
		"identity": func(s *infra.Scope, a *Thing) { infra.ImportIdentity(s, a, map[string]any{"id": "a-1"}) },
	} {
		t.Run(name, func(t *testing.T) {
			s := abandoned(t)
			p := func(s *infra.Scope) { declare(s, thing(s, "a", Thing{Value: str("new")})) }
			assert.Equal(t, plan.Counts{Import: 1, Change: 1}, s.apply(p).Counts)
			assert.Equal(t, list("import a-1", "read a-1", "update a-1"), s.log("import", "read", "update"))
			s.converged(p)
		})
	}
}

func TestImportsThatCannotWork(t *testing.T) {
	s := abandoned(t)
	s.fail(func(s *infra.Scope) { infra.Import(s, thing(s, "a", Thing{}), "a-9") }, "finds no such object")
	s.fail(func(s *infra.Scope) { infra.ImportIdentity(s, thing(s, "a", Thing{}), map[string]any{"name": "a"}) }, `has no attribute "name"`)
	counted := func(s *infra.Scope) infra.List[Thing] {
		return infra.Count(s, "a", 1, func(infra.Number) Thing { return named("a") })
	}
	s.fail(func(s *infra.Scope) { infra.Import(s, counted(s).At(1), "a-1") }, "cannot import to fake_thing.a[1]")

	session := s.session(func(s *infra.Scope) { counted(s) })
	for _, address := range list("fake_thing.a", "fake_thing.a[1]", "fake_thing.b") {
		require.ErrorContains(t, session.Import(s.ctx, s.address(address), "a-1"), "does not declare")
	}
	assert.Empty(t, s.stored())
	require.NoError(t, session.Import(s.ctx, s.address("fake_thing.a[0]"), "a-1"))
	require.ErrorContains(t, session.Import(s.ctx, s.address("fake_thing.a[0]"), "a-1"), "already")
}

func TestImportCommandConfiguresItsProviderFromTheState(t *testing.T) {
	s := newStack(t)
	p := platform{key: "1", apps: list("app")}.declare
	app := s.address("fake_thing.app")
	require.ErrorContains(t, s.session(p).Import(s.ctx, app, "app-1"), "depend on objects that do not exist yet")
	s.apply(p)
	_, err := s.session(p).Remove(s.ctx, []addrs.Target{addrs.Target(app)}, false)
	require.NoError(t, err)
	require.NoError(t, s.session(p).Import(s.ctx, app, "app-1"))
	assert.Equal(t, list("import app-1@cluster-1"), s.log("import"))
	s.converged(p)
}

func TestStateCommands(t *testing.T) {
	s := newStack(t)
	s.apply(chain("1", "x"))
	session := s.session(chain("1", "x"))
	move := func(from, to string, dryRun bool) error {
		_, err := session.Move(s.ctx, addrs.Target(s.address(from)), addrs.Target(s.address(to)), dryRun)
		return err
	}
	require.ErrorContains(t, move("fake_thing.a", "fake_thing.b", false), "already")
	require.ErrorContains(t, move("fake_thing.z", "fake_thing.y", false), "nothing at fake_thing.z")
	require.ErrorContains(t, move("fake_thing.a", "fake_widget.a", false), "another type")
	require.NoError(t, move("fake_thing.b", "fake_thing.z", true))
	require.NoError(t, move("fake_thing.a", "module.m", false))
	require.NoError(t, move("module.m", "module.n", false))
	assert.Equal(t, list("fake_thing.b", "fake_thing.c", "module.n.fake_thing.a"), s.stored())
	assert.Equal(t, "[module.n.fake_thing.a]", fmt.Sprint(s.object("fake_thing.b").Dependencies.Closure()))

	module := addrs.ModuleTarget("module.n")
	shown, err := session.Show(s.ctx, module)
	require.NoError(t, err)
	require.Len(t, shown.Objects, 1)
	assert.Equal(t, cty.StringVal("a-1"), shown.Objects[0].Value.GetAttr("id"))
	assert.True(t, shown.Objects[0].Value.GetAttr("secret").IsMarked())

	_, err = session.Remove(s.ctx, []addrs.Target{module, addrs.ModuleTarget("module.typo")}, false)
	require.ErrorContains(t, err, "nothing at module.typo")
	removed, err := session.Remove(s.ctx, []addrs.Target{module}, false)
	require.NoError(t, err)
	assert.Len(t, removed, 1)
	assert.Equal(t, list("fake_thing.b", "fake_thing.c"), s.stored())
	assert.Len(t, s.objects, 3)
}

func TestAnObjectIsNeverImportedAndDeletedAtOnce(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) { thing(s, "a", Thing{}); thing(s, "other", Thing{}) })
	renamed := func(s *infra.Scope) { infra.Import(s, infra.Add(s, "b", named("a")), "a-1") }
	for name, p := range map[string]declarations{
		"by ID": renamed,
		"by identity": func(s *infra.Scope) {
			infra.ImportIdentity(s, infra.Add(s, "b", named("a")), map[string]any{"id": "a-1"})
		},
		"replaced": func(s *infra.Scope) { renamed(s); thing(s, "a", Thing{Key: str("2")}) },
		"deferred": func(s *infra.Scope) {
			late := infra.Count(s, "b", infra.Length(thing(s, "size", Thing{}).ID), func(infra.Number) Thing { return named("a") })
			infra.Import(s, late.At(0), "a-1")
		},
	} {
		s.fail(p, "import this object and also delete it, as fake_thing.a")
		assert.Empty(t, s.changes(), name)
	}

	s.apply(func(s *infra.Scope) { renamed(s); infra.Forget(s, "fake_thing.a") })
	assert.Equal(t, list("delete other-1"), s.changes())

	err := s.session(func(s *infra.Scope) { infra.Add(s, "c", named("a")) }).Import(s.ctx, s.address("fake_thing.c"), "a-1")
	require.ErrorContains(t, err, "the state has this object already, as fake_thing.b")
	assert.Equal(t, list("fake_thing.b"), s.stored())
}

func TestImportCommandMarksWhatTheProgramMakesSensitive(t *testing.T) {
	for name, secret := range map[string]func(*infra.Scope) infra.String{
		"literal":   func(*infra.Scope) infra.String { return infra.Sensitive(str("old")) },
		"reference": func(s *infra.Scope) infra.String { return thing(s, "source", Thing{Secret: str("old")}).Secret },
	} {
		t.Run(name, func(t *testing.T) {
			s := abandoned(t)
			s.apply(func(s *infra.Scope) { secret(s) })
			session := s.session(func(s *infra.Scope) {
				infra.ForEach(s, "a", infra.MapOf(map[string]infra.String{"k": secret(s)}), func(_, value infra.String) Thing {
					return Thing{Name: str("a"), Value: value}
				})
			})
			require.NoError(t, session.Import(s.ctx, s.address(`fake_thing.a["k"]`), "a-1"))
			assert.Contains(t, s.object(`fake_thing.a["k"]`).SensitivePaths, cty.GetAttrPath("value"))
		})
	}
}
