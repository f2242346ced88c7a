package install

import (
	"archive/zip"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/corbel-iac/corbel/internal/addrs"
)

const mirroredBox = addrs.TerraformHost + "/acme/box"

func TestThePluginDirIsTheOnlySource(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "9.0.0")
	s.publish("other", "1.0.0")
	p.configure("not { even valid")
	p.setenv("CORBEL_PLUGIN_DIR", "plugins")
	assert.Contains(t, p.fail("acme/box"), "That directory does not exist")

	mirror := filepath.Join(p.Dir, "plugins")
	executable := unpacked(t, mirror, mirroredBox, "1.0.0", platform)
	unpacked(t, mirror, mirroredBox, "2.0.0", otherPlatform)
	assert.Contains(t, p.fail("acme/box 2.0.0"), "It has builds for "+otherPlatform)
	assert.Contains(t, p.fail("acme/other"), filepath.Join("acme", "other", "VERSION", platform))

	hosts, err := Hosts(need(t, "acme/box", "acme/other"), p.Options)
	require.NoError(t, err)
	box := p.install("acme/box")
	assert.Equal(t, executable, box.Executable)
	assert.Equal(t, mirroredBox, box.Source.String())
	assert.Equal(t, []addrs.Source{box.Source, {Host: addrs.OpenTofuHost, Namespace: "acme", Type: "other"}}, hosts)
	assert.Empty(t, s.takeRequests())

	p.PluginDir = t.TempDir()
	unpacked(t, p.PluginDir, mirroredBox, "3.0.0", platform)
	assert.Contains(t, p.fail("acme/box"), "Available: 3.0.0. Make the locked version available, or run init --upgrade")
}

func TestAPackedMirrorMeetsARegistrysLockFile(t *testing.T) {
	s, p := setup(t)
	archive := s.files[s.publish("box", "1.0.0").archive]
	first := p.install("acme/box")

	p.PluginDir = t.TempDir()
	p.setenv("CORBEL_CACHE_DIR", t.TempDir())
	path := write(t, filepath.Join(p.PluginDir, mirroredBox, "terraform-provider-box_1.0.0_"+platform+".zip"), string(archive))
	second := p.install("acme/box")
	assert.Equal(t, first.Source, second.Source)
	assert.Equal(t, "1.0.0", read(t, second.Executable))

	write(t, path, string(packageOf(t, "box", "changed")))
	assert.Contains(t, p.fail("acme/box"), "matches none of the hashes in the lock file")
}

const networkMirrorOnly = `provider_installation {
  network_mirror { url = "https://mirror.example/mirror" }
}`

func TestANetworkMirror(t *testing.T) {
	// A directory entry makes the archive's h1: hash differ from that of its contents.
	archive := zipOf(t, func(w *zip.Writer) {
		addFile(t, w, "docs/", "")
		addFile(t, w, "terraform-provider-box", "mirrored")
	})
	packed, err := dirhash.HashZip(write(t, filepath.Join(t.TempDir(), "box.zip"), string(archive)), dirhash.Hash1)
	require.NoError(t, err)
	for name, hashes := range map[string][]string{"no hash": nil, "zh": {"h9:future", zipHash(archive)}, "h1": {packed}} {
		t.Run(name, func(t *testing.T) {
			s, p := setup(t)
			s.token = "s3cret"
			p.setenv("TF_TOKEN_mirror_example", s.token)
			p.configure(networkMirrorOnly)
			path := s.mirror(addrs.TerraformHost, "box", "1.0.0", archive, hashes...)
			// Object stores answer so for a missing file.
			s.handle("/mirror/"+addrs.OpenTofuHost+"/acme/box/index.json", func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(http.StatusForbidden)
			})
			box := p.install("acme/box")
			assert.Equal(t, "mirrored", read(t, box.Executable))
			assert.ElementsMatch(t, []string{box.Hash, packed, zipHash(archive)}, p.locks()[box.Source].Hashes)
			assert.Equal(t, []string{""}, s.takeRequests()[path])
		})
	}
}

func TestANetworkMirrorsHashesAreChecked(t *testing.T) {
	for _, hash := range []string{"h1:other", "zh:other"} {
		s, p := setup(t)
		p.configure(networkMirrorOnly)
		s.mirror(addrs.OpenTofuHost, "box", "1.0.0", packageOf(t, "box", ""), hash)
		assert.Contains(t, p.fail("acme/box"), "does not match its published checksum")
	}
}

func TestIncludeAndExcludeChooseTheMethod(t *testing.T) {
	s, p := setup(t)
	mirror := t.TempDir()
	for _, name := range []string{"box", "crate", "barred"} {
		s.publish(name, "2.0.0")
		unpacked(t, mirror, addrs.TerraformHost+"/acme/"+name, "1.0.0", platform)
	}
	p.configure(fmt.Sprintf(`provider_installation {
  filesystem_mirror {
    path    = %q
    include = ["acme/box", "acme/crate"]
  }
  direct { exclude = [%q, "acme/barred"] }
}`, mirror, mirroredBox))
	assert.Equal(t, "1.0.0", p.install("acme/box").Version)
	assert.Equal(t, "2.0.0", p.install("acme/crate").Version, "the newest of all methods")
	assert.Contains(t, p.fail("acme/barred"), "no method in provider_installation covers it")
}

func TestAnImpliedMirrorKeepsItsProvidersOffTheNetwork(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "2.0.0")
	s.publish("crate", "2.0.0")
	unpacked(t, filepath.Join(p.Dir, "terraform.d", "plugins"), mirroredBox, "1.0.0", platform)
	assert.Equal(t, "1.0.0", p.install("acme/box").Version)
	assert.Empty(t, s.takeRequests())
	assert.Equal(t, "2.0.0", p.install("acme/crate").Version)
}

func TestAMissingConfigurationFileStopsOnlyALookUp(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	s.publish("crate", "1.0.0")
	p.install("acme/box")
	p.setenv("TF_CLI_CONFIG_FILE", filepath.Join(p.home, "missing.tfrc"))
	p.install("acme/box")
	assert.Contains(t, p.fail("acme/box", "acme/crate"), "missing.tfrc does not exist")
}

func TestDevOverridesWarnAndStayOutOfTheLockFile(t *testing.T) {
	_, p := setup(t)
	executable := unpacked(t, t.TempDir(), "box", "dev", "bin")
	p.configure(fmt.Sprintf(`provider_installation {
  dev_overrides { "acme/box" = %q }
}`, filepath.Dir(executable)))
	assert.Equal(t, executable, p.install("acme/box ~> 1.0").Executable)
	assert.Contains(t, p.said(Warning), "running the unverified build")
	assert.NoFileExists(t, p.lockPath())
}
