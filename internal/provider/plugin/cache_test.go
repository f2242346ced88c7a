package plugin

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/corbel-iac/corbel/internal/provider/plugin/wire"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// cachedProvider counts the schema calls that reach a provider.
type cachedProvider struct {
	executable Executable
	options    Options
	tally      string
}

func newCachedProvider(t *testing.T, env ...string) *cachedProvider {
	tally := filepath.Join(t.TempDir(), "tally")
	return &cachedProvider{Executable{Source: source("odd"), Hash: "h1:a/b+c="}, Options{CacheDir: t.TempDir(), Env: append(env, "ODD_TALLY="+tally)}, tally}
}

// callsAfterStart starts the provider once more.
func (p *cachedProvider) callsAfterStart(t *testing.T) int {
	t.Helper()
	started, err := Start(t.Context(), p.executable, p.options)
	require.NoError(t, err)
	defer started.Close()
	assert.Empty(t, started.ValidateResource(t.Context(), "fake_thing", thingNamed("a")))
	thing, err := started.Schema().Resources.Lookup("fake_thing")
	require.NoError(t, err)
	assert.NotNil(t, thing.Identity)
	tally, _ := os.ReadFile(p.tally)
	return len(tally)
}

func TestSchemaIsFetchedOncePerPackage(t *testing.T) {
	p := newCachedProvider(t)
	assert.Equal(t, 1, p.callsAfterStart(t))
	assert.Equal(t, 1, p.callsAfterStart(t))

	p.options.Descriptions = true
	absent := Executable{Path: "absent", Hash: p.executable.Hash}
	schema, err := LoadSchema(t.Context(), absent, p.options)
	require.NoError(t, err, "a cached schema needs no process")
	assert.Equal(t, "Where things go.", schema.Provider.Attributes["region"].Description)

	p.executable.Hash = "h1:other"
	assert.Equal(t, 2, p.callsAfterStart(t))
}

func TestAliasesThatStartTogetherShareOneSchemaCall(t *testing.T) {
	p := newCachedProvider(t)
	var aliases sync.WaitGroup
	for range 4 {
		aliases.Go(func() {
			started, err := Start(t.Context(), p.executable, p.options)
			if assert.NoError(t, err) {
				assert.NoError(t, started.Close())
			}
		})
	}
	aliases.Wait()
	assert.Equal(t, 1, p.callsAfterStart(t))
}

func TestProviderThatNeedsTheSchemaCallAlwaysGetsIt(t *testing.T) {
	p := newCachedProvider(t, "ODD_SCHEMA=needed")
	assert.Equal(t, 1, p.callsAfterStart(t))
	assert.Equal(t, 2, p.callsAfterStart(t))
}

func TestCachedSchemaFollowsTheEnvironment(t *testing.T) {
	p := newCachedProvider(t)
	for _, region := range []string{"", "north", "", "south"} {
		p.options.Env = append(p.options.Env, "FAKE_REGION="+region)
		schema, err := LoadSchema(t.Context(), p.executable, p.options)
		require.NoError(t, err)
		assert.Equal(t, region == "", schema.Provider.Attributes["region"].Required)
	}
	assert.Equal(t, 2, p.callsAfterStart(t))
}

func TestDamagedOrUnwritableCacheIsAMiss(t *testing.T) {
	p := newCachedProvider(t)
	p.callsAfterStart(t)
	entry := string(cacheFor(p.executable, p.options))
	content, err := os.ReadFile(entry)
	require.NoError(t, err)
	content[len(content)-2] ^= 1
	require.NoError(t, os.WriteFile(entry, content, 0o600))
	assert.Equal(t, 2, p.callsAfterStart(t))
	assert.Equal(t, 2, p.callsAfterStart(t), "the entry was written again")

	p.options.CacheDir = entry
	assert.Equal(t, 3, p.callsAfterStart(t))
}

func TestCacheKeepsFewEnvironmentsPerPackage(t *testing.T) {
	dir := t.TempDir()
	for i := range 2 * keptPerPackage {
		schemaCache(filepath.Join(dir, fmt.Sprint(i))).write(&wire.Schemas{Reply: &wire.SchemaReply{}})
	}
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, keptPerPackage)
}
