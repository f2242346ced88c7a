package differential

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/runtime"
)

// These go through gRPC to the Plugin Framework, which checks more than the engine's in-process fake can.

func declare(object rec.Object) program {
	object.Name = infra.Str("a")
	return func(s *infra.Scope) { infra.Add(s, "a", object) }
}

func (s site) read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(filepath.Join(s.dir, name))
	require.NoError(s.t, err)
	return string(content)
}

func TestTimeoutsReachTheProvider(t *testing.T) {
	s := newSite(t)
	within := func(limit string, delay int) program {
		return declare(rec.Object{Delay: infra.Num(delay), Timeouts: &rec.Object_Timeouts{Create: infra.Str(limit)}})
	}
	assert.Empty(t, s.applyFails(within("1ms", 600_000), "deadline exceeded"))
	assert.Equal(t, []string{"create a-1"}, s.apply(within("10m", 5)))
}

func TestWriteOnlyValueIsNeverStoredOrShown(t *testing.T) {
	s := newSite(t)
	with := func(token, value string) program {
		return declare(rec.Object{Token: infra.Str(token), Value: infra.Str(value)})
	}
	plan := s.plan(with("first-token", "1"))
	document, err := plan.JSON()
	require.NoError(t, err)
	changes, _, _ := strings.Cut(string(document), `"configuration"`)
	require.Contains(t, changes, "resource_changes")
	require.NoError(t, plan.Save(filepath.Join(s.dir, "saved")))
	_, err = s.stack(with("first-token", "1")).ApplyPlan(t.Context(), plan)
	require.NoError(t, err)
	assert.Equal(t, "first-token", objectsIn(t, s.dir)[0].Token)
	assert.NotContains(t, plan.String()+changes+s.read("saved")+s.read("terraform.tfstate"), "first-token")

	assert.Empty(t, s.apply(with("second-token", "1")))
	assert.Equal(t, []string{"update a-1"}, s.apply(with("second-token", "2")))
	assert.Equal(t, "second-token", objectsIn(t, s.dir)[0].Token)
}

func TestImportByIdentity(t *testing.T) {
	s := newSite(t)
	require.NoError(t, s.world.Put(recorder.Object{ID: "a-0", Name: "a", Host: recorder.DefaultHost}))
	assert.Equal(t, []string{"update a-0"}, s.apply(func(s *infra.Scope) {
		infra.ImportIdentity(s, infra.Add(s, "a", rec.Object{Name: infra.Str("a"), Value: infra.Str("new")}), map[string]any{"id": "a-0"})
	}))
	_, stored := s.state().find("a-0")
	assert.Equal(t, map[string]any{"id": "a-0"}, stored.Identity)
}

func TestStateOfAnOlderSchemaIsUpgraded(t *testing.T) {
	s, p := newSite(t), declare(rec.Object{Value: infra.Str("kept")})
	s.apply(p)
	_, current := s.state().find("a-1")
	older := strings.NewReplacer(`"schema_version": 1`, `"schema_version": 0`, `"schema_version":1`, `"schema_version":0`,
		`"value": "kept"`, `"val": "kept"`, `"value":"kept"`, `"val":"kept"`).Replace(s.read("terraform.tfstate"))
	require.NoError(t, os.WriteFile(statePath(s.dir), []byte(older), 0o600))
	_, stored := s.state().find("a-1")
	require.Equal(t, []any{0, "kept"}, []any{stored.SchemaVersion, stored.Attributes["val"]})

	assert.Empty(t, s.apply(p, runtime.SkipRefresh()))
	_, stored = s.state().find("a-1")
	assert.Equal(t, current, stored)
}

func TestOptionalBlockWhoseConditionIsKnownOnlyAtApply(t *testing.T) {
	for id, want := range map[string]any{"source-1": map[string]any{"create": "1m"}, "another": nil} {
		t.Run(id, func(t *testing.T) {
			s := newSite(t)
			p := func(s *infra.Scope) {
				source := infra.Add(s, "source", rec.Object{Name: infra.Str("source")})
				declare(rec.Object{Timeouts: infra.When(source.ID.Is(id), &rec.Object_Timeouts{Create: infra.Str("1m")})})(s)
			}
			s.apply(p)
			_, stored := s.state().find("a-1")
			assert.Equal(t, want, stored.Attributes["timeouts"])
			assert.True(t, s.plan(p).Empty())
		})
	}
}
