//go:build acceptance

package hcl_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/internal/testing/twin"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/runtime"
)

// handWritten has what a program cannot say in the same way: a repeated module,
// a provider declared in a module, and a resource to leave behind.
var handWritten = map[string]string{
	"main.tf": handWrittenSettings + `
locals { length = 3 }
resource "random_password" "admin" { length = 16 }
resource "random_pet" "worker" {
  count  = 2
  length = local.length
}
resource "random_pet" "web_server_5F3A21C0" {}
resource "random_pet" "left" {}
module "site" {
  source   = "./site"
  for_each = toset(["eu", "us"])
}
module "legacy" { source = "./legacy" }
output "password" {
  value     = random_password.admin.result
  sensitive = true
}
`,
	"site/main.tf": handWrittenSettings + `resource "random_pet" "this" {}`,
	"legacy/main.tf": handWrittenSettings + `
provider "random" { alias = "own" }
resource "random_pet" "this" { provider = random.own }
`,
}

const handWrittenSettings = `terraform {
  required_providers {
    random = { source = "registry.terraform.io/hashicorp/random" }
  }
}
`

func adopting(s *infra.Scope) {
	admin := infra.Add(s, "admin", random.Password{Length: infra.Num(16)})
	infra.Count(s, "worker", 2, func(infra.Number) random.Pet { return random.Pet{Length: infra.Num(3)} })
	infra.Add(s.Module("legacy"), "this", random.Pet{})
	infra.Export(s, "password", admin.Result)

	infra.Moved(s, "random_pet.web_server_5F3A21C0", infra.Add(s, "web", random.Pet{}))
	for _, region := range []string{"eu", "us"} {
		site := s.Module("site-" + region)
		infra.Add(site, "this", random.Pet{})
		infra.Moved(s, `module.site["`+region+`"]`, site)
	}
	infra.Forget(s, "random_pet.left")
}

func TestAcceptanceAdoptingAHandWrittenStack(t *testing.T) {
	t.Parallel()
	tofu := lab.Tofu{Dir: t.TempDir()}
	for name, text := range handWritten {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(tofu.Dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(tofu.Dir, name), []byte(text), 0o600))
	}
	tofu.Run(t, "init")
	tofu.Run(t, "apply", "-auto-approve")
	password := tofu.Run(t, "output", "-raw", "password")

	result := twin.Apply(t, twin.Stack{Program: adopting, Dir: tofu.Dir})
	assert.Equal(t, runtime.Result{Moved: 3, Forgotten: 1, Rounds: 1, Outputs: result.Outputs}, *result)

	require.ErrorContains(t, render(t, adopting).WriteDir(tofu.Dir), "main.tf was not written by Corbel")
	require.NoError(t, os.Remove(filepath.Join(tofu.Dir, "main.tf")))
	tw := twin.New(t, twin.Stack{Program: adopting, Dir: tofu.Dir})
	tw.HandOver()
	assert.Equal(t, password, tw.Tofu.Run(t, "output", "-raw", "password"))
	assert.Equal(t, `random_password.admin
random_pet.web
random_pet.worker[0]
random_pet.worker[1]
module.legacy.random_pet.this
module.site-eu.random_pet.this
module.site-us.random_pet.this
`, tw.Tofu.Run(t, "state", "list"))
}
