package vault

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"github.com/hashicorp/go-retryablehttp"
)

const (
	requestTimeout = 30 * time.Second
	maxReply       = 1 << 20
)

type request struct {
	Bits       int    `json:"bits,omitempty"`
	Ciphertext string `json:"ciphertext,omitempty"`
	Associated string `json:"associated_data,omitempty"`
}

type dataKey struct {
	Plaintext  []byte `json:"plaintext"`
	Ciphertext string `json:"ciphertext"`
}

// setting reads a variable as OpenBao's own clients do.
func setting(name string) string {
	return strings.TrimSpace(cmp.Or(os.Getenv("BAO_"+name), os.Getenv("VAULT_"+name)))
}

func newClient() (*retryablehttp.Client, error) {
	transport := cleanhttp.DefaultTransport()
	if path := setting("CACERT"); path != "" {
		certificates, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the server's certificate authority: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", path)
		}
	}
	client := retryablehttp.NewClient()
	client.Logger, client.RetryMax, client.ErrorHandler = nil, 2, retryablehttp.PassthroughErrorHandler
	client.HTTPClient = &http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: checkRedirect}
	return client, nil
}

// checkRedirect lets a standby name the active server, which gets the token too.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > 1 || earlier[0].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("the server redirects twice, or to an address that is not encrypted")
	}
	return nil
}

func (s *source) call(ctx context.Context, operation string, body request) (dataKey, error) {
	client, err := newClient()
	if err != nil {
		return dataKey{}, err
	}
	target, _ := url.JoinPath(s.address, "v1", s.mount, operation, url.PathEscape(s.key)) // The address has been parsed.
	content, _ := json.Marshal(body)
	post, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, target, content)
	if err != nil {
		return dataKey{}, err
	}
	for name, value := range map[string]string{"X-Vault-Token": s.token, "X-Vault-Namespace": setting("NAMESPACE"), "X-Vault-Request": "true"} {
		if value != "" {
			post.Header.Set(name, value)
		}
	}
	response, err := client.Do(post)
	if err != nil {
		return dataKey{}, err
	}
	defer response.Body.Close()
	var reply struct {
		Data   dataKey
		Errors []string
	}
	err = json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(&reply)
	switch status := response.StatusCode; {
	case status == http.StatusForbidden:
		return dataKey{}, fmt.Errorf("%s answered %d: check that BAO_TOKEN or VAULT_TOKEN holds a token that may update that path", target, status)
	case status != http.StatusOK:
		return dataKey{}, fmt.Errorf("%s answered %d: %.300q", target, status, strings.Join(reply.Errors, "; "))
	case err != nil || len(reply.Data.Plaintext) == 0:
		return dataKey{}, fmt.Errorf("%s did not answer with a key", target)
	}
	return reply.Data, nil
}
