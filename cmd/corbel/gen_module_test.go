package main

import (
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/modulehost"
)

const kit = modulehost.Name + "/acme/kit/null"

func withHost(t *testing.T) *modulehost.Host {
	h := modulehost.Start(t)
	t.Chdir(t.TempDir())
	t.Setenv("TF_CLI_CONFIG_FILE", h.ConfigFile())
	return h
}

func saying(text string) modulehost.Files {
	return modulehost.Files{"main.tf": `output "` + text + `" { value = 1 }`}
}

func calling(source string) string { return `module "inner" { source = "` + source + `" }` }

// genModule returns the files of the package.
func genModule(t *testing.T, source string, flags ...string) (map[string]string, error) {
	_, failure := corbel(t, append([]string{"gen", "--module", source, "--out", "out"}, flags...)...)
	entries, err := os.ReadDir("out")
	require.NoError(t, err, failure)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join("out", entry.Name()))
		require.NoError(t, err)
		files[entry.Name()] = string(content)
	}
	return files, failure
}

// genLocal returns the Go for a local module.
func genLocal(t *testing.T, files modulehost.Files) string {
	t.Chdir(t.TempDir())
	files.Write(t, "kit")
	written, err := genModule(t, "./kit")
	require.NoError(t, err)
	return written["module_gen.go"]
}

func TestAModulesVersionStaysUntilAnUpgrade(t *testing.T) {
	h := withHost(t)
	expect := func(output, source string, flags ...string) {
		t.Helper()
		files, err := genModule(t, source, flags...)
		require.NoError(t, err)
		assert.Contains(t, files["module_gen.go"], `corbel:"`+output+`,output"`)
	}
	h.Publish("acme/kit/null", "1.0.0", saying("one"))
	expect("one", kit+"@1")
	h.Publish("acme/kit/null", "1.1.0", saying("two"))
	h.Publish("acme/kit/null", "2.0.0", saying("three"))
	expect("one", kit+"@1")
	expect("one", kit)
	expect("two", kit+"@1", "--upgrade")
	expect("three", kit+"@latest")
	expect("one", kit+"@1.0.0")

	saying("four").Write(t, "local")
	files, err := genModule(t, "./local")
	require.NoError(t, err)
	assert.Len(t, files, 1, "the copy of the fetched module is gone")
}

func TestBadModulesLeaveThePackageAsItWas(t *testing.T) {
	h := withHost(t)
	git, _ := h.Commit("parts", "v1", saying("part"))
	h.Publish("acme/kit/null", "1.0.0", modulehost.Files{"main.tf": calling(git + "?ref=v1")})
	before, err := genModule(t, kit)
	require.NoError(t, err)
	require.Len(t, before, 3)

	h.Commit("parts", "v1", saying("moved"))
	h.Publish("acme/loop/null", "1.0.0", modulehost.Files{"main.tf": calling(modulehost.Name + "/acme/loop/null")})
	modulehost.Files{
		"syntax/main.tf": "\nvariable \"a\" {", "self/main.tf": calling("./"), "empty/README.md": "",
		"input/main.tf": "module \"a\" {\n source = \"./a\"\n colour = 1\n}", "input/a/main.tf": `variable "color" { default = 1 }`,
		"remote/main.tf": "resource \"terraform_data\" \"a\" {\n provisioner \"remote-exec\" {}\n}",
	}.Write(t, ".")
	for source, want := range map[string]string{
		kit:                                  "has changed since it was pinned",
		kit + "@3":                           "no version matches",
		modulehost.Name + "/acme/loop/null":  "calls itself",
		modulehost.Name + "/acme/other/null": "no such module",
		"./syntax":                           "main.tf:2: ",
		"./self":                             "calls itself",
		"./input":                            `main.tf:3: `,
		"./remote":                           "remote-exec",
		"./empty":                            "has no .tf or .tofu files",
		"./missing":                          "cannot read the directory",
		"input":                              "starts with ./",
		"s3::https://bucket/kit.zip":         "cannot be fetched with s3",
		h.Zip("/up.zip", modulehost.Files{"main.tf": calling("../kit")}): "leads out of the package",
		h.Zip("/sub.zip", saying("a")) + "//../x":                        "leads outside the package",
		h.Put("/broken.zip", []byte("<html>")):                           "zip",
	} {
		after, err := genModule(t, source)
		if assert.ErrorContains(t, err, want, source) {
			assert.NotRegexp(t, `\.go:|called at \.`, err.Error(), "no line of Go is to blame")
		}
		assert.Equal(t, before, after, source)
	}
}

