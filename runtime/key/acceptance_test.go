//go:build acceptance

package key_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/internal/testing/twin"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/runtime/backend/local"
	"github.com/corbel-iac/corbel/runtime/key/kms"
	"github.com/corbel-iac/corbel/runtime/key/vault"
)

const passphrase = "a passphrase for the tests"

// quick gives either engine the passphrase of some keys, and makes them cheap to derive.
func quick(text string, names ...string) string {
	setting := "TF_ENCRYPTION="
	for _, name := range names {
		setting += fmt.Sprintf("key_provider \"pbkdf2\" %q {\npassphrase = %q\niterations = 200000\nhash_function = \"sha256\"\n}\n", name, text)
	}
	return setting
}

func setenv(t *testing.T, env ...string) []string {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	return env
}

func post(t *testing.T, url, body string, reply any, headers ...string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Less(t, response.StatusCode, 300)
	if reply != nil {
		require.NoError(t, json.NewDecoder(response.Body).Decode(reply))
	}
}

func under(key infra.Key, fallbacks ...infra.Key) func(*infra.Scope) {
	return func(s *infra.Scope) {
		infra.Encrypt(s, key, fallbacks...)
		infra.Export(s, "id", infra.Add(s, "kept", terraform.Data{Input: infra.AnyOf("in the state")}).ID)
	}
}

func stored(t *testing.T, dir string) string {
	content, err := os.ReadFile(filepath.Join(dir, "terraform.tfstate"))
	require.NoError(t, err)
	return string(content)
}

// takeTurns has each engine write a state that the other reads, and then makes sure that a key which is refused changes nothing.
func takeTurns(t *testing.T, key, refused infra.Key, env []string, name, refusal string) {
	dir := t.TempDir()
	twin.Check(t, twin.Stack{Program: under(key), Dir: dir, Env: env})
	before := stored(t, dir)
	assert.Contains(t, before, `"meta":{"`+name+`":`)

	for _, dir := range []string{dir, t.TempDir()} {
		stack, err := runtime.New(under(refused), runtime.Options{Dir: dir})
		require.NoError(t, err)
		result, err := stack.Apply(t.Context())
		assert.ErrorContains(t, err, refusal)
		assert.Zero(t, result.Added)
	}
	assert.Equal(t, before, stored(t, dir))
}

func TestAcceptancePassphrase(t *testing.T) {
	env := []string{fmt.Sprintf(`TF_ENCRYPTION=key_provider "pbkdf2" "main" { passphrase = %q }`, passphrase)}
	takeTurns(t, infra.Passphrase("main", passphrase), infra.Passphrase("main", "short"), env, "key_provider.pbkdf2.main", "at least 16 bytes")
}

func TestAcceptanceKMS(t *testing.T) {
	moto := lab.StartMoto(t)
	var made struct{ KeyMetadata struct{ Arn string } }
	post(t, moto.URL, "{}", &made, "X-Amz-Target: TrentService.CreateKey", "Content-Type: application/x-amz-json-1.1",
		"Authorization: AWS4-HMAC-SHA256 Credential=lab/20260101/eu-west-1/kms/aws4_request, SignedHeaders=host, Signature=0")
	key := kms.New("main", kms.Config{KeyID: made.KeyMetadata.Arn, Region: "eu-west-1"})
	t.Setenv("AWS_REGION", "")
	t.Setenv("AWS_DEFAULT_REGION", "")
	takeTurns(t, key, kms.New("main", kms.Config{KeyID: "alias/none"}), setenv(t, moto.Environ()...), "key_provider.aws_kms.main", "the key has no region")

	stack, err := runtime.New(under(kms.New("main", kms.Config{KeyID: "alias/none", Region: "eu-west-1"})), runtime.Options{Dir: t.TempDir()})
	require.NoError(t, err)
	_, err = stack.Apply(t.Context())
	assert.ErrorContains(t, err, "cannot get a key from key_provider.aws_kms.main")
}

