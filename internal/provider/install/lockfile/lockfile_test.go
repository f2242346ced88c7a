package lockfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/corbel-iac/corbel/internal/provider/install/lockfile"
)

const entries = `
provider "firm.example/acme/box" {
  version     = "1.2.0"
  constraints = "~> 1.0"
  hashes = [
    "h1:b+c/d=",
    "zh:0a",
  ]
}

provider "firm.example/acme/crate" {
  version = "2.0.0-rc1"
}
`

func read(t *testing.T, text string) (lockfile.File, error) {
	path := filepath.Join(t.TempDir(), "lock.hcl")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return lockfile.Read(path)
}

func TestEverySpellingIsWrittenBackCanonically(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(entries)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"canonical": entries, "CRLF": strings.ReplaceAll(entries, "\n", "\r\n"), "BOM": "\ufeff" + entries, "UTF-16": utf16,
		"CR": strings.ReplaceAll("# Comment"+entries, "\n", "\r"),
		"merged by hand": `provider "firm.example/acme/crate" { version = "2.0.0-rc1" }
			provider "Firm.Example/acme/box" { # reviewed
				hashes = ["zh:0a", "h1:b+c/d=", "zh:0a"]
				constraints = "~> 1.0"
				version = "1.2"
			}`,
	} {
		file, err := read(t, text)
		require.NoError(t, err, name)
		_, body, _ := strings.Cut(string(file.Bytes()), "\n\n")
		assert.Equal(t, entries, "\n"+body, name)
	}
}

func TestAMistakeNamesItsLine(t *testing.T) {
	for _, c := range []struct{ old, changed, want string }{
		{"crate", "box", ":11: .*already locked on line 2"},
		{"firm.example/acme/crate", "acme/crate", ":11: .*lacks its registry's host"},
		{`"1.2.0"`, `"../1"`, ":2: .*is not a version"},
		{`"zh:0a"`, `"0a"`, ":2: .*does not start with a scheme"},
		{"hashes", "hashs", `:5: .*Did you mean "hashes"`},
		{`version = "2.0.0-rc1"`, "", `:11: .*"version" is required`},
		{`"zh:0a",`, "=======", ":7: the lock file is not valid"},
	} {
		_, err := read(t, strings.Replace(entries, c.old, c.changed, 1))
		require.Error(t, err)
		assert.Regexp(t, "lock.hcl"+c.want, err.Error())
	}
}
