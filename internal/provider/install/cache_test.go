package install

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProjectsShareOneDownload(t *testing.T) {
	s, p := setup(t)
	box := s.publish("box", "1.0.0")
	other := newProject(t, s)
	other.Environ = p.Environ
	assert.Equal(t, p.install("acme/box"), other.install("acme/box"))
	assert.Len(t, s.takeRequests()[box.archive], 1)
	assert.Equal(t, read(t, p.lockPath()), read(t, other.lockPath()))
}

// Calls share nothing but the file system, as processes do.
func TestRacingInstallsAllSucceed(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	p.Progress = nil
	requirements := need(t, "acme/box")
	var racers sync.WaitGroup
	for range 12 {
		racers.Go(func() {
			providers, err := Providers(t.Context(), requirements, p.Options)
			if assert.NoError(t, err) {
				content, err := os.ReadFile(providers[0].Executable)
				assert.NoError(t, err)
				assert.Equal(t, "1.0.0", string(content))
			}
		})
	}
	racers.Wait()
	assert.Len(t, p.locks(), 1)
	leftovers, err := filepath.Glob(filepath.Join(p.cache, stagePrefix+"*"))
	require.NoError(t, err)
	assert.Empty(t, leftovers)
}

func TestAChangedCachedPackageIsNeverReturned(t *testing.T) {
	for name, damage := range map[string]func(*testing.T, string){
		"rewritten":  func(t *testing.T, executable string) { write(t, executable, "6.6.6") },
		"removed":    func(t *testing.T, executable string) { require.NoError(t, os.Remove(executable)) },
		"added file": func(t *testing.T, executable string) { write(t, executable+".extra", "") },
	} {
		t.Run(name, func(t *testing.T) {
			s, p := setup(t)
			s.publish("box", "1.0.0")
			box := p.install("acme/box")
			damage(t, box.Executable)

			online := p.Transport
			p.Transport = newServer(t).transport()
			p.fail("acme/box")

			p.Transport = online
			assert.Equal(t, box, p.install("acme/box"))
			assert.Contains(t, p.said(Warning), "has been changed")
			assert.Equal(t, "1.0.0", read(t, box.Executable))
			assert.NoFileExists(t, box.Executable+".extra")
		})
	}
}

func TestAChangedMirrorBinaryIsRefused(t *testing.T) {
	_, p := setup(t)
	p.PluginDir = t.TempDir()
	executable := unpacked(t, p.PluginDir, mirroredBox, "1.0.0", platform)
	require.NoError(t, os.Chtimes(executable, unpackedTime, unpackedTime))
	p.install("acme/box")
	write(t, executable, "6.6.6")
	assert.Contains(t, p.fail("acme/box"), "matches none of the hashes in the lock file, so it was not started")
}

func TestAHashIsRememberedWhileTheFileIsUnchanged(t *testing.T) {
	dir, records := t.TempDir(), t.TempDir()
	computes := func() (computed bool) {
		m := &memory{dir: records}
		defer m.save()
		hash, err := m.remembered(dir, []string{"file"}, func() (string, error) {
			computed = true
			return "h1:hash", nil
		})
		require.NoError(t, err)
		assert.Equal(t, "h1:hash", hash)
		return computed
	}
	date := func(path string, at time.Time) { require.NoError(t, os.Chtimes(path, at, at)) }

	path := write(t, filepath.Join(dir, "file"), "one")
	date(path, unpackedTime)
	assert.True(t, computes())
	assert.False(t, computes())

	date(path, unpackedTime.Add(time.Second))
	assert.True(t, computes())
	assert.False(t, computes())

	if runtime.GOOS != "windows" {
		twin := write(t, filepath.Join(dir, "twin"), "two")
		date(twin, unpackedTime.Add(time.Second))
		require.NoError(t, os.Rename(twin, path))
		assert.True(t, computes(), "the same size and time, but another file")
	}
}

func TestWhatAKilledInstallLeftIsSweptLater(t *testing.T) {
	s, p := setup(t)
	s.publish("box", "1.0.0")
	abandoned := write(t, filepath.Join(p.cache, stagePrefix+"1", "archive.zip"), "")
	running := write(t, filepath.Join(p.cache, stagePrefix+"2", "archive.zip"), "")
	require.NoError(t, os.Chtimes(filepath.Dir(abandoned), unpackedTime, unpackedTime))
	p.install("acme/box")
	assert.NoFileExists(t, abandoned)
	assert.FileExists(t, running)
}