func TestAcceptanceTransit(t *testing.T) {
	server := lab.StartVault(t)
	post(t, server.URL+"/v1/sys/mounts/keys", `{"type": "transit"}`, nil, "X-Vault-Token: "+server.Token)
	post(t, server.URL+"/v1/keys/keys/state", `{}`, nil, "X-Vault-Token: "+server.Token)
	env := setenv(t, "BAO_ADDR="+server.URL, "BAO_TOKEN="+server.Token)
	key, missing := vault.New("main", vault.Config{KeyName: "state", Mount: "keys"}), vault.New("main", vault.Config{KeyName: "none", Mount: "keys"})
	takeTurns(t, key, missing, env, "key_provider.openbao.main", "encryption key not found")
}

func TestAcceptanceEitherEngineChangesKeys(t *testing.T) {
	dir, env := t.TempDir(), setenv(t, quick(passphrase, "old", "new"))
	old, next := infra.Passphrase("old", passphrase), infra.Passphrase("new", passphrase)
	twin.Apply(t, twin.Stack{Dir: dir, Program: under(infra.Unencrypted())})
	leftover := filepath.Join(dir, "terraform.tfstate.20260101T000000.000000Z.backup")
	require.NoError(t, os.WriteFile(leftover, []byte(stored(t, dir)), 0o600))

	twin.New(t, twin.Stack{Dir: dir, Env: env, Program: under(old, infra.Unencrypted())}).TofuApply("-replace=terraform_data.kept")
	assert.Contains(t, stored(t, dir), "pbkdf2.old")
	stack, err := runtime.New(under(old), runtime.Options{Dir: dir})
	require.NoError(t, err)
	_, err = stack.Plan(t.Context())
	require.NoError(t, err)
	content, err := os.ReadFile(leftover)
	require.NoError(t, err)
	assert.Contains(t, string(content), "pbkdf2.old", "our backups follow a state that OpenTofu has encrypted")

	rotating := twin.New(t, twin.Stack{Dir: dir, Env: env, Program: under(next, old)})
	rotating.TofuPlanIsEmpty()
	rotating.CorbelPlanIsEmpty()
	assert.NotContains(t, stored(t, dir), "pbkdf2.old")
	rotating.TofuPlanIsEmpty()
}

func TestAcceptanceOtherStacks(t *testing.T) {
	env := setenv(t, quick(passphrase, "main", "main_2"))
	theirs, backends := infra.Passphrase("main", passphrase), map[bool]infra.Backend{}
	for encrypted, key := range map[bool]infra.Key{true: theirs, false: infra.Unencrypted()} {
		dir := t.TempDir()
		twin.Apply(t, twin.Stack{Dir: dir, Program: under(key)})
		backends[encrypted] = local.New(local.Config{Path: filepath.Join(dir, "terraform.tfstate")})
	}
	read := func(s *infra.Scope, name string, encrypted bool, options ...infra.StackOption) infra.String {
		id := infra.Nonsensitive(infra.StackOutput[infra.String](infra.RemoteState(s, name, backends[encrypted], options...), "id"))
		return infra.Add(s, name, terraform.Data{Input: infra.AnyOf(id)}).ID
	}
	reader := twin.New(t, twin.Stack{Env: env, Program: func(s *infra.Scope) {
		infra.Encrypt(s, infra.Passphrase("main", passphrase))
		read(s, "plain", false)
		read(s.Module("outer").Module("inner"), "nested", true, infra.DecryptWith(theirs))
		infra.CountModule(s, "each", 2, func(s *infra.Scope, _ infra.Number) infra.String {
			return read(s, "repeated", true, infra.DecryptWith(theirs))
		})
	}})
	assert.Equal(t, 4, reader.CorbelApply().Added)
	reader.TofuPlanIsEmpty()
}

func TestAcceptanceIncludedBlock(t *testing.T) {
	source := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(source, "main.tf"), []byte(includedBlock), 0o600))
	twin.Check(t, twin.Stack{Vars: map[string]any{"passphrase": passphrase}, Program: func(s *infra.Scope) { tf.Include(s, source) }})
}
