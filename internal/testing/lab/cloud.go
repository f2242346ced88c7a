package lab

import (
	"os"
	"strconv"
)

// Moto is a stand-in for the AWS APIs.
type Moto struct {
	// URL is the endpoint of every service. For S3 it must also be the provider's
	// http_proxy and https_proxy, because S3 Control puts the account before the host.
	URL string
}

// StartMoto starts moto with AWS's managed policies, issuing certificates at once.
func StartMoto(t T) Moto {
	t.Helper()
	port := freePort(t)
	moto := Moto{URL: "http://" + address(port)}
	cmd := command(tempDir(t), tool(t, "moto/bin/moto_server"), "-H", loopback, "-p", strconv.Itoa(port))
	cmd.Env = append(cmd.Env, "MOTO_IAM_LOAD_MANAGED_POLICIES=true", "MOTO_ACM_VALIDATION_WAIT=0")
	serve(t, cmd, os.Kill, answers(moto.URL+"/moto-api/"))
	return moto
}

// Environ holds fake credentials, and sends every AWS SDK's requests to moto.
func (m Moto) Environ() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + m.URL, "AWS_ACCESS_KEY_ID=lab", "AWS_SECRET_ACCESS_KEY=" + Secret,
		"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
}

// Vault is a Vault server in development mode.
type Vault struct {
	URL, Token string
}

// StartVault starts an unsealed, empty Vault.
func StartVault(t T) Vault {
	t.Helper()
	listen := address(freePort(t))
	vault := Vault{URL: "http://" + listen, Token: Secret}
	cmd := command(tempDir(t), tool(t, "vault/bin/vault"), "server", "-dev", "-dev-no-store-token",
		"-dev-root-token-id="+Secret, "-dev-listen-address="+listen)
	serve(t, cmd, os.Kill, answers(vault.URL+"/v1/sys/mounts/secret"))
	return vault
}
