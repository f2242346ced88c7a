//go:build acceptance

package runtimetest_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/runtime/runtimetest"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

// listening writes a configuration in which URL is a server, and returns the count of that server's requests.
func listening(t *testing.T, hcl string) *atomic.Int32 {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(server.Close)
	t.Setenv("CORBEL_PLUGIN_DIR", lab.Mirror(t))
	t.Setenv("CORBEL_CACHE_DIR", lab.CacheDir(t))
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("main.tf", []byte(strings.ReplaceAll(hcl, "URL", server.URL)), 0o600))
	return &requests
}

func here(s *infra.Scope) { tf.Include(s, ".") }

func set(name, value string) synthtest.Option { return synthtest.Vars(map[string]any{name: value}) }

func TestAcceptanceAProviderThatCallsOutReachesNothing(t *testing.T) {
	requests := listening(t, `
variable "path" { default = "a" }
provider "vault" {
  address     = "URL"
  token       = "fake"
  max_retries = 0
}
data "vault_generic_secret" "rules" { path = "secret/rules" }
ephemeral "vault_kv_secret_v2" "source" {
  mount = "secret"
  name  = "source"
}
resource "vault_kv_secret_v2" "copy" {
  mount                = "secret"
  name                 = "copy"
  data_json_wo         = ephemeral.vault_kv_secret_v2.source.data_json
  data_json_wo_version = 1
}
resource "vault_policy" "this" {
  name   = var.path
  policy = data.vault_generic_secret.rules.data_json
}`)
	stack := runtimetest.Apply(t, here)
	assert.Equal(t, map[string]runtime.Action{"vault_policy.this": runtime.DeleteThenCreate}, actions(stack.Plan(here, set("path", "b"))))
	assert.Zero(t, requests.Load())
	assert.NoFileExists(t, ".terraform.lock.hcl")

	dir, err := os.Getwd()
	require.NoError(t, err)
	unfaked, err := runtime.New(here, runtime.Options{Dir: dir})
	require.NoError(t, err)
	_, err = unfaked.Plan(t.Context())
	require.Error(t, err)
	assert.NotZero(t, requests.Load(), "without the fake, the provider does call the server")
}

func TestAcceptanceAWSPlansWithoutAnAccount(t *testing.T) {
	requests := listening(t, `
variable "cidr" { default = "10.0.0.0/16" }
variable "template" { default = "1" }
provider "aws" {
  region              = "eu-west-1"
  profile             = "production"
  allowed_account_ids = ["111111111111"]
  assume_role { role_arn = "arn:aws:iam::111111111111:role/deploy" }
  endpoints {
    ec2 = "URL"
    iam = "URL"
    sts = "URL"
  }
}
data "aws_caller_identity" "me" {}
data "aws_ami" "base" { owners = ["amazon"] }
data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "AWS"
      identifiers = ["arn:aws:iam::${data.aws_caller_identity.me.account_id}:root"]
    }
  }
}
resource "aws_iam_role" "this" { assume_role_policy = data.aws_iam_policy_document.trust.json }
resource "aws_vpc" "this" { cidr_block = var.cidr }
resource "aws_subnet" "this" {
  vpc_id     = aws_vpc.this.id
  cidr_block = "10.0.1.0/24"
}
resource "aws_instance" "this" {
  ami           = data.aws_ami.base.id
  instance_type = "t3.small"
  subnet_id     = aws_subnet.this.id
}
# The provider looks this instance up when it plans another version.
resource "aws_instance" "templated" {
  launch_template {
    id      = "lt-0123456789abcdef0"
    version = var.template
  }
}`)
	stack := runtimetest.Apply(t, here)
	plan := stack.Plan(here, set("cidr", "10.0.0.0/17"))
	assert.Equal(t, map[string]runtime.Action{
		"aws_vpc.this": runtime.DeleteThenCreate, "aws_subnet.this": runtime.DeleteThenCreate, "aws_instance.this": runtime.DeleteThenCreate,
	}, actions(plan), plan)
	assert.Contains(t, reported(t, func(t runtimetest.T) {
		runtimetest.Apply(t, here).Plan(here, set("template", "2"))
	}), "network is down")
	assert.Zero(t, requests.Load())
}
