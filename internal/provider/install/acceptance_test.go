//go:build acceptance

package install

import (
	"archive/zip"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// realPackage is an archive of one of the lab's unmodified providers.
func realPackage(t *testing.T, name, version string) []byte {
	executables, err := filepath.Glob(filepath.Join(lab.Mirror(t), "*", "hashicorp", name, version, platform, "*"))
	require.NoError(t, err)
	require.Len(t, executables, 1)
	return zipOf(t, func(w *zip.Writer) {
		addFile(t, w, filepath.Base(executables[0]), read(t, executables[0]))
		addFile(t, w, "docs/", "")
		addFile(t, w, "docs/README", "A directory changes the hash of an archive, but not that of its contents.")
	})
}

// twins is Corbel and OpenTofu in one directory, with one CLI configuration file.
type twins struct {
	*project
	tofu lab.Tofu
}

func newTwins(t *testing.T, s *server, settings, source, constraint string) twins {
	p := newProject(t, s)
	p.configure(settings)
	authority := write(t, filepath.Join(p.home, "authority.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})))
	write(t, filepath.Join(p.Dir, "main.tf"), fmt.Sprintf(`terraform {
  required_providers {
    %s = { source = %q, version = %q }
  }
}`, filepath.Base(source), source, constraint))
	return twins{p, lab.Tofu{Dir: p.Dir, Env: append([]string{"SSL_CERT_FILE=" + authority}, p.Environ...)}}
}

// entries is the lock file without its opening comment.
func (tw twins) entries() string {
	_, entries, _ := strings.Cut(read(tw.t, tw.lockPath()), "\n\n")
	return entries
}

func TestAcceptanceLockFilesPassBothWays(t *testing.T) {
	s := newServer(t)
	s.key, s.token = newKey(t, packet.Config{RSABits: 2048}), lab.Secret
	host := s.Listener.Addr().String()
	archive := realPackage(t, "random", "3.9.0")
	s.publishArchives("random", "3.9.0", map[string][]byte{platform: archive, otherPlatform: packageOf(t, "random", "")})
	s.publish("random", "4.0.0")
	s.mirror("firm.example", "random", "3.9.0", archive, zipHash(archive))
	packed := t.TempDir()
	write(t, filepath.Join(packed, "firm.example/acme/random", "terraform-provider-random_3.9.0_"+platform+".zip"), string(archive))

	const wanted = "< 4, ~> 3.1"
	for name, method := range map[string]string{
		"registry":          "direct {}",
		"network mirror":    fmt.Sprintf("network_mirror { url = %q }", s.URL+"/mirror/"),
		"filesystem mirror": fmt.Sprintf("filesystem_mirror { path = %q }", packed),
	} {
		t.Run(name, func(t *testing.T) {
			settings := fmt.Sprintf("credentials %q { token = %q }\nprovider_installation {\n%s\n}", host, s.token, method)
			source := "firm.example/acme/random"
			if name == "registry" {
				source = host + "/acme/random"
			}
			ours := newTwins(t, s, settings, source, wanted)
			random := ours.install(source + " " + wanted)
			assert.NotContains(t, ours.tofu.Run(t, "init", "-lockfile=readonly"), "Warning")
			assert.Contains(t, ours.tofu.Run(t, "providers", "schema", "-json"), "random_password")

			theirs := newTwins(t, s, settings, source, wanted)
			theirs.tofu.Run(t, "init")
			written := read(t, theirs.lockPath())
			assert.Equal(t, random.Hash, theirs.install(source+" "+wanted).Hash)
			assert.Equal(t, written, read(t, theirs.lockPath()), "OpenTofu's file needs no change")
			if name == "registry" {
				assert.Equal(t, theirs.entries(), ours.entries())
			}
		})
	}
}

func TestAcceptanceConstraintsMeanWhatTheyDoToOpenTofu(t *testing.T) {
	s := newServer(t)
	for _, version := range []string{"1.0.0", "1.2.0", "1.2.5", "1.10.0", "2.0.0-rc1", "2.0.0", "2.1.0-beta"} {
		s.publish("box", version)
	}
	source := s.Listener.Addr().String() + "/acme/box"
	for _, text := range []string{
		"~> 1", "~> 1.2", "~> 1.2.0", "1.2", "= 2.0.0-rc1", ">= 2.0.0-rc1", "< 2", "<= 1.2", "> 1.2, != 2, != 1.10",
		"!= 1.2.5, < 1.2.5, <= 1.2.5, >= 1.2, ~> 1.2, ~> 1.2.0, 1.2.0, >= 1.2.0, > 1",
	} {
		ours, theirs := newTwins(t, s, "", source, text), newTwins(t, s, "", source, text)
		ours.install(source + " " + text)
		theirs.tofu.Run(t, "init")
		assert.Equal(t, theirs.entries(), ours.entries(), text)
	}
}

func TestAcceptanceAnUnpackedMirrorHashesAsInOpenTofu(t *testing.T) {
	sources, err := filepath.Glob(filepath.Join(lab.Mirror(t), "*", "hashicorp", "null"))
	require.NoError(t, err)
	require.Len(t, sources, 1)
	source, err := filepath.Rel(lab.Mirror(t), sources[0])
	require.NoError(t, err)

	tw := newTwins(t, newServer(t), "", source, "~> 3.0")
	tw.PluginDir, tw.tofu.Env = lab.Mirror(t), nil
	tw.install("hashicorp/null ~> 3.0")
	ours := tw.entries()
	require.NoError(t, os.Remove(tw.lockPath()))
	tw.tofu.Run(t, "init")
	assert.Equal(t, tw.entries(), ours)
}

func TestAcceptanceProcessesShareTheCacheAndRunWhatTheyInstalled(t *testing.T) {
	s := newServer(t)
	release := s.publishArchives("random", "3.9.0", map[string][]byte{platform: realPackage(t, "random", "3.9.0")})
	source := s.Listener.Addr().String() + "/acme/random"
	tw, corbel := newTwins(t, s, "", source, ""), lab.Build(t, "./cmd/corbel")
	generate := func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "random")
		cmd := exec.CommandContext(t.Context(), corbel, "gen", source, "--out", out)
		cmd.Dir, cmd.Env = tw.Dir, tw.tofu.Env
		printed, err := cmd.CombinedOutput()
		assert.NoError(t, err, "%s", printed)
		assert.FileExists(t, filepath.Join(out, "password_gen.go"))
	}
	var racers sync.WaitGroup
	for range 4 {
		racers.Go(func() { generate(t) })
	}
	racers.Wait()
	assert.NotEmpty(t, s.takeRequests()[release.archive])
	generate(t)
	assert.Empty(t, s.takeRequests()[release.archive])
}
