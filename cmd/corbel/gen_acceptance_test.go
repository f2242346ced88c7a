//go:build acceptance

package main

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

func TestAcceptanceCommittedBindingsAreUpToDate(t *testing.T) {
	t.Setenv("CORBEL_PLUGIN_DIR", lab.Mirror(t))
	t.Setenv("CORBEL_CACHE_DIR", lab.CacheDir(t))
	checkout, sources := lab.Repository(t), map[string]bool{}
	require.NoError(t, filepath.WalkDir(checkout, func(path string, _ os.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		if args := generateArgs(t, path); args != nil {
			sources[args[1]] = true
			t.Run(strings.TrimPrefix(path, checkout+"/"), func(t *testing.T) { assertUpToDate(t, path) })
		}
		return nil
	}))
	assert.Contains(t, sources, "../internal/files")
	assert.Contains(t, sources, "hashicorp/aws@6.46.0")
}

func TestAcceptanceOwnProviderInAnotherModule(t *testing.T) {
	t.Parallel()
	sh, program := userModule(t, "own", []string{"./internal/greeter", "--out", "gen/greeter"})
	sh.run(program, "apply", "--auto-approve")
	assert.Equal(t, "Hello, world", sh.run(program, "output", "--raw", "text"))
}

func TestAcceptanceCertificatesInAnotherModule(t *testing.T) {
	t.Parallel()
	sh, program := userModule(t, "pki",
		[]string{"hashicorp/random", "--out", "gen/random"},
		[]string{"hashicorp/tls", "--out", "gen/tls"},
		[]string{"hashicorp/local", "--out", "gen/local"})
	assert.Contains(t, sh.read("gen/random/password_gen.go"), "The length of the string")

	printed := sh.run(program, "apply", "--auto-approve")
	pair, err := tls.LoadX509KeyPair(sh.path("out/server.pem"), sh.path("out/server.key"))
	require.NoError(t, err)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM([]byte(sh.read("out/ca.pem"))))
	_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "shop.example.com"})
	require.NoError(t, err)
	password := sh.read("out/password")
	require.Regexp(t, `^[[:alnum:]]{24}$`, password)
	printed += sh.run(program, "plan", "--detailed-exitcode")

	require.NoError(t, os.Remove(sh.path("out/password")))
	repair := sh.run(program, "apply", "--auto-approve")
	assert.Contains(t, repair, "1 to add, 0 to change, 0 to destroy")
	assert.Equal(t, password, sh.read("out/password"))

	printed += repair + sh.run(program, "destroy", "--auto-approve")
	left, err := os.ReadDir(sh.path("out"))
	require.NoError(t, err)
	assert.Empty(t, left)
	assert.Empty(t, sh.run(program, "state", "list"))
	assert.NotContains(t, printed, password)
	assert.NotContains(t, printed, "PRIVATE KEY")
}

func TestAcceptanceNetworkInAnotherModule(t *testing.T) {
	t.Parallel()
	moto := lab.StartMoto(t)
	sh, program := userModule(t, "network", []string{"hashicorp/aws", "--out", "gen/aws", "--only", "aws_vpc,aws_subnet"})
	sh = sh.with(moto.Environ()...)

	sh.run(program, "apply", "--auto-approve")
	vpc, subnet := sh.run(program, "output", "--raw", "vpc_id"), sh.run(program, "output", "--raw", "subnet_id")
	subnetsOfVpc := "DescribeSubnets&Filter.1.Name=vpc-id&Filter.1.Value.1=" + vpc
	assert.Contains(t, askEC2(t, moto, "DescribeVpcs&VpcId.1="+vpc), "10.42.0.0/16")
	assert.Contains(t, askEC2(t, moto, subnetsOfVpc), subnet)
	sh.run(program, "plan", "--detailed-exitcode")

	askEC2(t, moto, "DeleteSubnet&SubnetId="+subnet)
	assert.Contains(t, sh.run(program, "apply", "--auto-approve"), "1 to add, 0 to change, 0 to destroy")
	assert.Contains(t, askEC2(t, moto, subnetsOfVpc), "10.42.1.0/24")

	sh.run(program, "destroy", "--auto-approve")
	assert.NotContains(t, askEC2(t, moto, "DescribeVpcs"), vpc)
	assert.NotContains(t, askEC2(t, moto, "DescribeSubnets"), vpc)
	assert.Empty(t, sh.run(program, "state", "list"))
}

func askEC2(t *testing.T, moto lab.Moto, action string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, moto.URL, strings.NewReader("Version=2016-11-15&Action="+action))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// moto takes the region and the service from here, and checks no signature.
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=lab/20260101/eu-central-1/ec2/aws4_request, Signature=0")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, "%s", body)
	return string(body)
}
