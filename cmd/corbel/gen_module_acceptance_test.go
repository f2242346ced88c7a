//go:build acceptance

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/internal/testing/modulehost"
)

// The module's own path is in its state, and it reads and runs its own files.
var partFiles = modulehost.Files{
	"greet/main.tf": `variable "name" { type = string }
		resource "terraform_data" "greeting" {
		  input = { text = templatefile("${path.module}/../text.tftpl", { name = var.name }), from = path.module }
		  provisioner "local-exec" { command = "${path.module}/hello.sh" }
		}
		output "greeting" { value = "${terraform_data.greeting.output.text}!" }`,
	"greet/hello.sh": "#!/bin/sh\n", "text.tftpl": "Hi ${name}",
}

func TestAcceptanceFetchedModulesInAnotherModule(t *testing.T) {
	t.Parallel()
	h := modulehost.Start(t)
	git, _ := h.Commit("parts", "v1", partFiles)
	part := git + "//greet?ref=v1"
	h.Publish("acme/kit/null", "1.2.0", modulehost.Files{"main.tf": `variable "name" { type = string }
		module "part" {
		  source = "` + part + `"
		  name   = var.name
		}
		output "greeting" { value = module.part.greeting }`})

	tool, sh := lab.Build(t, "./cmd/corbel"), offline(t).with("TF_CLI_CONFIG_FILE="+h.ConfigFile())
	sh.run(tool, "new", "shop")
	sh = sh.in("shop")
	require.NoError(t, os.Remove(sh.path("main.go")))
	require.NoError(t, os.CopyFS(sh.dir, os.DirFS(filepath.Join("testdata", "modules"))))
	sh.run(tool, "gen", "--module", kit+"@1", "--out", "gen/kit")
	sh.run(tool, "gen", "--module", part, "--out", "gen/part")
	sh.run("go", "build", "-ldflags=-s -w", ".")
	program := sh.path("shop")

	early := exec.CommandContext(t.Context(), program, "plan")
	early.Dir, early.Env = sh.dir, sh.env
	said, err := early.CombinedOutput()
	require.Error(t, err)
	assert.Regexp(t, `(?s)has not been fetched.*main.tf:2.*Run: init`, string(said))
	assert.Contains(t, sh.run(program, "init"), "- module old: "+kit+" 1.2.0")
	assert.Contains(t, sh.read(modules.LockFile), `"Key": "old.part"`)

	h.Requests()
	sh.run(program, "apply", "--auto-approve")
	assert.Equal(t, "Hi Hi first!-1!", sh.run(program, "output", "--raw", "greeting"))
	assert.Contains(t, sh.run(program, "state", "list"), "module.first.module.part.terraform_data.greeting")
	sh.run(program, "synth", "--out", "export")
	assert.Empty(t, h.Requests(), "only gen and init fetch")

	tofu := lab.Tofu{Dir: sh.path("export"), Env: []string{"TF_CLI_CONFIG_FILE=" + h.ConfigFile()}}
	require.NoError(t, os.WriteFile(sh.path("export/terraform.tfstate"), []byte(sh.read("terraform.tfstate")), 0o600))
	assert.Contains(t, sh.run("grep", "-rh", "--include=*.tf", "-A1", kit, "export"), `version = "1.2.0"`)
	tofu.Run(t, "init")
	tofu.Run(t, "plan", "-detailed-exitcode")
}
