package key_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/export"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/runtime/backend/local"
	"github.com/corbel-iac/corbel/runtime/key/kms"
	"github.com/corbel-iac/corbel/runtime/key/vault"
	"github.com/corbel-iac/corbel/synth"
)

const includedBlock = `
variable "passphrase" {
  type      = string
  sensitive = true
}
locals { passphrase = trimspace(var.passphrase) }
terraform {
  encryption {
    key_provider "pbkdf2" "main" {
      passphrase    = local.passphrase
      iterations    = 200000
      hash_function = "sha256"
    }
    method "aes_gcm" "main" { keys = key_provider.pbkdf2.main }
    state { method = method.aes_gcm.main }
  }
}
resource "terraform_data" "kept" { input = "in the state" }
`

func exported(dir string, declare func(*infra.Scope)) (text string, notes []string, err error) {
	graph, err := synth.Synth(declare, synth.Dir(dir))
	if err != nil {
		return "", nil, err
	}
	result, err := export.Render((*program.Sealed)(graph).Config(), nil)
	if err != nil {
		return "", nil, err
	}
	for _, file := range result.Files {
		text += file
	}
	for _, note := range result.Notes {
		notes = append(notes, note.Summary)
	}
	return text, notes, nil
}

func directoryWith(t *testing.T, configuration string) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(configuration), 0o600))
	return dir
}

func include(s *infra.Scope) { tf.Include(s, ".") }

func TestTheExportHasTheKeysWithoutTheirMaterial(t *testing.T) {
	text, notes, err := exported("", func(s *infra.Scope) {
		infra.Encrypt(s, kms.New("main", kms.Config{KeyID: "alias/state"}), infra.Passphrase("old", "hush, this is a passphrase"), infra.Unencrypted())
		infra.RemoteState(s, "net", local.New(local.Config{Path: "net.tfstate"}),
			infra.DecryptWith(vault.New("net", vault.Config{KeyName: "net", Address: "https://user:hush@vault.example.com"})))
	})
	require.NoError(t, err)
	assert.NotContains(t, text, "hush")
	assert.Equal(t, []string{`the export leaves out the address of the key "net"`, `the export leaves out the passphrase of the key "old"`}, notes)
	const chain = "{ method = method.aes_gcm.main fallback { method = method.aes_gcm.old fallback { method = method.unencrypted.plain } } }"
	for _, want := range []string{
		`key_provider "aws_kms" "main" { key_spec = "AES_256" kms_key_id = "alias/state" }`, `key_provider "pbkdf2" "old" {}`,
		"state " + chain, "plan " + chain, `remote_state_data_source "net" { method = method.aes_gcm.net }`,
	} {
		assert.Contains(t, strings.Join(strings.Fields(text), " "), want)
	}
}

func TestTheCopyOfIncludedHCLHasNoPassphrase(t *testing.T) {
	const secret = "hush, this is a passphrase"
	text, notes, err := exported(directoryWith(t, strings.Replace(includedBlock, "sensitive = true", `default = "`+secret+`"`, 1)), include)
	require.NoError(t, err)
	assert.Contains(t, text, `default = ""`)
	assert.NotContains(t, text, "hush")
	assert.Len(t, notes, 1)

	dir := directoryWith(t, strings.Replace(includedBlock, "var.passphrase", `file("key.txt")`, 1))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "key.txt"), []byte(secret+"\n"), 0o600))
	_, _, err = exported(dir, include)
	assert.ErrorContains(t, err, "key.txt: the export would copy the passphrase of key_provider.pbkdf2.main")
}

func TestAnIncludedBlockEncryptsStateAndPlans(t *testing.T) {
	dir := directoryWith(t, includedBlock)
	stack, err := runtime.New(include, runtime.Options{Dir: dir, Vars: map[string]any{"passphrase": "hush, this is a passphrase"}})
	require.NoError(t, err)
	plan, err := stack.Plan(t.Context())
	require.NoError(t, err)
	require.NoError(t, plan.Save(filepath.Join(dir, "saved")))
	plan, err = stack.LoadPlan(filepath.Join(dir, "saved"))
	require.NoError(t, err)
	_, err = stack.ApplyPlan(t.Context(), plan)
	require.NoError(t, err)
	for _, name := range []string{"saved", "terraform.tfstate"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Contains(t, string(content), `"encrypted_data"`, name)
	}

	stack, err = runtime.New(include, runtime.Options{Dir: dir})
	require.NoError(t, err, "a program is checked without its passphrase")
	_, err = stack.Resources(t.Context())
	assert.ErrorContains(t, err, "main.tf:")
	assert.ErrorContains(t, err, "passphrase")
}

func TestMistakesNameTheirLine(t *testing.T) {
	key, dir := infra.Passphrase("main", ""), directoryWith(t, includedBlock)
	for want, declare := range map[string]func(*infra.Scope){
		"the key is nil":                     func(s *infra.Scope) { infra.Encrypt(s, key, nil) },
		"the key's name is not valid":        func(s *infra.Scope) { infra.Encrypt(s, infra.Passphrase("hush, in the wrong place", "main")) },
		`two of these keys are named "main"`: func(s *infra.Scope) { infra.Encrypt(s, infra.Passphrase("main", "new"), key) },
		"belongs in the root scope":          func(s *infra.Scope) { infra.Encrypt(s.Module("m"), key) },
		"is already set":                     func(s *infra.Scope) { include(s); infra.Encrypt(s, key) },
		"already set at":                     func(s *infra.Scope) { infra.Encrypt(s, key); include(s) },
	} {
		_, _, err := exported(dir, declare)
		require.ErrorContains(t, err, want)
		assert.Contains(t, err.Error(), "settings_test.go:")
		assert.NotContains(t, err.Error(), "hush")
	}
}

func TestOptionsReplaceTheProgramsKey(t *testing.T) {
	dir := t.TempDir()
	stack, err := runtime.New(func(s *infra.Scope) {
		infra.Encrypt(s, infra.Passphrase("main", ""))
		infra.Export(s, "greeting", infra.Str("hello"))
	}, runtime.Options{Dir: dir, Key: infra.Unencrypted()})
	require.NoError(t, err)
	_, err = stack.Apply(t.Context())
	require.NoError(t, err)
	content, err := os.ReadFile(filepath.Join(dir, "terraform.tfstate"))
	require.NoError(t, err)
	assert.Contains(t, string(content), "hello")
}
