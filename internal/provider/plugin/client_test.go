package plugin

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
)

const patience, glance = time.Minute, 10 * time.Millisecond

func identity(id string) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal(id)})
}

func assertValue(t *testing.T, want, got cty.Value) {
	t.Helper()
	assert.True(t, want.RawEquals(got), "want %#v\ngot  %#v", want, got)
}

func TestBothProtocolsBehaveAlike(t *testing.T) {
	for name, protocol := range map[string]int{"five": 5, "six": 6} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			c := start(t, name, Options{Dir: dir})
			require.Equal(t, protocol, c.protocol)
			t.Run("schema", func(t *testing.T) { checkSchema(t, c.Schema()) })
			t.Run("validate and configure", func(t *testing.T) { checkConfiguration(t, c) })
			t.Run("lifecycle", func(t *testing.T) { checkLifecycle(t, c) })
			t.Run("upgrade", func(t *testing.T) { checkUpgrades(t, c) })
			t.Run("import and move", func(t *testing.T) { checkImportAndMove(t, c) })
			t.Run("only Stop cuts an apply short", func(t *testing.T) { checkStop(t, c, dir) })
		})
	}
}

func checkSchema(t *testing.T, s *provider.Schema) {
	assert.Equal(t, provider.Capabilities{PlanDestroy: true, MoveState: true}, s.Capabilities)
	assert.Equal(t, &schema.Attribute{Type: cty.String, Required: true}, s.Provider.Attributes["region"])
	assert.Equal(t, []string{"fake_thing"}, s.Resources.Names())
	assert.Equal(t, []string{"fake_surroundings"}, s.DataSources.Names())

	thing, err := s.Resources.Lookup("fake_thing")
	require.NoError(t, err)
	assert.Equal(t, map[string]*schema.Attribute{
		"id":     {Type: cty.String, Computed: true},
		"name":   {Type: cty.String, Required: true},
		"secret": {Type: cty.String, Optional: true, Sensitive: true, WriteOnly: true},
		"size":   {Type: cty.Number, Optional: true, Deprecated: true},
	}, thing.Block.Attributes)
	assert.Equal(t, []int64{2, 1}, []int64{thing.Version, thing.IdentityVersion})
	assert.True(t, thing.Identity.Attributes["id"].Required)

	again, _ := s.Resources.Lookup("fake_thing")
	assert.Same(t, thing, again)
	_, err = s.DataSources.Lookup("fake_thing")
	assert.ErrorIs(t, err, provider.ErrNoSuchType)
}

func checkConfiguration(t *testing.T, c *client) {
	ctx := t.Context()
	assert.ErrorContains(t, c.ValidateProvider(ctx, c.Schema().Provider.Empty()), "region: Missing Configuration")
	config := cty.ObjectVal(map[string]cty.Value{"region": cty.StringVal("north")})
	assert.Empty(t, c.ValidateProvider(ctx, config))
	assert.Equal(t, diag.List{{Severity: diag.Warning, Summary: "configured", Detail: "north for Terraform 1.11.5"}}, c.Configure(ctx, config))

	assert.Empty(t, c.ValidateResource(ctx, "fake_thing", set(thingNamed("a"), "secret", cty.StringVal("write-only"))))
	assert.Equal(t, diag.List{{Summary: "Bad name", Detail: "Choose another.", Attribute: `rule[0].tags["a.b"]`}},
		c.ValidateResource(ctx, "fake_thing", thingNamed("invalid")))
	assert.ErrorContains(t, c.ValidateResource(ctx, "fake_other", thingNamed("a")), "no such type: fake_other")
	assert.ErrorContains(t, c.ValidateResource(ctx, "fake_thing", cty.EmptyObjectVal), "does not fit the schema")

	data, _ := c.Schema().DataSources.Lookup("fake_surroundings")
	assert.ErrorContains(t, c.ValidateDataSource(ctx, "fake_surroundings", data.Block.Empty()), "variable: Missing Configuration")
}

