//go:build acceptance

package convert

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

const encryptedInS3 = `terraform {
  backend "s3" {
    bucket         = "states"
    key            = "shop.tfstate"
    region         = "us-east-1"
    dynamodb_table = "locks"
    use_path_style = true
    endpoints      = { s3 = %q }
  }
  encryption {
    key_provider "pbkdf2" "main" {
      passphrase = "hunter2-of-sixteen-letters"
      iterations = 200000
    }
    method "aes_gcm" "main" { keys = key_provider.pbkdf2.main }
    state { method = method.aes_gcm.main }
  }
}

variable "text" { default = "first-text" }

resource "terraform_data" "this" { input = var.text }
`

// Both tools take turns on one encrypted state, and respect each other's lock table.
func TestAcceptanceARemoteEncryptedStateIsShared(t *testing.T) {
	b, moto := newBatch(t), lab.StartMoto(t)
	ask := func(service, method, path, action, body string) string {
		request, err := http.NewRequestWithContext(t.Context(), method, moto.URL+path, strings.NewReader(body))
		require.NoError(t, err)
		request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=lab/20260101/us-east-1/"+service+"/aws4_request")
		request.Header.Set("X-Amz-Target", "DynamoDB_20120810."+action)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, response.StatusCode, "%s", answer)
		return string(answer)
	}
	table := func(action, body string) {
		ask("dynamodb", http.MethodPost, "/", action, `{"TableName": "locks", `+body+"}")
	}
	ask("s3", http.MethodPut, "/states", "", "")
	table("CreateTable", `"BillingMode": "PAY_PER_REQUEST", "KeySchema": [{"AttributeName": "LockID", "KeyType": "HASH"}],
		"AttributeDefinitions": [{"AttributeName": "LockID", "AttributeType": "S"}]`)

	tofu := lab.Tofu{Dir: b.source(), Env: moto.Environ()}
	write(t, tofu.Dir, files{"main.tf": fmt.Sprintf(encryptedInS3, moto.URL)})
	tofu.Run(t, "init")
	tofu.Run(t, "apply", "-auto-approve")
	require.NoError(t, b.add("s3", tofu.Dir))
	b.convert()
	p := b.programs[0]
	require.True(t, p.report.Equivalent())
	require.Len(t, p.report.Kept, 1)
	assert.Equal(t, "encryption", p.report.Kept[0].Address)
	assert.NotContains(t, fmt.Sprintf("%s", p.draft.written), "hunter2")

	run := func(args ...string) (string, error) {
		command := b.command(p, args...)
		command.Env = append(command.Env, moto.Environ()...)
		output, err := command.CombinedOutput()
		return string(output), err
	}
	output, err := run("plan", "--detailed-exitcode")
	require.NoError(t, err, output)

	const lock = `"LockID": {"S": "states/shop.tfstate"}`
	table("PutItem", `"Item": {`+lock+`, "Info": {"S": "{\"ID\": \"theirs\"}"}}`)
	output, err = run("apply", "--auto-approve", "--var", "text=second-text")
	require.Error(t, err)
	assert.Contains(t, output, "theirs")
	table("DeleteItem", `"Key": {`+lock+`}`)

	output, err = run("apply", "--auto-approve", "--var", "text=second-text")
	require.NoError(t, err, output)
	stored := ask("s3", http.MethodGet, "/states/shop.tfstate", "", "")
	assert.Contains(t, stored, "encrypted_data")
	assert.NotContains(t, stored, "second-text")
	tofu.Run(t, "plan", "-detailed-exitcode", "-var=text=second-text")
}
