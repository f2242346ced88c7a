package modules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/modules"
)

func TestSourcesAreSpelledAsOpenTofuRecordsThem(t *testing.T) {
	for written, recorded := range map[string]string{
		"acme/net/aws":                                 addrs.OpenTofuHost + "/acme/net/aws",
		"acme/net/aws//modules/a":                      addrs.OpenTofuHost + "/acme/net/aws//modules/a",
		"Modules.Test:8443/acme/net/aws":               "modules.test:8443/acme/net/aws",
		"github.com/acme/net":                          "git::https://github.com/acme/net.git",
		"github.com/acme/net/a/b?ref=v1":               "git::https://github.com/acme/net.git//a/b?ref=v1",
		"bitbucket.org/acme/net.git//a":                "git::https://bitbucket.org/acme/net.git//a",
		"git@git.test:acme/net.git//a?ref=v1":          "git::ssh://git@git.test/acme/net.git//a?ref=v1",
		"git::ssh://git@git.test:2222/net.git?depth=1": "git::ssh://git@git.test:2222/net.git?depth=1",
		"https://files.test/net.zip//a/../b":           "https://files.test/net.zip//b",
	} {
		for _, text := range []string{written, recorded} {
			source, err := modules.ParseSource(text)
			require.NoError(t, err, text)
			assert.Equal(t, recorded, source.String(), text)
		}
	}
}

func TestSourcesThatCannotBeUsed(t *testing.T) {
	for source, want := range map[string]string{
		"modules/net":                         "is not a path that starts with ./",
		"s3::https://files.test/net.zip":      "cannot be fetched with s3",
		"oci://files.test/net":                "cannot be fetched with oci",
		"git::ssh://-oProxyCommand=x/net.git": "is not a path",
		"https://files.test/net.zip//../a":    "leads outside the package",
	} {
		_, err := modules.ParseSource(source)
		assert.ErrorContains(t, err, want, source)
	}
}

func TestAPackageIsNamedWithoutCredentials(t *testing.T) {
	source, err := modules.ParseSource("git::https://me:hunter2@git.test/net.git//a?ref=v1&private_token=hunter2")
	require.NoError(t, err)
	assert.Equal(t, "git::https://git.test/net.git?ref=v1", source.Package())
}

func TestNewestVersion(t *testing.T) {
	offered := []string{"1.9.0", "1.10.0", "2.0.0", "3.0.0-rc1", "junk"}
	for constraint, want := range map[string]string{"": "2.0.0", "~> 1.0": "1.10.0", "< 1.10": "1.9.0", "= 3.0.0-rc1": "3.0.0-rc1", ">= 3.0.0-rc1": ""} {
		_, versions, err := modules.Call{Source: "modules.test/acme/net/aws", Version: constraint}.Parse()
		require.NoError(t, err)
		got, _ := versions.Newest(offered)
		assert.Equal(t, want, got, constraint)
	}
}
