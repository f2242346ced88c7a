//go:build acceptance && unix

package plugin

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
)

func published(t testing.TB, name string) Executable {
	paths, err := filepath.Glob(filepath.Join(lab.Mirror(t), "*", "*", name, "*", "*", "terraform-provider-*"))
	require.NoError(t, err)
	require.Len(t, paths, 1)
	return Executable{Source: addrs.Source{Namespace: "hashicorp", Type: name}, Path: paths[0], Hash: name}
}

func startPublished(t testing.TB, name, cacheDir string) *client {
	p, err := Start(t.Context(), published(t, name), Options{Env: []string{"GOGC=" + os.Getenv("GOGC")}, CacheDir: cacheDir})
	require.NoError(t, err)
	t.Cleanup(func() { _ = p.Close() })
	return p.(*client)
}

func TestAcceptanceEverySchemaOfPublishedProvidersDecodes(t *testing.T) {
	for name, protocol := range map[string]int{"kubernetes": 6, "vault": 5, "tls": 5, "cloudflare": 5} {
		t.Run(name, func(t *testing.T) {
			c := startPublished(t, name, "")
			assert.Equal(t, protocol, c.protocol)
			for _, catalog := range []provider.Catalog{c.Schema().Resources, c.Schema().DataSources} {
				require.NotEmpty(t, catalog.Names())
				for _, typeName := range catalog.Names() {
					found, err := catalog.Lookup(typeName)
					require.NoError(t, err)
					assert.NotEmpty(t, found.Block.Type().AttributeTypes(), typeName)
				}
			}
		})
	}
}

func TestAcceptanceWriteOnlyIsReadInBothProtocols(t *testing.T) {
	for name, typeName := range map[string]string{"kubernetes": "kubernetes_secret_v1", "vault": "vault_kv_secret_v2"} {
		found, err := startPublished(t, name, "").Schema().Resources.Lookup(typeName)
		require.NoError(t, err)
		attribute := map[string]string{"kubernetes": "data_wo", "vault": "data_json_wo"}[name]
		assert.True(t, found.Block.Attributes[attribute].WriteOnly, name)
		assert.False(t, found.Block.Attributes["id"].WriteOnly, name)
	}
}

func TestAcceptanceOldProviderValidatesAndLeavesNoSocket(t *testing.T) {
	temporary := shortTempDir(t)
	p, err := Start(t.Context(), published(t, "cloudflare"), Options{Env: []string{"TMPDIR=" + temporary}})
	require.NoError(t, err)
	defer p.Close()
	assertEmptyDir(t, temporary)

	zone, err := p.Schema().Resources.Lookup("cloudflare_zone")
	require.NoError(t, err)
	assert.Nil(t, zone.Identity)
	config := set(zone.Block.Empty(), "zone", cty.UnknownVal(cty.String).RefineNotNull())
	assert.Empty(t, p.ValidateResource(t.Context(), "cloudflare_zone", config))
	assert.ErrorContains(t, p.ValidateResource(t.Context(), "cloudflare_zone", set(config, "plan", cty.StringVal("gold"))), "plan")
	_, problems := p.Move(t.Context(), provider.MoveRequest{TargetTypeName: "cloudflare_zone"})
	assert.ErrorContains(t, problems, "provider cloudflare does not support moving an object to cloudflare_zone")
}

func TestAcceptanceLifecycleOnACachedSchema(t *testing.T) {
	cache, ctx := t.TempDir(), t.Context()
	require.NoError(t, startPublished(t, "random", cache).Close())
	c := startPublished(t, "random", cache)
	require.Empty(t, c.Configure(ctx, cty.EmptyObjectVal))
	password, err := c.Schema().Resources.Lookup("random_password")
	require.NoError(t, err)

	config := set(password.Block.Empty(), "length", cty.NumberIntVal(12))
	plan, problems := c.Plan(ctx, provider.PlanRequest{TypeName: "random_password", Proposed: config, Config: config})
	require.Empty(t, problems)
	applied, problems := c.Apply(ctx, provider.ApplyRequest{TypeName: "random_password", Planned: plan.Planned, Config: config})
	require.Empty(t, problems)
	assert.Len(t, applied.New.State.GetAttr("result").AsString(), 12)
}

func TestAcceptanceOnlyFrameworkProvidersAreSwept(t *testing.T) {
	for name, want := range map[string]bool{"null": true, "tls": true, "vault": false, "kubernetes": false, "cloudflare": false} {
		assert.Equal(t, want, usesOnlyFramework(published(t, name).Path), name)
	}
}

func TestAcceptanceUtilitiesWorkOnAfterASweep(t *testing.T) {
	for _, test := range []struct {
		provider, typeName, argument string
		value                        cty.Value
	}{
		{"local", "local_file", "content", cty.StringVal("a")},
		{"null", "null_resource", "triggers", cty.MapValEmpty(cty.String)},
		{"random", "random_pet", "length", cty.NumberIntVal(2)},
		// This one gives up if its context is cancelled.
		{"time", "time_sleep", "create_duration", cty.StringVal("50ms")},
		{"tls", "tls_private_key", "algorithm", cty.StringVal("ED25519")},
	} {
		t.Run(test.provider, func(t *testing.T) {
			p, err := Start(t.Context(), published(t, test.provider), Options{Env: []string{"A=b"}})
			require.NoError(t, err)
			defer p.Close()
			c := p.(*client)
			require.True(t, c.sweeper.harmless())
			require.Empty(t, c.Configure(t.Context(), c.Schema().Provider.Empty()))
			resource, err := c.Schema().Resources.Lookup(test.typeName)
			require.NoError(t, err)
			config := set(resource.Block.Empty(), test.argument, test.value)
			if test.provider == "local" {
				config = set(config, "filename", cty.StringVal(filepath.Join(t.TempDir(), "file")))
			}

			plan, problems := c.Plan(t.Context(), provider.PlanRequest{TypeName: test.typeName, Proposed: config, Config: config})
			require.Empty(t, problems)
			c.sweeper.sweep()
			applied, problems := c.Apply(t.Context(), provider.ApplyRequest{TypeName: test.typeName, Planned: plan.Planned, Config: config})
			require.Empty(t, problems)
			assert.NotEmpty(t, applied.New.State.GetAttr("id").AsString())
		})
	}
}

// BenchmarkStart is the cost of starting and ending the null provider, its schema cached.
func BenchmarkStart(b *testing.B) {
	cache := b.TempDir()
	for b.Loop() {
		require.NoError(b, startPublished(b, "null", cache).Close())
	}
}

// BenchmarkNullResource is the cost of planning and creating one null_resource.
func BenchmarkNullResource(b *testing.B) {
	c := startPublished(b, "null", "")
	triggers := cty.MapVal(map[string]cty.Value{"parent": cty.StringVal("1234567890")})
	config := cty.ObjectVal(map[string]cty.Value{"id": cty.NullVal(cty.String), "triggers": triggers})
	b.ReportAllocs()
	b.SetParallelism(5)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			plan, _ := c.Plan(b.Context(), provider.PlanRequest{TypeName: "null_resource", Proposed: config, Config: config})
			if _, problems := c.Apply(b.Context(), provider.ApplyRequest{TypeName: "null_resource", Planned: plan.Planned, Config: config}); problems != nil {
				b.Error(problems)
			}
		}
	})
	b.StopTimer()
	require.NoError(b, c.Close())
	state := c.process.cmd.ProcessState
	b.ReportMetric(float64(state.UserTime()+state.SystemTime())/float64(b.N), "provider-ns/op")
}
