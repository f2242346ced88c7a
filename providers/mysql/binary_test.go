//go:build acceptance

package mysql_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// The second server's endpoint is not known until terraform_data is applied.
const handwritten = `
terraform {
  required_providers {
    mysql = { source = "corbel-iac/mysql" }
  }
}
variable "second" {}
resource "terraform_data" "second" {
  input = var.second
}
provider "mysql" {}
provider "mysql" {
  alias    = "second"
  endpoint = terraform_data.second.output
}
resource "mysql_database" "second" {
  provider          = mysql.second
  name              = "reports"
  default_collation = "utf8mb4_bin"
}
resource "mysql_user" "first" {
  user               = "reporter"
  host               = "%"
  plaintext_password = "secret"
}
import {
  to = mysql_grant.first
  id = "existing@localhost@reports"
}
resource "mysql_grant" "first" {
  user       = "existing"
  database   = "reports"
  privileges = ["all"]
}
`

func checkBinary(t *testing.T, first, second server) {
	mirror := t.TempDir()
	dir := filepath.Join(mirror, "registry.opentofu.org/corbel-iac/mysql/1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	require.NoError(t, os.MkdirAll(dir, 0o700))
	require.NoError(t, os.Symlink(lab.Build(t, "./cmd/terraform-provider-mysql"), filepath.Join(dir, "terraform-provider-mysql")))
	tofu := lab.Tofu{Dir: t.TempDir(), Mirrors: []string{mirror}, Env: []string{
		"MYSQL_ENDPOINT=" + first.Address, "MYSQL_USERNAME=" + first.User, "MYSQL_PASSWORD=" + first.Password, "TF_VAR_second=" + second.Address,
	}}
	require.NoError(t, os.WriteFile(filepath.Join(tofu.Dir, "main.tf"), []byte(handwritten), 0o600))
	first.exec(t, "CREATE USER existing@localhost; GRANT ALL ON reports.* TO existing@localhost")

	tofu.Run(t, "init")
	assert.Contains(t, tofu.Run(t, "apply", "-auto-approve"), "1 imported, 3 added, 0 changed")
	tofu.Run(t, "plan", "-detailed-exitcode")
	const collation = "SELECT COALESCE(MAX(default_collation_name), 'absent') FROM information_schema.schemata WHERE schema_name = 'reports'"
	assert.Equal(t, "absent utf8mb4_bin", fmt.Sprint(first.value(t, collation), " ", second.value(t, collation)))

	assert.Contains(t, tofu.Run(t, "plan", "-replace=terraform_data.second"), "Not refreshed", "no other server is asked in its place")

	first.exec(t, "ALTER USER reporter IDENTIFIED BY 'other'")
	assert.Contains(t, tofu.Run(t, "apply", "-auto-approve"), "0 added, 1 changed")
	assert.NoError(t, first.execAs("reporter", "secret", "DO 0"))

	tofu.Run(t, "destroy", "-auto-approve")
	assert.Equal(t, "absent", second.value(t, collation))
	assert.Equal(t, "0", first.value(t, "SELECT COUNT(*) FROM mysql.db WHERE user = 'existing'"))
}
