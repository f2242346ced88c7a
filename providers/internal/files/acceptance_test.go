//go:build acceptance && unix

package files_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/providers/internal/files"
)

const stack = `
terraform {
  required_providers {
    files = { source = "corbel-iac/files" }
  }
}
provider "files" { root = "out" }

variable "text" { default = "abc" }
variable "sum_path" { default = "sum" }

resource "files_directory" "etc" {
  path = "etc"
  mode = "0750"
}
resource "files_file" "conf" {
  path    = "${files_directory.etc.path}/conf"
  content = var.text
  mode    = "600"
  lifecycle { create_before_destroy = true }
}
resource "files_file" "sum" {
  path    = var.sum_path
  content = files_file.conf.checksum
}
`

func TestAcceptanceStandAloneProviderUnderOpenTofu(t *testing.T) {
	d, mirror := driver{t: t, root: t.TempDir()}, t.TempDir()
	unpacked := filepath.Join(mirror, addrs.OpenTofuHost, files.Source, files.Version, runtime.GOOS+"_"+runtime.GOARCH)
	require.NoError(t, os.CopyFS(unpacked, os.DirFS(filepath.Dir(lab.Build(t, "./cmd/terraform-provider-files")))))
	tofu := lab.Tofu{Dir: d.root, Mirrors: []string{mirror}}
	d.write("main.tf", stack)
	tofu.Run(t, "init")

	tofu.Run(t, "apply", "-auto-approve")
	assert.Equal(t, abcChecksum, d.read("out/sum"))
	assert.Equal(t, fs.FileMode(0o600), d.mode("out/etc/conf"))
	tofu.Run(t, "plan", "-detailed-exitcode")

	d.write("out/etc/conf", "edited")
	require.NoError(t, os.Remove(d.path("out/sum")))
	assert.Contains(t, tofu.Run(t, "apply", "-auto-approve"), "1 added, 1 changed, 0 destroyed")
	assert.Equal(t, "abc", d.read("out/etc/conf"))

	tofu.Run(t, "apply", "-auto-approve", "-replace=files_file.conf")
	assert.Equal(t, "abc", d.read("out/etc/conf"), "the old object's delete comes after the new one's create")

	tofu.Run(t, "state", "rm", "files_file.sum", "files_directory.etc")
	tofu.Run(t, "import", "files_directory.etc", "etc")
	tofu.Run(t, "import", "files_file.sum", "sum")
	tofu.Run(t, "plan", "-detailed-exitcode")

	d.link("out/up", "..")
	for _, path := range []string{"../escaped", "up/escaped"} {
		assert.Contains(t, tofu.Try(t, "apply", "-auto-approve", "-var=sum_path="+path).Stderr, "below the provider's root")
	}
	assert.NoFileExists(t, d.path("escaped"))
	require.NoError(t, os.Remove(d.path("out/up")))

	tofu.Run(t, "apply", "-auto-approve", "-var=text=new", "-var=sum_path=moved")
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte("new"))), d.read("out/moved"))
	tofu.Run(t, "destroy", "-auto-approve")
	assert.Empty(t, d.list("out"))
}
