package tf_test

import (
	"path/filepath"
	goruntime "runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/runtime/backend/local"
	"github.com/corbel-iac/corbel/synth"
)

func TestAStateBesideTheIncludedFilesIsNotPassedOver(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "legacy/main.tf", "")
	write(t, dir, "legacy/terraform.tfstate", "")
	_, err := synth.Synth(func(s *infra.Scope) { tf.Include(s, "legacy") }, synth.Dir(dir))
	require.ErrorContains(t, err, `infra.StoreState(s, local.New(local.Config{Path: "legacy/terraform.tfstate"}))`)

	_, err = synth.Synth(func(s *infra.Scope) {
		tf.Include(s, "legacy")
		infra.StoreState(s, local.New(local.Config{Path: "legacy/terraform.tfstate"}))
	}, synth.Dir(dir))
	assert.NoError(t, err)
}

func TestARootIsNotIncludedInAGoModule(t *testing.T) {
	for refusal, c := range map[string]struct{ name, text string }{
		"this backend block would have no effect":    {"root.tf", "terraform {\nbackend \"s3\" {}\n}"},
		"this cloud block would have no effect":      {"root.tf", "terraform {\ncloud {}\n}"},
		"this encryption block would have no effect": {"root.tf", "terraform {\nencryption {}\n}"},
		"legacy holds a state":                       {"terraform.tfstate", ""},
	} {
		dir := t.TempDir()
		write(t, dir, "main.tf", `module "m" { source = "./legacy" }`)
		write(t, dir, "legacy/main.tf", "")
		write(t, dir, "legacy/"+c.name, c.text)
		_, err := synth.Synth(func(s *infra.Scope) { tf.Include(s.Module("m"), "legacy") }, synth.Dir(dir))
		assert.ErrorContains(t, err, refusal)
		_, err = synth.Synth(includeHere, synth.Dir(dir))
		assert.NoError(t, err, "a called module may have any of them")
	}
}

func TestErrorsGiveTheLinesThatLoadTheFile(t *testing.T) {
	for when, c := range map[string]struct{ value, summary string }{
		"at load":     {"var.nmae", "var.nmae is not declared"},
		"in the link": {"terraform_data.a.id", "depends on itself"},
		"in the plan": {"tonumber(var.name)", "tonumber"},
	} {
		t.Run(when, func(t *testing.T) {
			dir := t.TempDir()
			write(t, dir, "main.tf", "\nmodule \"outer\" {\n  source = \"./outer\"\n  count = 1\n}")
			write(t, dir, "outer/main.tf", `module "inner" { source = "../inner" }`)
			write(t, dir, "inner/main.tf", "variable \"name\" { default = \"a\" }\n\nresource \"terraform_data\" \"a\" { input = "+c.value+" }")
			stack, err := runtime.New(includeHere, runtime.Options{Dir: dir})
			if err == nil {
				_, err = stack.Plan(t.Context())
			}
			require.ErrorContains(t, err, c.summary)
			assert.Regexp(t, `(?s)^\S+inner.main.tf:3: .*The module is called at \S+main.tf:2\. The HCL is included at \w+_test.go:\d+\.$`, err.Error())
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = "# Größe\noutput \"name\" {\n  value = \"Zürich 東京\"\n}\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for form, c := range map[string]struct{ text, cause string }{
		"CRLF":            {strings.ReplaceAll(text, "\n", "\r\n"), ""},
		"byte order mark": {"\ufeff" + text, ""},
		"UTF-16":          {wide, ""},
		"no last newline": {strings.TrimSpace(text), ""},
		"lone CR":         {strings.ReplaceAll(text, "\n", "\r"), "main.tf:1: a line ends in a lone carriage return"},
		"Latin-1":         {strings.ReplaceAll(text, "ü", "\xfc"), "main.tf:3: the file's encoding"},
		"padded heredoc":  {"locals {\r\n  a = <<EOT \r\nEOT\r\n}", "main.tf:2: a heredoc's marker is followed by spaces"},
		"too large":       {text + strings.Repeat(" ", 16<<20), "larger than the limit of 16 MiB"},
	} {
		t.Run(form, func(t *testing.T) {
			dir := t.TempDir()
			write(t, dir, "main.tf", c.text)
			stack, err := runtime.New(includeHere, runtime.Options{Dir: dir})
			if c.cause != "" {
				assert.ErrorContains(t, err, c.cause)
				return
			}
			require.NoError(t, err)
			p, err := stack.Plan(t.Context())
			require.NoError(t, err)
			assert.Contains(t, p.String(), `"Zürich 東京"`)
		})
	}
}

func TestTheIncludedLockFileKeepsVersions(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "legacy/main.tf", `resource "null_resource" "a" {}`)
	write(t, dir, "legacy/.terraform.lock.hcl", `provider "registry.opentofu.org/hashicorp/null" { version = "3.1.0" }`)
	write(t, dir, "mirror/registry.opentofu.org/hashicorp/null/3.2.0/"+goruntime.GOOS+"_"+goruntime.GOARCH+"/terraform-provider-null", "")
	stack, err := runtime.New(func(s *infra.Scope) { tf.Include(s, "legacy") }, runtime.Options{Dir: dir, PluginDir: "mirror"})
	require.NoError(t, err)
	_, err = stack.Plan(t.Context())
	assert.ErrorContains(t, err, "version 3.1.0 is locked in "+filepath.Join(dir, "legacy"))
}

func TestMistakesBetweenGoAndHCL(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "main.tf", `resource "terraform_data" "a" {}`)
	_, err := synth.Synth(func(s *infra.Scope) {
		includeHere(s)
		infra.Add(s, "a", terraform.Data{})
		infra.Export(s, "b", tf.Ref[infra.String](s, "local.missing"))
		tf.Provider[rec.Provider](s, "west")
	}, synth.Dir(dir))
	assert.Regexp(t, `include_test.go:\d+: .*terraform_data.a is already declared at \S+main.tf:1`, err)
	assert.Regexp(t, `include_test.go:\d+: local.missing is not declared`, err)
	assert.Regexp(t, `include_test.go:\d+: the provider rec.west is not declared`, err)
}
