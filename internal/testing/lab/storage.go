package lab

import (
	"encoding/base64"
	"net"
	"os"
	"strconv"
)

// StartMinIO starts an empty S3 store that checks signatures and policies, and returns its URL.
// It takes the credentials of [Moto.Environ].
func StartMinIO(t T) string {
	t.Helper()
	listen := address(freePort(t))
	cmd := command(tempDir(t), tool(t, "minio/bin/minio"), "server", "data", "--quiet", "--address", listen)
	cmd.Env = append(cmd.Env, "MINIO_ROOT_USER=lab", "MINIO_ROOT_PASSWORD="+Secret, "MINIO_BROWSER=off", "MINIO_UPDATE=off")
	serve(t, cmd, os.Kill, answers("http://"+listen+"/minio/health/cluster"))
	return "http://" + listen
}

// StartFakeGCS starts an empty stand-in for Google Cloud Storage, and returns its URL.
func StartFakeGCS(t T) string {
	t.Helper()
	port := freePort(t)
	url := "http://" + address(port)
	serve(t, command(tempDir(t), tool(t, "gcs/fake-gcs-server"), "-backend", "memory", "-scheme", "http", "-log-level", "error",
		"-host", loopback, "-port", strconv.Itoa(port), "-public-host", address(port), "-external-url", url), os.Kill, answers(url+"/storage/v1/b"))
	return url
}

// Azurite is a stand-in for Azure Blob Storage, with one account.
type Azurite struct {
	// URL is the server's. The account's is URL/Account.
	URL, Account, Key string
}

// StartAzurite starts an empty blob service.
func StartAzurite(t T) Azurite {
	t.Helper()
	port := freePort(t)
	azurite := Azurite{URL: "http://" + address(port), Account: "lab", Key: base64.StdEncoding.EncodeToString([]byte(Secret))}
	cmd := command(tempDir(t), tool(t, "azurite/bin/node"), tool(t, "azurite/bin/azurite-blob"), "--blobHost", loopback,
		"--blobPort", strconv.Itoa(port), "--inMemoryPersistence", "--skipApiVersionCheck", "--disableTelemetry", "--silent")
	cmd.Env = append(cmd.Env, "AZURITE_ACCOUNTS="+azurite.Account+":"+azurite.Key)
	serve(t, cmd, os.Kill, func() error {
		conn, err := net.Dial("tcp", address(port))
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return azurite
}
