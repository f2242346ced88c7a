package engine_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

func hosted(host string, options ...infra.ResourceOption) declarations {
	return func(s *infra.Scope) {
		if host != "" {
			infra.Configure(s, Fake{Host: str(host)})
		}
		thing(s, "a", Thing{}, options...)
		thing(s, "b", Thing{})
	}
}

func (s *stack) remove(addresses ...string) {
	s.t.Helper()
	var targets []addrs.Target
	for _, address := range addresses {
		targets = append(targets, addrs.Target(s.address(address)))
	}
	_, err := s.session(nothing).Remove(s.ctx, targets, false)
	require.NoError(s.t, err)
}

func TestChangedSettingsStopEveryKindOfRun(t *testing.T) {
	s := newStack(t)
	s.apply(hosted("eu"))
	before := s.state()
	for _, s.request.Mode = range []plan.Mode{plan.Normal, plan.Destroy, plan.RefreshOnly} {
		for _, s.request.Refresh = range []planner.Refresh{planner.ReadAll, planner.ReadBulk, planner.ReadNone, planner.ReadChanged} {
			if s.request.Mode == plan.RefreshOnly && (s.request.Refresh == planner.ReadNone || s.request.Refresh == planner.ReadChanged) {
				continue
			}
			s.fail(hosted("us"), `does not find fake_thing.a, fake_thing.b, and its settings have changed: host was "eu" and is now "us"`)
			s.fail(hosted(""), `host was "eu" and is now unset`)
			s.fail(hosted("us"), "state rm 'fake_thing.a' 'fake_thing.b'")
			require.Empty(t, s.changes())
		}
	}
	assert.Equal(t, before.Serial, s.state().Serial)

	s.request.Mode, s.request.Refresh = plan.Normal, planner.ReadAll
	s.converged(hosted("eu"))
	s.remove("fake_thing.a")
	s.request.Replace = []addrs.Instance{s.address("fake_thing.b")}
	s.apply(hosted("us"))
	assert.ElementsMatch(t, list("create a@us", "create b@us"), s.changes())
}

func TestObjectsThatAreFoundTakeTheNewSettings(t *testing.T) {
	s := newStack(t)
	s.apply(hosted("old-name"))
	for id, object := range s.objects {
		object.host = "new-name"
		s.objects[id] = object
	}
	s.target("fake_thing.a")
	s.apply(hosted("new-name"))
	s.target()

	delete(s.objects, "a-1")
	assert.Equal(t, list("create fake_thing.a"), actions(s.plan(hosted("new-name"))), "any other missing object is made again")
	delete(s.objects, "b-1")
	s.fail(hosted("new-name"), "does not find fake_thing.b, and its settings have changed")
}

func TestAStateGainsSettingsOnAnEmptyApply(t *testing.T) {
	s := newStack(t)
	s.apply(hosted("eu"))
	s.editObject("fake_thing.a", func(o *state.Object) { o.Settings = "" })
	s.apply(hosted("eu"))
	assert.True(t, s.rounds[0].Empty())
	assert.JSONEq(t, `{"values":{"host":"eu"}}`, string(s.object("fake_thing.a").Settings))
}

func TestASettingFromAResourceThatIsUpdated(t *testing.T) {
	for name, pick := range map[string]func(*Thing) infra.String{
		"known at plan": func(config *Thing) infra.String { return config.Value },
		"known later":   func(config *Thing) infra.String { return config.Output },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t)
			p := func(host string) declarations {
				return func(s *infra.Scope) {
					infra.Configure(s, Fake{})
					// That something further up is replaced is no excuse.
					far := thing(s, "far", Thing{Key: str(host)})
					config := thing(s, "config", Thing{Value: str(host)}, infra.DependsOn(far))
					thing(s, "app", Thing{}, infra.Using(infra.Alias(s, "inside", Fake{Host: pick(config)})))
				}
			}
			s.apply(p("eu"))
			for range 2 {
				s.fail(p("us"), `does not find fake_thing.app, and its settings have changed: host was "eu" and is now "us"`)
			}
			s.apply(p("eu"))
			assert.Equal(t, 1, s.made["app"])
		})
	}
}

func TestTheNextRunKnowsThatAProvidersSourceWasReplaced(t *testing.T) {
	for name, replace := range map[string]func(*stack, declarations){
		"by a saved plan": func(s *stack, p declarations) { s.applySaved(p) },
		"by a run that failed": func(s *stack, p declarations) {
			s.failOn("create cluster")
			s.fail(p, "injected")
			s.failOn()
		},
		"after it had gone": func(s *stack, p declarations) {
			delete(s.objects, "cluster-1")
			s.applySaved(p)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t)
			s.apply(platform{key: "1", apps: list("app")}.declare)
			next := platform{key: "2", apps: list("app")}.declare
			replace(s, next)
			s.apply(next)
			assert.Contains(t, s.changes(), "create app@cluster-2")
			assert.JSONEq(t, `{"values":{"host":"cluster-2"}}`, string(s.object("fake_thing.app").Settings))
		})
	}
}

