package origin

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/bundled"
	"github.com/corbel-iac/corbel/internal/provider/install"
	_ "github.com/corbel-iac/corbel/providers/files"
)

const filesSource = "corbel-iac/files"

func source(t *testing.T, text string) addrs.Source {
	parsed, err := addrs.ParseSource(text)
	require.NoError(t, err)
	return parsed
}

func TestPublishedVersions(t *testing.T) {
	older, _ := bundled.Lookup(source(t, filesSource))
	newer := older
	older.Version, newer.Version = "1.4.0", "2.1.0"
	mirror, locked := t.TempDir(), t.TempDir()
	require.NoError(t, bundled.WriteMirror(mirror, []bundled.Provider{older, newer}))
	lock := "provider \"" + older.Source.String() + "\" {\n  version = \"1.4.0\"\n}\n"
	require.NoError(t, os.WriteFile(filepath.Join(locked, install.LockFileName), []byte(lock), 0o600))
	options := install.Options{PluginDir: mirror, Environ: []string{"CORBEL_CACHE_DIR=" + t.TempDir()}}

	for _, c := range []struct{ dir, suffix, version, constraint string }{
		{mirror, "", "2.1.0", ""},
		{mirror, "@1.4.0", "1.4.0", ""},
		{mirror, "@1", "1.4.0", ""},
		{mirror, "@2.1", "2.1.0", ""},
		{mirror, "@v1.4.0", "1.4.0", ""},
		{mirror, "@~> 1.0", "1.4.0", "~> 1.0"},
		{locked, "", "1.4.0", ""},
		{locked, "@latest", "2.1.0", ""},
	} {
		options.Dir = c.dir
		bindings, err := Published(t.Context(), filesSource+c.suffix, options)
		require.NoError(t, err, c)
		assert.Equal(t, c.version, bindings.Version, c)
		assert.Equal(t, c.constraint, bindings.Constraint, c)
		assert.Equal(t, filesSource, bindings.Source.String(), "the source stays as it was written")
		assert.NotEmpty(t, bindings.Schema.Provider.Description)
	}

	for argument, want := range map[string]string{
		"files":                           "such as ./provider",
		"corbel-iac/files@":               "lacks its version",
		"corbel-iac/files@3.0.0":          "2.1.0",
		"corbel-iac/files@newest":         "newest",
		"corbel-iac/absent":               "corbel-iac/absent",
		addrs.BuiltIn.String() + "@1.0.0": "has no versions",
	} {
		_, err := Published(t.Context(), argument, options)
		assert.ErrorContains(t, err, want)
	}
}

func TestProviderSeesNoneOfTheUsersSettings(t *testing.T) {
	t.Setenv("AWS_REGION", "eu-west-1")
	assert.NotContains(t, neutralEnviron(), "AWS_REGION=eu-west-1")
	assert.Contains(t, neutralEnviron(), "PATH="+os.Getenv("PATH"))
}

func TestBundledTakesThePackagesOwnProvider(t *testing.T) {
	t.Setenv("GOOS", "plan9")
	bindings, err := Bundled(t.Context(), "testdata/several", "")
	require.NoError(t, err)
	assert.Equal(t, "example.com/shop/files", bindings.Source.String())
	assert.Equal(t, "0.2.0", bindings.Version)
	assert.Equal(t, "github.com/corbel-iac/corbel/cmd/corbel/internal/gen/origin/testdata/several", bindings.Implementation)
	assert.Equal(t, []string{"rec_object"}, bindings.Schema.Resources.Names())
	left, err := os.ReadDir("testdata/several")
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestBundledSaysWhatIsWrongWithThePackage(t *testing.T) {
	for dir, want := range map[string]string{
		"testdata/none":         "call bundle.Register",
		"testdata/none/none.go": "is not a directory",
		"testdata/absent":       "is not a directory",
		"testdata/broken":       "broken.go:4",
		"testdata":              "no Go files",
		"../../..":              "a package of its own",
		t.TempDir():             "go.mod",
	} {
		_, err := Bundled(t.Context(), dir, "")
		assert.ErrorContains(t, err, want)
	}
}

func TestChoosingAmongProviders(t *testing.T) {
	a, b := bundled.Provider{Source: source(t, "shop/a"), Package: "p"}, bundled.Provider{Source: source(t, "shop/b"), Package: "p"}
	chosen, err := choose([]bundled.Provider{a}, "importer", "")
	require.NoError(t, err)
	assert.Equal(t, a, chosen)
	chosen, err = choose([]bundled.Provider{a, b}, "p", "shop/b")
	require.NoError(t, err)
	assert.Equal(t, b, chosen)
	for _, wanted := range []string{"", "shop/c"} {
		_, err = choose([]bundled.Provider{a, b}, "p", wanted)
		assert.ErrorContains(t, err, "registers shop/a and shop/b: choose with --provider")
	}
}
