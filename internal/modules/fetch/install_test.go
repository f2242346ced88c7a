package fetch_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/modules/fetch"
	"github.com/corbel-iac/corbel/internal/provider/install"
	"github.com/corbel-iac/corbel/internal/testing/modulehost"
)

// initialise fetches a call, and returns what a later synth reads.
func initialise(t *testing.T, options install.Options, source, version string) (string, error) {
	installer, err := fetch.NewInstaller(t.Context(), options)
	require.NoError(t, err)
	defer installer.Close()
	_, err = mainOf(installer, source, version)
	if require.NoError(t, installer.Commit()); err != nil {
		return "", err
	}
	return mainOf(modules.Installed(options.Dir), source, version)
}

func TestAPinHoldsUntilAnUpgrade(t *testing.T) {
	h := modulehost.Start(t)
	options := web(t, h)
	expect := func(want string) {
		t.Helper()
		got, err := initialise(t, options, net, "~> 1.0")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := mainOf(modules.Installed(options.Dir), net, "")
	require.ErrorContains(t, err, "has not been fetched")

	h.Publish("acme/net/null", "1.0.0", saying("one"))
	expect("one")
	h.Publish("acme/net/null", "1.1.0", saying("two"))
	h.Requests()
	expect("one")
	assert.Empty(t, h.Requests(), "an intact package needs no network")

	saying("edited").Write(t, filepath.Join(options.Dir, modules.Dir, "net"))
	expect("one")
	require.NoError(t, os.RemoveAll(filepath.Join(options.Dir, ".terraform")))
	expect("one")
	_, err = mainOf(modules.Installed(options.Dir), net, "1.1.0")
	require.ErrorContains(t, err, "has changed since it was fetched")

	records, err := modules.ReadRecords(options.Dir, modules.RecordsFile)
	require.NoError(t, err)
	options.Upgrade = true
	expect("two")
	require.NoError(t, records.Write(options.Dir, modules.RecordsFile))
	_, err = mainOf(modules.Installed(options.Dir), net, "~> 1.0")
	assert.ErrorContains(t, err, "is not the one that .corbel.modules.lock pins")
}

func TestAChangedPackageIsRefusedAndNothingIsWritten(t *testing.T) {
	h := modulehost.Start(t)
	h.Publish("acme/net/null", "1.0.0", saying("one"))
	repository, _ := h.Commit("net", "v1", saying("one"))
	byRegistry, byGit := web(t, h), web(t, h)
	pinned := map[string]install.Options{net: byRegistry, repository + "?ref=v1": byGit}
	for source, options := range pinned {
		_, err := initialise(t, options, source, "")
		require.NoError(t, err)
		require.NoError(t, os.RemoveAll(filepath.Join(options.Dir, ".terraform")))
	}
	h.Publish("acme/net/null", "1.0.0", saying("changed"))
	h.Commit("net", "v1", saying("changed"))
	for source, options := range pinned {
		before, err := modules.ReadTree(options.Dir)
		require.NoError(t, err)
		_, err = initialise(t, options, source, "")
		require.ErrorContains(t, err, "has changed since it was pinned")
		after, _ := modules.ReadTree(options.Dir)
		assert.Equal(t, before, after)
	}

	byRegistry.Upgrade, byGit.Upgrade = true, true
	_, err := initialise(t, byRegistry, net, "")
	require.ErrorContains(t, err, "A published version should never change")
	got, err := initialise(t, byGit, repository+"?ref=v1", "")
	require.NoError(t, err)
	assert.Equal(t, "changed", got)
}

func TestWhatOpenTofuFetchedIsUsedAndKeepsItsVersion(t *testing.T) {
	h := modulehost.Start(t)
	h.Publish("acme/net/null", "1.0.0", saying("one"))
	h.Publish("acme/net/null", "1.1.0", saying("two"))
	options := web(t, h)
	modulehost.Files{
		modules.Dir + "/net/main.tf": "one",
		modules.RecordsFile:          `{"Modules":[{"Key":"","Source":"","Dir":"."},{"Key":"net","Source":"` + net + `","Version":"1.0.0","Dir":".terraform/modules/net"}]}`,
	}.Write(t, options.Dir)
	got, err := mainOf(modules.Installed(options.Dir), net, "")
	require.NoError(t, err)
	assert.Equal(t, "one", got)
	got, err = initialise(t, options, net, "")
	require.NoError(t, err)
	assert.Equal(t, "one", got)
}