func TestAProtectedObjectThatIsNotFoundStopsTheRun(t *testing.T) {
	s := newStack(t)
	p := hosted("eu", infra.PreventDestroy())
	s.apply(p)
	clear(s.objects)
	s.fail(p, "does not find fake_thing.a, and PreventDestroy is set")
	s.fail(nothing, "does not find fake_thing.a, and PreventDestroy is set")
	s.remove("fake_thing.a")
	assert.Equal(t, 2, s.apply(p).Counts.Add)
}

func regions(password infra.String, names ...string) declarations {
	return func(s *infra.Scope) {
		for _, name := range names {
			thing(s, name, Thing{}, infra.Using(infra.Alias(s, name, Fake{Host: str(name), Password: password})))
		}
	}
}

func TestAProviderIsDroppedWithItsResources(t *testing.T) {
	s := newStack(t)
	var unset infra.String
	s.apply(regions(unset, "eu", "us", "ap"))
	s.apply(regions(unset, "eu", "us"))
	assert.Equal(t, list("delete ap-1@ap"), s.changes())
	s.applySaved(regions(unset, "eu"))
	assert.Equal(t, list("delete us-1@us"), s.changes())
	s.destroy(nothing)

	s.apply(hosted("eu"))
	s.apply(nothing)
	assert.Empty(t, s.objects)
}

func TestADroppedProviderNeverFallsBackToOtherCredentials(t *testing.T) {
	s := newStack(t)
	s.apply(func(s *infra.Scope) {
		regions(str("hunter2"), "eu")(s)
		infra.Configure(s, Fake{Password: str("hunter2")})
		thing(s, "a", Thing{})
	})
	content, err := os.ReadFile(s.statePath())
	require.NoError(t, err)
	assert.NotContains(t, string(content), "hunter2")

	s.fail(nothing, "fake_thing.eu: it cannot be deleted without provider fake.eu")
	s.fail(nothing, "fake_thing.a: it cannot be deleted without provider fake,")
	s.fail(nothing, "secret settings: password")
	assert.Empty(t, s.log("configure"))
}

func TestASavedPlanKeepsTheSettingsThatItWasMadeWith(t *testing.T) {
	s := newStack(t)
	path := filepath.Join(s.options.Dir, "host")
	p := func(names ...string) declarations {
		return func(s *infra.Scope) {
			infra.Configure(s, Fake{Host: infra.File(path)})
			for _, name := range names {
				thing(s, name, Thing{})
			}
		}
	}
	require.NoError(t, os.WriteFile(path, []byte("eu"), 0o600))
	s.apply(p("a"))
	planned := s.saved(p("b"))
	require.NoError(t, os.WriteFile(path, []byte("us"), 0o600))
	_, err := s.session(p("b")).ApplySaved(s.ctx, planned)
	require.NoError(t, err)
	assert.Equal(t, list("delete a-1@eu", "create b@eu"), s.changes())
}

func TestApplyNeverUsesAProcessFromPlanning(t *testing.T) {
	s := newStack(t)
	s.apply(hosted("eu"))
	assert.Equal(t, list("configure provider@eu", "configure provider@eu"), s.log("configure"))
	assert.Len(t, s.log("start"), 2)
	s.apply(hosted("eu"))
	assert.Len(t, s.log("start"), 1, "an apply without changes needs no other")
	s.plan(nothing)
	assert.Len(t, s.log("start"), 1, "nor does a plan")
}

func TestCredentialsFromADataSourceAreReadAgain(t *testing.T) {
	s := newStack(t)
	issued := 0
	s.look = func(name string) string { return fmt.Sprint(name, "-", issued) }
	s.authorize = func(password string) error {
		if password != "" && !strings.HasSuffix(password, fmt.Sprint("-", issued)) {
			return errors.New("the password has run out")
		}
		return nil
	}
	p := func(s *infra.Scope) {
		infra.Configure(s, Fake{})
		auth := infra.Read(s, "auth", Look{Name: thing(s, "cluster", Thing{}).ID})
		thing(s, "app", Thing{}, infra.Using(infra.Alias(s, "inside", Fake{Password: auth.Output})))
	}
	s.apply(p)

	s.request.Replace = []addrs.Instance{s.address("fake_thing.app")}
	planned := s.saved(p)
	issued++
	_, err := s.session(p).ApplySaved(s.ctx, planned)
	require.NoError(t, err)
	assert.Equal(t, list("delete app-1", "create app"), s.changes())

	s.request.Replace, s.request.Mode = nil, plan.Destroy
	_, err = s.session(p).Apply(s.ctx, s.request, func(*plan.Plan) error { issued++; return nil })
	require.NoError(t, err)
	assert.Empty(t, s.objects)
}