func checkLifecycle(t *testing.T, c *client) {
	ctx := t.Context()
	proposed := set(thingNamed("a"), "size", cty.MustParseNumberVal("123456789012345678901234567890.5"))
	config := set(proposed, "secret", cty.StringVal("!"))
	plan, problems := c.Plan(ctx, provider.PlanRequest{TypeName: "fake_thing", Proposed: proposed, Config: config})
	require.Empty(t, problems)
	assertValue(t, set(proposed, "id", cty.UnknownVal(cty.String)), plan.Planned.State)
	assert.Equal(t, cty.NilVal, plan.Planned.Identity)
	assert.False(t, plan.LegacyTypeSystem)

	applied, problems := c.Apply(ctx, provider.ApplyRequest{TypeName: "fake_thing", Planned: plan.Planned, Config: config})
	require.Empty(t, problems)
	assertValue(t, set(proposed, "id", cty.StringVal("id-a!")), applied.New.State)

	read, problems := c.Read(ctx, "fake_thing", applied.New)
	assert.Equal(t, diag.List{{Severity: diag.Warning, Summary: "private", Detail: `"created"`}}, problems)
	assertValue(t, identity("id-a!"), read.Identity)
	assert.Equal(t, applied.New.Private, read.Private)

	plan, problems = c.Plan(ctx, provider.PlanRequest{TypeName: "fake_thing", Prior: read, Proposed: thingNamed("b"), Config: thingNamed("b")})
	require.Empty(t, problems)
	assert.Equal(t, []cty.Path{cty.GetAttrPath("name")}, plan.RequiresReplace)
	assertValue(t, identity("id-a!"), plan.Planned.Identity)

	deleted, problems := c.Apply(ctx, provider.ApplyRequest{TypeName: "fake_thing", Prior: read.State})
	require.Empty(t, problems)
	assertValue(t, cty.NullVal(proposed.Type()), deleted.New.State)
}

func checkUpgrades(t *testing.T, c *client) {
	for name, request := range map[string]provider.UpgradeRequest{
		"current":         {Version: 2, JSON: []byte(`{"name":"current","obsolete":1}`)},
		`{"title":"old"}`: {Version: 1, JSON: []byte(`{"title":"old"}`)},
		"flat":            {Version: 1, Flatmap: map[string]string{"title": "flat"}},
	} {
		request.TypeName = "fake_thing"
		state, problems := c.UpgradeState(t.Context(), request)
		require.Empty(t, problems)
		assertValue(t, thingNamed(name), state)
	}
	upgraded, problems := c.UpgradeIdentity(t.Context(), provider.UpgradeRequest{TypeName: "fake_thing", JSON: []byte(`{"key":1}`)})
	require.Empty(t, problems)
	assertValue(t, identity(`{"key":1}`), upgraded)
}

func checkImportAndMove(t *testing.T, c *client) {
	for _, request := range []provider.ImportRequest{{ID: "x"}, {Identity: identity("x")}} {
		request.TypeName = "fake_thing"
		imported, problems := c.Import(t.Context(), request)
		require.Empty(t, problems)
		require.Len(t, imported, 1)
		assert.Equal(t, "fake_thing", imported[0].TypeName)
		assertValue(t, cty.StringVal("x"), imported[0].Object.State.GetAttr("id"))
		assert.NotEmpty(t, imported[0].Object.Private)
	}
	moved, problems := c.Move(t.Context(), provider.MoveRequest{
		SourceProvider: "example.com/old/old", TargetTypeName: "fake_thing",
		Source:         provider.UpgradeRequest{TypeName: "old_thing", Version: 7, JSON: []byte(`{"a":1}`)},
		SourceIdentity: []byte(`{"b":2}`), SourcePrivate: []byte(`{"note":"NDI="}`),
	})
	require.Empty(t, problems)
	assertValue(t, thingNamed(`example.com/old/old old_thing 7 {"a":1} {"b":2} 42`), moved.State)
	assertValue(t, identity("moved"), moved.Identity)
}

func awaitFile(t *testing.T, path string) {
	t.Helper()
	require.Eventually(t, func() bool { _, err := os.Stat(path); return err == nil }, patience, glance)
}

func checkStop(t *testing.T, c *client, dir string) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorContains(t, c.ValidateResource(cancelled, "fake_thing", thingNamed("a")), "interrupted while provider")

	var applied provider.ApplyResponse
	done := make(chan diag.List)
	go func() {
		var problems diag.List
		applied, problems = c.Apply(cancelled, creation("wait"))
		done <- problems
	}()
	awaitFile(t, filepath.Join(dir, "waiting"))
	require.NoError(t, c.Stop(t.Context()))
	assert.EqualError(t, <-done, "Stopped")
	assert.False(t, applied.Lost)
	assertValue(t, cty.StringVal("id-wait"), applied.New.State.GetAttr("id"))
}

