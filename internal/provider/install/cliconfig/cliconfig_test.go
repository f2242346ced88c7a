package cliconfig_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/install/cliconfig"
)

const settings = `disable_checkpoint = true
credentials "firm.example" {
  token = "s3cret"
}
provider_installation {
  dev_overrides {
    "acme/box" = "/builds"
  }
  filesystem_mirror {
    path    = "/mirror"
    include = ["firm.example/*/*"]
  }
  network_mirror {
    url = "https://mirror.example/providers/"
  }
  direct {
    exclude = ["acme/*"]
  }
}
`

func write(t *testing.T, path, text string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func load(t *testing.T, text string) (*cliconfig.Config, error) {
	return cliconfig.Load(map[string]string{"TF_CLI_CONFIG_FILE": write(t, filepath.Join(t.TempDir(), "rc"), text)})
}

func TestEverySpellingMeansTheSame(t *testing.T) {
	want, err := load(t, settings)
	require.NoError(t, err)
	assert.Equal(t, "s3cret", want.Token("FIRM.example:443"))
	assert.Equal(t, map[addrs.Source]string{{Namespace: "acme", Type: "box"}: "/builds"}, want.Overrides)
	require.Len(t, want.Methods, 3)
	private, public := addrs.Source{Host: "firm.example", Namespace: "acme", Type: "box"}, addrs.Source{Host: addrs.TerraformHost, Namespace: "acme", Type: "box"}
	for i, serves := range [][2]bool{{true, false}, {true, true}, {true, false}} {
		assert.Equal(t, serves, [2]bool{want.Methods[i].Serves(private), want.Methods[i].Serves(public)}, want.Methods[i].Kind)
	}

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(settings)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(settings, "\n", "\r\n"), "BOM": "\ufeff" + settings, "UTF-16": utf16,
		"CR": strings.ReplaceAll("# Comment\n"+settings, "\n", "\r"),
		"JSON": `{"credentials": {"firm.example": {"token": "s3cret"}}, "provider_installation": [{
			"dev_overrides": {"acme/box": "/builds"},
			"filesystem_mirror": [{"path": "/mirror", "include": ["firm.example/*/*"]}],
			"network_mirror": [{"url": "https://mirror.example/providers/"}],
			"direct": [{"exclude": ["acme/*"]}]}]}`,
	} {
		got, err := load(t, text)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestAMistakeNamesItsLineAndNoToken(t *testing.T) {
	for _, c := range []struct{ old, changed, want string }{
		{`"s3cret"`, `s3cret`, "rc:3: the CLI configuration is not valid"},
		{`"/mirror"`, `"C:\mirror"`, "rc:10: the CLI configuration is not valid"},
		{`path    = "/mirror"`, "", "rc:9: provider_installation: filesystem_mirror: path is required"},
		{"https:", "http:", "rc:13: provider_installation: network_mirror: url must start with https://"},
		{"direct", "registry", "rc:16: provider_installation: registry: no such method"},
		{"exclude", "excludes", `rc:16: provider_installation: direct: there is no argument "excludes"`},
		{"acme/*", "acme/b*", `"acme/b*" is not a pattern`},
		{`["acme/*"]`, `"acme/*"`, "lists of strings"},
	} {
		_, err := load(t, strings.Replace(settings, c.old, c.changed, 1))
		require.ErrorContains(t, err, c.want)
		assert.NotContains(t, err.Error(), "s3cret")
	}
	_, err := cliconfig.Load(map[string]string{"TF_CLI_CONFIG_FILE": t.TempDir()})
	assert.ErrorContains(t, err, "reading the CLI configuration")
}

func TestWhichTokenWins(t *testing.T) {
	home := t.TempDir()
	env := map[string]string{"HOME": home, "APPDATA": home}
	files := []string{".terraformrc", ".tofurc", ".terraform.d/more.tfrc"}
	if runtime.GOOS == "windows" {
		files = []string{"terraform.rc", "tofu.rc", "terraform.d/more.tfrc"}
	}
	token := func() string {
		c, err := cliconfig.Load(env)
		require.NoError(t, err)
		return c.Token("firm.example")
	}
	assert.Empty(t, token())
	for _, name := range files {
		write(t, filepath.Join(home, name), `credentials "firm.example" { token = "`+name+`" }`)
		assert.Equal(t, name, token())
	}
	env["TF_TOKEN_firm_example"] = "variable\n"
	assert.Equal(t, "variable", token())
}
