//go:build acceptance

package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/modulehost"
)

const convertible = `variable "name" { default = "shop" }

module "kit" {
  source  = "` + kit + `"
  version = "~> 1.0"
  text    = var.name
}

resource "terraform_data" "first" {
  input = "${module.kit.loud}-first"
}

# Go would not keep a condition of literals, so the second draft leaves it in HCL.
resource "terraform_data" "second" {
  lifecycle {
    precondition {
      condition     = path.module != ""
      error_message = "It is nowhere."
    }
  }
}
`

func TestAcceptanceConvertProvesItsWork(t *testing.T) {
	host := withHost(t)
	host.Publish("acme/kit/null", "1.2.0", modulehost.Files{"main.tf": `variable "text" { type = string }` + "\n" + `output "loud" { value = upper(var.text) }`})
	host.Publish("acme/kit/null", "2.0.0", saying("other"))
	sh := offline(t)
	modulehost.Files{"main.tf": convertible}.Write(t, sh.path("shop"))
	convert := func(flags ...string) (string, error) {
		return corbel(t, append([]string{"convert", sh.path("shop"), "--out", sh.path("shop-go")}, flags...)...)
	}

	printed, err := convert()
	require.NoError(t, err, printed)
	assert.Contains(t, printed, "main.tf: terraform_data.second, because its Go would differ in lifecycle.precondition.condition")
	assert.Contains(t, printed, "The program is equivalent")
	for dir, want := range map[string]int{".": 2, "shop": 1} {
		entries, err := os.ReadDir(sh.path(dir))
		require.NoError(t, err)
		assert.Len(t, entries, want)
	}
	program := sh.in("shop-go")
	assert.Contains(t, program.read("main.go"), `kit.New(s, "kit", kit.Inputs{Text: name})`)
	assert.Contains(t, program.read("gen/kit/module_gen.json"), "1.2.0")
	program.run("go", "test", "-vet=all", ".")

	edited := strings.Replace(program.read("main.go"), "%s-first", "%s-last", 1)
	require.NoError(t, os.WriteFile(program.path("main.go"), []byte(edited), 0o666))
	printed, err = convert("--prove-only")
	require.ErrorContains(t, err, "differs from the configuration in 1 place")
	assert.Regexp(t, `terraform_data.first: input\n  HCL: "\$\{module.kit.loud\}-first".*main.tf:9\)\n  Go:  "\$\{module.kit.loud\}-last".*main.go:\d+\)`, printed)
	assert.NotContains(t, printed, "equivalent")

	_, err = convert()
	require.ErrorContains(t, err, "have changed since: main.go")
	assert.Equal(t, edited, program.read("main.go"))
}