func TestUnusualReplies(t *testing.T) {
	c, ctx := start(t, "odd", Options{}), t.Context()

	t.Run("nested schemas", func(t *testing.T) {
		nest, err := c.Schema().Resources.Lookup("fake_nest")
		require.NoError(t, err)
		port := cty.Object(map[string]cty.Type{"port": cty.Number})
		assert.Equal(t, cty.Object(map[string]cty.Type{"any": cty.DynamicPseudoType, "ports": cty.Map(port), "rule": cty.Set(port)}), nest.Block.Type())
		assert.Equal(t, []int{1, 3}, []int{nest.Block.Blocks["rule"].MinItems, nest.Block.Blocks["rule"].MaxItems})
		_, err = c.Schema().Resources.Lookup("fake_broken")
		assert.EqualError(t, err, "the schema of fake_broken is invalid: rule: unknown nesting mode 0")
	})
	t.Run("keys that the schema lacks are dropped at any depth", func(t *testing.T) {
		stored := `{"obsolete":1,"any":{"value":"x","type":"string"},"ports":{"web":{"port":9007199254740993,"obsolete":1}},"rule":[{"port":2,"obsolete":1}]}`
		state, problems := c.UpgradeState(ctx, provider.UpgradeRequest{TypeName: "fake_nest", JSON: []byte(stored)})
		require.Empty(t, problems)
		assertValue(t, cty.NumberIntVal(9007199254740993), state.GetAttr("ports").Index(cty.StringVal("web")).GetAttr("port"))
		assertValue(t, cty.StringVal("x"), state.GetAttr("any"))
	})
	t.Run("a legacy plan larger than gRPC's default limit", func(t *testing.T) {
		large := thingNamed(strings.Repeat("x", 5<<20))
		plan, problems := c.Plan(ctx, provider.PlanRequest{TypeName: "fake_thing", Proposed: large, Prior: provider.Object{Private: []byte("p")}})
		require.Empty(t, problems)
		assert.True(t, plan.LegacyTypeSystem)
		assert.True(t, large.RawEquals(plan.Planned.State))
		assert.Equal(t, "p", string(plan.Planned.Private))
		assert.True(t, cty.GetAttrPath("a").IndexInt(0).IndexString("").Equals(plan.RequiresReplace[0]))
	})
	t.Run("an empty state is null", func(t *testing.T) {
		read, problems := c.Read(ctx, "fake_thing", provider.Object{})
		assert.Empty(t, problems)
		assert.True(t, read.State.IsNull())
	})
	t.Run("an undecodable or deferred reply is the provider's bug", func(t *testing.T) {
		notANumber := "\x84\xa2id\xc0\xa4name\xc0\xa6secret\xc0\xa4size\xcb\x7f\xf8\x00\x00\x00\x00\x00\x01"
		for _, reply := range []string{"\xa3abc", "\x84", notANumber, "defer"} {
			read, problems := c.Read(ctx, "fake_thing", provider.Object{Private: []byte(reply)})
			assert.ErrorContains(t, problems, "provider odd gave an invalid reply while reading fake_thing")
			assert.True(t, read.State.IsNull())
		}
	})
	t.Run("import by an identity that the type lacks", func(t *testing.T) {
		_, problems := c.Import(ctx, provider.ImportRequest{TypeName: "fake_nest", Identity: identity("x")})
		assert.ErrorContains(t, problems, "fake_nest has no identity")
	})
}

func TestProviderGetsItsSurroundingsAndStartsNoProviders(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Setenv("COLOUR", "ours")
	c := start(t, "six", Options{Dir: dir, Env: []string{"COLOUR=theirs"}})
	data, _ := c.Schema().DataSources.Lookup("fake_surroundings")
	for variable, want := range map[string]string{"COLOUR": "theirs", "PATH": "", "TF_LOG_SDK": "off", "TF_LOG_PROVIDER_SIX": "off", "CORBEL_BUNDLED_PROVIDER": ""} {
		state, problems := c.ReadDataSource(t.Context(), "fake_surroundings", set(data.Block.Empty(), "variable", cty.StringVal(variable)))
		require.Empty(t, problems)
		assert.Equal(t, want, state.GetAttr("value").AsString(), variable)
		assert.Equal(t, dir, state.GetAttr("dir").AsString())
		assert.Contains(t, state.GetAttr("nested").AsString(), "this process is itself a provider")
	}
}

func TestLogsFollowTFLog(t *testing.T) {
	logs := func(env ...string) string {
		path := filepath.Join(t.TempDir(), "log")
		file, err := os.Create(path)
		require.NoError(t, err)
		defer file.Close()
		require.NoError(t, start(t, "odd", Options{Env: append(env, "A=b"), Log: file}).Close())
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(text)
	}
	assert.Empty(t, logs())
	assert.Equal(t, `provider odd: {"@level":"warn","@message":"low on cheese"}`+"\n", logs("TF_LOG=warn"))
	assert.Contains(t, logs("TF_LOG=1"), "Received request")

	path := filepath.Join(t.TempDir(), "named")
	assert.Empty(t, logs("TF_LOG=DEBUG", "TF_LOG_PATH="+path))
	named, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(named), "[DEBUG] password")
	assert.NotContains(t, string(named), "Received request")
}

func BenchmarkPlan(b *testing.B) {
	c := start(b, "five", Options{})
	request := provider.PlanRequest{TypeName: "fake_thing", Proposed: thingNamed("a"), Config: thingNamed("a")}
	b.ReportAllocs()
	b.SetParallelism(5)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if _, problems := c.Plan(b.Context(), request); problems != nil {
				b.Error(problems)
			}
		}
	})
}
