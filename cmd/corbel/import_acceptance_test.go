//go:build acceptance

package main

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

func TestAcceptancePastedDeclarationsOnlyImport(t *testing.T) {
	t.Parallel()
	moto := lab.StartMoto(t)
	vpc := regexp.MustCompile(`vpc-[0-9a-f]{8,}`).FindString(askEC2(t, moto, "CreateVpc&CidrBlock=10.9.0.0/16"))
	askEC2(t, moto, "ModifyVpcAttribute&EnableDnsSupport.Value=false&VpcId="+vpc)
	askEC2(t, moto, "CreateSubnet&CidrBlock=10.9.1.0/24&VpcId="+vpc)
	askEC2(t, moto, "CreateSubnet&CidrBlock=10.9.2.0/24&VpcId="+vpc)
	putParameter(t, moto, `{"Name": "/shop/password", "Type": "SecureString", "Value": "hunter2-hush"}`)

	sh, program := userModule(t, "adopt", []string{"hashicorp/aws", "--out", "gen/aws", "--only", "resource.aws_vpc,resource.aws_subnet,resource.aws_ssm_parameter"})
	sh = sh.with(moto.Environ()...)
	subnets := []string{"import", "--all", "aws_subnet", "--where", `filter=[{ name = "vpc-id", values = ["` + vpc + `"] }]`}
	printed := strings.Join([]string{
		sh.run(program, "import", "aws_vpc.main", vpc),
		sh.run(program, subnets...),
		sh.run(program, "import", "--all", "aws_ssm_parameter", "--secrets", "import.auto.tfvars"),
	}, "\n")
	assert.Contains(t, printed, "aws.Vpc{\n\tCidrBlock:        infra.Str(\"10.9.0.0/16\"),\n\tEnableDNSSupport: infra.False,\n})")
	assert.NotContains(t, printed, "AvailabilityZoneID")
	assert.NotContains(t, printed, "IgnoreChanges")
	assert.NotContains(t, printed, "hunter2")

	require.NoError(t, os.WriteFile(sh.path("main.go"), []byte(strings.Replace(sh.read("main.go"), "// PASTE", printed, 1)), 0o600))
	sh.run("go", "build", "-ldflags=-s -w", ".")
	assert.Contains(t, sh.run(program, "apply", "--auto-approve"), "4 to import, 0 to add, 0 to change, 0 to destroy")
	assert.Empty(t, sh.run(program, subnets...))
}

func putParameter(t *testing.T, moto lab.Moto, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, moto.URL, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("X-Amz-Target", "AmazonSSM.PutParameter")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=lab/20260101/eu-central-1/ssm/aws4_request, Signature=0")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusOK, response.StatusCode)
}
