//go:build acceptance

package mysql_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"math"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/mysql"
)

// certificate is its own authority, and serves both ends. The flags give it to a server.
type certificate struct {
	cert, key string
	flags     []string
}

func newCertificate(t *testing.T) certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	c := certificate{
		cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})),
		key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})),
	}
	path := filepath.Join(t.TempDir(), "both.pem")
	require.NoError(t, os.WriteFile(path, []byte(c.cert+c.key), 0o600))
	c.flags = []string{"--ssl-ca=" + path, "--ssl-cert=" + path, "--ssl-key=" + path}
	return c
}

// tryProvider makes a database and drops it again.
func tryProvider(t *testing.T, provider mysql.Provider) error {
	stack := stackOn(t, t.TempDir(), provider, func(s *infra.Scope) { infra.Add(s, "probe", mysql.Database{Name: infra.Str("probe")}) })
	if _, err := stack.Apply(t.Context()); err != nil {
		return err
	}
	_, err := stack.Destroy(t.Context())
	return err
}

func checkTLS(t *testing.T, plain, secure server, c certificate) {
	provider := plain.provider()
	provider.TLS = infra.Str("skip-verify")
	assert.ErrorContains(t, tryProvider(t, provider), "server does not support TLS")

	secure.exec(t, "CREATE USER encrypted IDENTIFIED BY 'p' REQUIRE SSL; GRANT ALL ON *.* TO encrypted")
	provider = mysql.Provider{Endpoint: infra.Str(secure.Address), Username: infra.Str("encrypted"), Password: infra.Str("p")}
	assert.NoError(t, tryProvider(t, provider), "TLS is tried first")
	provider.TLS = infra.Str("false")
	assert.ErrorContains(t, tryProvider(t, provider), "Access denied")

	secure.exec(t, "CREATE USER strict IDENTIFIED BY 'p' REQUIRE X509; GRANT ALL ON *.* TO strict")
	provider = secure.provider()
	provider.TLS = infra.Str("skip-verify")
	assert.NoError(t, tryProvider(t, provider))
	provider.TLS = infra.Str("true")
	assert.ErrorContains(t, tryProvider(t, provider), "Give its authority in ca_cert")

	provider = mysql.Provider{Endpoint: provider.Endpoint, Username: infra.Str("strict"), Password: infra.Str("p"), CaCert: infra.Str(c.cert)}
	assert.ErrorContains(t, tryProvider(t, provider), "Access denied")
	provider.ClientCert, provider.ClientKey = infra.Str(c.cert), infra.Str(c.key)
	assert.NoError(t, tryProvider(t, provider))
}

// startingServer hangs up on the first connections, as a container's port does, and forwards the rest.
func startingServer(t *testing.T, db server, hangUps int) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for ; ; hangUps-- {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if hangUps > 0 {
				_ = client.Close()
			} else {
				go forward(client, db.Address)
			}
		}
	}()
	return listener.Addr().String()
}

func forward(client net.Conn, address string) {
	defer client.Close()
	upstream, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer upstream.Close()
	go func() { _, _ = io.Copy(client, upstream) }()
	_, _ = io.Copy(upstream, client)
}

func checkWaiting(t *testing.T, db server) {
	provider := db.provider()
	provider.Endpoint = infra.Str(startingServer(t, db, 4))
	assert.NoError(t, tryProvider(t, provider))

	provider.Endpoint, provider.ConnectRetryTimeoutSec = infra.Str(startingServer(t, db, math.MaxInt)), infra.Num(1)
	assert.ErrorContains(t, tryProvider(t, provider), "did not answer within 1s")
}
