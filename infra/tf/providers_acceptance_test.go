//go:build acceptance

package tf_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// These forms exist only in providers of the older SDK. Planning a create asks no cluster.
const olderSDK = `
provider "vault" {
  address          = %q
  token            = %q
  skip_child_token = true
}
provider "kubernetes" { host = %[1]q }

# To the schema, tune is an attribute.
resource "vault_auth_backend" "block" {
  type = "userpass"
  tune { max_lease_ttl = "2h" }
}
resource "vault_auth_backend" "dynamic" {
  for_each = { none = [], one = ["3h"], late = [terraform_data.late.output] }
  type     = "approle"
  path     = each.key
  dynamic "tune" {
    for_each = each.value
    content { max_lease_ttl = tune.value }
  }
}
resource "terraform_data" "late" { input = "4h" }

# The type is deprecated.
resource "kubernetes_pod" "nested" {
  metadata { name = "nested" }
  dynamic "spec" {
    for_each = [{ web = { A = "a", B = null }, idle = {} }]
    content {
      dynamic "container" {
        for_each = spec.value
        content {
          name = container.key
          dynamic "env" {
            for_each = container.value
            content {
              name  = "${container.key}_${env.key}"
              value = env.value
              dynamic "value_from" {
                for_each = env.value == null ? [spec.key] : []
                content {
                  field_ref { field_path = "metadata.labels['${value_from.value}']" }
                }
              }
            }
          }
        }
      }
    }
  }
}
`

func TestAcceptanceBlocksForAttributesAndNestedDynamicBlocks(t *testing.T) {
	t.Parallel()
	vault, p := lab.StartVault(t), newPeers(t, t.TempDir(), includeHere)
	write(t, p.dir, "main.tf", fmt.Sprintf(olderSDK, vault.URL, vault.Token))
	p.tofu.Run(t, "init")
	expected, got := p.tofuPlan(), p.corbelPlan()
	require.Len(t, expected.pending(), 6)
	same(t, "the plans differ", expected.changes(), got.changes())
	same(t, "the configurations differ", expected.Configuration, got.Configuration)
}
