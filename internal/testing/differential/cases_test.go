package differential

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/runtime"
)

// single declares the object "a", which a new key replaces.
func single(key string, options ...infra.ResourceOption) program {
	return func(s *infra.Scope) {
		infra.Add(s, "a", rec.Object{Name: infra.Str("a"), Key: infra.Str(key)}, options...)
	}
}

func TestDroppingCreateBeforeDestroyWhileReplacingLeavesNothingBehind(t *testing.T) {
	s := newSite(t)
	s.apply(single("1", infra.CreateBeforeDestroy()))
	assert.ElementsMatch(t, []string{"delete a-1", "create a-2"}, s.apply(single("2"), runtime.SkipRefresh()))
	assert.Equal(t, []string{"a-2"}, s.state().objects())
	assert.True(t, s.plan(single("2")).Empty())
}

func TestTaintedObjectWithCreateBeforeDestroy(t *testing.T) {
	s, p := newSite(t), single("1", infra.CreateBeforeDestroy())
	halfway := recorder.Fault{Op: recorder.Create, Fail: true, Late: true}
	s.applyFails(p, "injected failure", halfway)
	require.Equal(t, []string{"a-1 tainted"}, s.state().objects())

	assert.Empty(t, s.applyFails(p, "injected failure", recorder.Fault{Op: recorder.Create, Fail: true}))
	assert.Equal(t, []string{"a-1 tainted"}, s.state().objects(), "a create that left nothing restores the old object")

	assert.Empty(t, s.applyFails(p, "injected failure", halfway))
	assert.Equal(t, []string{"a-1 tainted deposed", "a-2 tainted"}, s.state().objects())

	changes := s.apply(p)
	assert.ElementsMatch(t, []string{"create a-3", "delete a-1", "delete a-2"}, changes)
	assert.Less(t, slices.Index(changes, "create a-3"), slices.Index(changes, "delete a-2"))
	assert.Equal(t, []string{"a-3"}, s.state().objects())
}

func TestFailedDeleteKeepsTheObjectAndWhatItNeeds(t *testing.T) {
	s := newSite(t)
	s.apply(func(s *infra.Scope) {
		a := infra.Add(s, "a", rec.Object{Name: infra.Str("a")})
		b := infra.Add(s, "b", rec.Object{Name: infra.Str("b"), Value: a.ID, Secret: a.Password})
		infra.Add(s, "c", rec.Object{Name: infra.Str("c"), Value: b.ID})
	})
	_, before := s.state().find("b-1")

	assert.Equal(t, []string{"delete c-1"}, s.applyFails(nothing, "rec_object.b", recorder.Fault{Op: recorder.Delete, Name: "b", Fail: true}))
	assert.Equal(t, []string{"a-1", "b-1"}, s.state().objects())
	_, after := s.state().find("b-1")
	assert.Equal(t, before, after)

	assert.Equal(t, []string{"delete b-1", "delete a-1"}, s.apply(nothing))
	assert.Empty(t, s.state().objects())
}

// tagged declares an object whose tag "ignored" is. A nil map leaves the tags unset.
func tagged(tags map[string]string) program {
	return func(s *infra.Scope) {
		object := rec.Object{Name: infra.Str("a")}
		if tags != nil {
			object.Tags = infra.StrMap(tags)
		}
		infra.Add(s, "a", object, infra.IgnoreChanges(func(self *rec.Object) infra.Fields { return infra.Fields{self.Tags.Get("ignored")} }))
	}
}

func TestIgnoringOneMapKey(t *testing.T) {
	s := newSite(t)
	kept := map[string]string{"other": "1"}
	s.apply(tagged(kept))
	for _, tags := range []map[string]string{{"other": "1", "ignored": "added"}, {"other": "1", "ignored": "edited"}, kept} {
		assert.True(t, s.plan(tagged(tags)).Empty(), "the program has %v", tags)
		require.NoError(t, s.world.Put(recorder.Object{ID: "a-1", Name: "a", Host: recorder.DefaultHost, Tags: tags}))
		assert.Empty(t, s.apply(tagged(kept)), "the object has %v", tags)
	}
	assert.Equal(t, []string{"update a-1"}, s.apply(tagged(map[string]string{"other": "2", "ignored": "added"})))
	assert.Equal(t, map[string]string{"other": "2"}, objectsIn(t, s.dir)[0].Tags)
}

func TestIgnoringOneKeyOfAMapThatIsUnset(t *testing.T) {
	s := newSite(t)
	s.apply(tagged(nil))
	for _, tags := range []map[string]string{nil, {"ignored": "added"}, {"ignored": "edited"}, nil} {
		require.NoError(t, s.world.Put(recorder.Object{ID: "a-1", Name: "a", Host: recorder.DefaultHost, Tags: tags}))
		assert.Empty(t, s.apply(tagged(nil)), "the object has %v", tags)
	}
	_, stored := s.state().find("a-1")
	assert.Nil(t, stored.Attributes["tags"])
	assert.Equal(t, []string{"update a-1"}, s.apply(tagged(map[string]string{"other": "1"})))
}