func TestAModulesTextStaysText(t *testing.T) {
	const text = `"*/ \"` + "`" + `\n}\nfunc init() { panic(1) }\r//go:embed x\n\n+build ignore\n\u0000\u202e\ufeff"`
	source := genLocal(t, modulehost.Files{"main.tf": "\ufeff" + strings.ReplaceAll(`
		variable "type" {
		  description = `+text+`
		  default     = `+text+`
		  type        = string
		}
		variable "a-b" { type = object({ c = optional(string, `+text+`) }) }
		variable "a_b" {}
		output "func" {
		  description = `+text+`
		  deprecated  = `+text+`
		  value       = { `+text+` = 1 }
		}`, "\n", "\r\n")})
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ParseComments)
	require.NoError(t, err)
	assert.Nil(t, file.Scope.Lookup("init"))
	assert.Len(t, file.Decls, 10)
	assert.NotRegexp(t, `(?m)^\s*(//go:|// \+build)|[\x00\r\x{202e}\x{feff}]`, source)
	assert.Regexp(t, `AB \*Inputs_AB .corbel:"a-b,required"`, source)
}

func TestOutputsHaveTheTypesOfTheirExpressions(t *testing.T) {
	module := `
		variable "names" { type = set(string) }
		variable "ports" { type = map(number) }
		variable "anything" {}
		variable "token" {
		  type      = string
		  sensitive = true
		}
		resource "terraform_data" "counted" { count = 2 }
		resource "terraform_data" "keyed" { for_each = var.names }
		module "inner" {
		  source   = "./inner"
		  for_each = var.ports
		  given    = each.value
		  secret   = var.passed
		}
		variable "passed" { type = string }
	`
	cases := []struct{ value, goType, flags string }{
		{`try(terraform_data.counted[0].id, null)`, "infra.String", ""},
		{`terraform_data.counted[*].id`, "infra.List[infra.String]", ""},
		{`{ for k, v in terraform_data.keyed : k => [v.id] }`, "infra.Map[infra.List[infra.String]]", ""},
		{`var.names`, "infra.List[infra.String]", ",set"},
		{`length(var.names) > 0 ? var.ports : {}`, "infra.Map[infra.Number]", ""},
		{`flatten([for name in var.names : [[name]]])`, "infra.List[infra.String]", ""},
		{`try(var.ports["a"], "")`, "infra.String", ""},
		{`cidrsubnets("10.0.0.0/8", 8, 8)`, "infra.List[infra.String]", ""},
		{`!can(var.anything.x)`, "infra.Bool", ""},
		{`module.inner["a"].same`, "infra.Number", ""},
		{`"Bearer ${var.token}"`, "infra.String", ",sensitive"},
		{`var.anything`, "infra.Any", ""},
		{`try(var.names, var.ports)`, "infra.Any", ""},
		{`{ port = 1 }`, "*Outputs_N", ""},
	}
	for i, c := range cases {
		module += "output \"" + string(rune('a'+i)) + "\" {\n value = " + c.value + "\n}\n"
	}
	source := genLocal(t, modulehost.Files{
		"main.tf": module, "inner/main.tf": "variable \"given\" {}\nvariable \"secret\" { sensitive = true }\noutput \"same\" { value = var.given }",
	})
	for i, c := range cases {
		assert.Contains(t, source, string(rune('A'+i))+" "+c.goType+" `corbel:\""+string(rune('a'+i))+",output"+c.flags+"\"`", c.value)
	}
	assert.Contains(t, source, `corbel:"passed,required,sensitive"`)
}
