package install

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/addrs"
)

func TestALockedAndCachedProviderNeedsNoNetwork(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	first := p.install("acme/box")
	annotated := "# Reviewed.\r\n" + strings.ReplaceAll(read(t, p.lockPath()), "\n", "\r\n")
	write(t, p.lockPath(), annotated)
	s.Close()

	assert.Equal(t, first, p.install("acme/box"))
	assert.Empty(t, p.events)
	assert.Equal(t, annotated, read(t, p.lockPath()))
}

func TestOnlyUpgradeMovesAVersion(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	old := p.install("acme/box")
	s.publish("box", "1.1.0")
	p.setenv("CORBEL_CACHE_DIR", t.TempDir())
	assert.Equal(t, "1.0.0", p.install("acme/box ~> 1.0").Version)

	message := p.fail("acme/box >= 1.1")
	assert.Regexp(t, `version 1.0.0 is locked in .*lock.hcl:4, but does not meet ">= 1.1"`, message)
	assert.Contains(t, message, "init --upgrade")

	p.Upgrade = true
	assert.Equal(t, "1.1.0", p.install("acme/box >= 1.1").Version)
	assert.NotContains(t, p.locks()[old.Source].Hashes, old.Hash)
}

func TestALockFileFromAnotherPlatformGainsOurHash(t *testing.T) {
	s, p := setup(t)
	ours := zipHash(s.files[s.publish("box", "1.0.0").archive])
	write(t, p.lockPath(), `provider "`+addrs.OpenTofuHost+`/acme/box" {
  version = "1.0.0"
  hashes  = ["h1:another+platform=", "h9:future", "`+ours+`"]
}`)
	box := p.install("acme/box")
	assert.Subset(t, p.locks()[box.Source].Hashes, []string{"h1:another+platform=", "h9:future", ours, box.Hash})

	before := read(t, p.lockPath())
	p.Upgrade = true
	p.install("acme/box")
	assert.Equal(t, before, read(t, p.lockPath()))
}

func TestAValidlySignedReplacementIsRefused(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	p.install("acme/box")
	s.publishArchives("box", "1.0.0", map[string][]byte{platform: packageOf(t, "box", "replaced")})

	// Another project, with no lock file, brings the replacement into a shared cache.
	other := newProject(t, s)
	other.install("acme/box")
	p.setenv("CORBEL_CACHE_DIR", other.cache)
	for _, p.Upgrade = range []bool{false, true} {
		assert.Regexp(t, `lock.hcl:4: provider acme/box: version 1.0.0 .* matches none of the hashes in the lock file`, p.fail("acme/box"))
	}
}

func TestOnlyPruneDropsEntries(t *testing.T) {
	s, p := setup(t)
	for _, name := range []string{"used", "kept", "stale"} {
		s.publish(name, "1.0.0")
		p.install("acme/" + name)
	}
	assert.Len(t, p.locks(), 3)

	p.Prune, p.Keep = true, []addrs.Source{{Namespace: "acme", Type: "kept"}}
	p.install("acme/used")
	assert.ElementsMatch(t, slices.Collect(maps.Keys(p.locks())), []addrs.Source{
		{Host: addrs.OpenTofuHost, Namespace: "acme", Type: "used"}, {Host: addrs.OpenTofuHost, Namespace: "acme", Type: "kept"},
	})
}

func TestNoRequirementsMakeNoLockFile(t *testing.T) {
	_, p := setup(t)
	_, err := Providers(t.Context(), nil, p.Options)
	require.NoError(t, err)
	assert.NoFileExists(t, p.lockPath())
}

func TestMatchingRequirementsShareOneEntry(t *testing.T) {
	for _, host := range []string{addrs.OpenTofuHost, addrs.TerraformHost} {
		s, p := setup(t)
		s.publish("box", "1.0.0")
		s.publish("box", "2.0.0")
		providers, err := Providers(t.Context(), need(t, "acme/box >= 1", host+"/acme/box < 2"), p.Options)
		require.NoError(t, err)
		assert.Equal(t, providers[0], providers[1])
		assert.Equal(t, host, providers[1].Source.Host)
		assert.Equal(t, ">= 1.0.0, < 2.0.0", p.locks()[providers[0].Source].Constraints)
	}
}

func TestADamagedLockFileIsLeftAlone(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	write(t, p.lockPath(), "\n<<<<<<< HEAD\n")
	assert.Contains(t, p.fail("acme/box"), "lock.hcl:2: the lock file is not valid")
}

func TestALinkedLockFileStaysLinked(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	shared := write(t, filepath.Join(p.home, "shared.hcl"), "")
	require.NoError(t, os.Symlink(shared, p.lockPath()))
	p.install("acme/box")
	assert.Contains(t, read(t, shared), "acme/box")
}

func TestALockOnTerraformsRegistryIsMetByOpenTofus(t *testing.T) {
	s := newServer(t)
	box := s.publish("box", "1.0.0")
	s.publish("box", "2.0.0")
	for _, path := range []string{"/v1/acme/box/versions", box.release} {
		s.set(strings.Replace(path, "acme", "hashicorp", 1), s.files[path])
	}
	locked := func(name, hash string) *project {
		p := newProject(t, s)
		write(t, p.lockPath(), "provider \""+addrs.TerraformHost+"/"+name+"\" {\n  version = \"1.0.0\"\n  hashes = [\""+hash+"\"]\n}\n")
		return p
	}
	genuine, other := zipHash(s.files[box.archive]), zipHash([]byte("another build"))

	for name, hash := range map[string]string{"acme/box": genuine, "hashicorp/box": other} {
		p := locked(name, hash)
		installed := p.install(name)
		assert.Equal(t, addrs.OpenTofuHost+"/"+name+" 1.0.0", installed.Source.String()+" "+installed.Version)
		assert.Contains(t, p.said(Warning), "version 1.0.0 is taken from "+addrs.OpenTofuHost)
		assert.Len(t, p.locks(), 1)
		assert.Contains(t, p.locks()[installed.Source].Hashes, genuine)
		assert.NotContains(t, p.locks()[installed.Source].Hashes, other)
		p.install(name)
		assert.Empty(t, p.events)
	}
	assert.Contains(t, locked("acme/box", other).fail("acme/box"), "matches none of the hashes")
	upgrading := locked("acme/box", genuine)
	upgrading.Upgrade = true
	upgrading.configure("provider_installation {\n  direct {}\n}")
	assert.Equal(t, "2.0.0", upgrading.install("acme/box").Version)
	assert.NotContains(t, s.takeRequests(), "/terraform/acme/box/versions")

	spelt := locked("acme/box", genuine)
	assert.Equal(t, addrs.TerraformHost, spelt.install(addrs.TerraformHost+"/acme/box").Source.Host)
	assert.Contains(t, s.takeRequests(), "/terraform/acme/box/versions")
	assert.Empty(t, spelt.said(Warning))
}