func TestObjectIsNeverDeletedThroughAnotherAlias(t *testing.T) {
	regions := func(withObjects, without []string) program {
		return func(s *infra.Scope) {
			for _, region := range slices.Concat(withObjects, without) {
				there := infra.Alias(s, region, rec.Provider{Host: infra.Str(region)})
				if slices.Contains(withObjects, region) {
					infra.Add(s, region, rec.Object{Name: infra.Str(region)}, infra.Using(there))
				}
			}
		}
	}
	s := newSite(t)
	s.apply(regions([]string{"east", "west"}, nil))

	assert.Equal(t, []string{"delete west-1", "create north-1"}, s.apply(regions([]string{"east", "north"}, nil)))
	assert.Equal(t, []string{"delete north-1"}, s.apply(regions([]string{"east"}, []string{"north"})))
	assert.Len(t, objectsIn(t, s.dir), 1)
}

func TestProviderWhoseHostIsReplaced(t *testing.T) {
	cluster := func(key string) program {
		return func(s *infra.Scope) {
			host := infra.Add(s, "cluster", rec.Object{Name: infra.Str("cluster"), Key: infra.Str(key)})
			inside := infra.Alias(s, "inside", rec.Provider{Host: host.ID})
			infra.Add(s, "app", rec.Object{Name: infra.Str("app")}, infra.Using(inside))
		}
	}
	s := newSite(t)
	assertHostsWereKnown := func() {
		calls, err := s.world.Calls()
		require.NoError(t, err)
		configured := 0
		for _, call := range calls {
			assert.NotEqual(t, recorder.UnknownHost, call.Host)
			if call.Name == "app" {
				assert.Contains(t, call.Host, "cluster-")
			} else if call.Op == recorder.Configure && call.Done && call.Host == recorder.DefaultHost {
				configured++
			}
		}
		assert.Equal(t, 2, configured, "only the default provider has the default host, to plan and to apply")
	}

	assert.Equal(t, []string{"create cluster-1", "create app-1"}, s.apply(cluster("1")))
	assertHostsWereKnown()

	assert.Equal(t, []string{"delete cluster-1", "create cluster-2", "create app-2"}, s.apply(cluster("2")))
	assertHostsWereKnown()
	assert.Equal(t, []string{"app-2", "cluster-2"}, s.state().objects())

	assert.Equal(t, []string{"delete app-2", "delete cluster-2"}, s.destroy(cluster("3")))
	assertHostsWereKnown()
}

func TestPreventDestroyOutlivesTheDeclaration(t *testing.T) {
	s := newSite(t)
	s.apply(single("1", infra.PreventDestroy()))

	assert.Empty(t, s.applyFails(nothing, "PreventDestroy"))
	_, err := s.stack(nothing).Destroy(t.Context())
	assert.ErrorContains(t, err, "rec_object.a")
	assert.Equal(t, []string{"a-1"}, s.state().objects())

	assert.Empty(t, s.apply(single("1")))
	assert.Equal(t, []string{"delete a-1"}, s.apply(nothing))
}

func TestCreatingATriggerReplacesNothing(t *testing.T) {
	triggered := func(value string) program {
		return func(s *infra.Scope) {
			b := infra.Add(s, "b", rec.Object{Name: infra.Str("b"), Value: infra.Str(value)})
			single("1", infra.ReplaceTriggeredBy(b))(s)
		}
	}
	s := newSite(t)
	s.apply(single("1"))
	assert.Equal(t, []string{"create b-1"}, s.apply(triggered("1")))
	assert.Equal(t, []string{"delete a-1", "update b-1", "create a-2"}, s.apply(triggered("2")))
}

func TestSavedPlanIsStaleOnceTheProgramGrows(t *testing.T) {
	s, path := newSite(t), filepath.Join(t.TempDir(), "saved")
	require.NoError(t, s.plan(single("1")).Save(path))
	saved, err := s.stack(nothing).LoadPlan(path)
	require.NoError(t, err)

	_, err = s.stack(func(s *infra.Scope) {
		single("1")(s)
		infra.Add(s, "b", rec.Object{Name: infra.Str("b")})
	}).ApplyPlan(t.Context(), saved)
	assert.ErrorContains(t, err, "stale")
	assert.Empty(t, s.changes())

	_, err = s.stack(single("1")).ApplyPlan(t.Context(), saved)
	require.NoError(t, err)
	assert.Equal(t, []string{"create a-1"}, s.changes())
}

// The deposed object must go before base is replaced, and so cannot wait for user. Its successor can.
func TestACycleThroughOneObjectLeavesItsSiblingsInOrder(t *testing.T) {
	version := func(baseKey, middleKey string) program {
		return func(s *infra.Scope) {
			base := infra.Add(s, "base", rec.Object{Name: infra.Str("base"), Key: infra.Str(baseKey)})
			object := rec.Object{Name: infra.Str("middle"), Key: infra.Str(middleKey)}
			if middleKey == "1" {
				object.Value = base.ID
			}
			middle := infra.Add(s, "middle", object, infra.CreateBeforeDestroy())
			infra.Add(s, "user", rec.Object{Name: infra.Str("user"), Value: infra.Format("%s %s", base.ID, middle.ID)})
		}
	}
	s := newSite(t)
	s.apply(version("1", "1"))
	s.applyFails(version("1", "2"), "injected failure", recorder.Fault{Op: recorder.Delete, Name: "middle", Fail: true})

	changes := s.applyFails(version("2", "3"), "injected failure", recorder.Fault{Op: recorder.Update, Name: "user", Fail: true})
	assert.ElementsMatch(t, []string{"create middle-3", "delete middle-1", "delete base-1", "create base-2"}, changes)
	assert.Equal(t, []string{"update user-1", "delete middle-2"}, s.apply(version("2", "3")))
}
