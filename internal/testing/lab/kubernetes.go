package lab

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
)

// Kubernetes is an API server without nodes: objects are stored, but pods never run.
type Kubernetes struct {
	URL string
	// Token is an administrator's bearer token.
	Token string
	// CAFile holds the PEM certificates that clients must trust.
	CAFile string
}

const kubeconfig = `apiVersion: v1
kind: Config
current-context: lab
contexts: [{name: lab, context: {cluster: lab, user: lab}}]
clusters: [{name: lab, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: lab, user: {token: %q}}]
`

// StartKubernetes starts etcd, kube-apiserver, and the controllers that finish deleting a namespace.
func StartKubernetes(t T) Kubernetes {
	t.Helper()
	dir, port := tempDir(t), freePort(t)
	k := Kubernetes{URL: "https://" + address(port), Token: Secret, CAFile: filepath.Join(dir, "apiserver.crt")}
	key := writeFile(t, dir, "accounts.key", signingKey(t))
	serve(t, command(dir, tool(t, "kube/bin/kube-apiserver"),
		"--etcd-servers="+startEtcd(t, dir), "--cert-dir="+dir, "--profiling=false",
		"--bind-address="+loopback, "--advertise-address="+loopback, "--secure-port="+strconv.Itoa(port),
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24",
		"--authorization-mode=RBAC", "--anonymous-auth=false",
		"--token-auth-file="+writeFile(t, dir, "tokens.csv", Secret+",admin,admin,system:masters\n"),
		"--service-account-issuer="+k.URL, "--service-account-key-file="+key, "--service-account-signing-key-file="+key,
	), os.Kill, k.answers("/readyz"))
	serve(t, command(dir, tool(t, "kube/bin/kube-controller-manager"),
		"--kubeconfig="+writeFile(t, dir, "kubeconfig", fmt.Sprintf(kubeconfig, k.URL, k.CAFile, k.Token)),
		"--secure-port=0", "--leader-elect=false", "--controllers=namespace,garbagecollector,serviceaccount",
	), os.Kill, k.answers("/api/v1/namespaces/default/serviceaccounts/default"))
	return k
}

// Client returns an HTTP client that trusts the server. Requests still need the Token.
func (k Kubernetes) Client(t T) *http.Client {
	t.Helper()
	transport, err := k.transport()
	check(t, err)
	t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport}
}

func (k Kubernetes) transport() (*http.Transport, error) {
	certificates, err := os.ReadFile(k.CAFile)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificates)
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}, err
}

func (k Kubernetes) answers(path string) func() error {
	return func() error {
		transport, err := k.transport()
		if err != nil {
			return err
		}
		return probe(transport, k.URL+path)
	}
}

func startEtcd(t T, dir string) (url string) {
	t.Helper()
	clients, peers := "http://"+address(freePort(t)), "http://"+address(freePort(t))
	serve(t, command(dir, tool(t, "kube/bin/etcd"), "--name=lab", "--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=lab="+peers,
	), os.Kill, answers(clients+"/health"))
	return clients
}

func signingKey(t T) string {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	check(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
}
