package gcs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/credentials/impersonate"
	storage "google.golang.org/api/storage/v1"
)

// fromEnvironment prefers the variable that is meant for the backend to the one that the provider reads too.
func fromEnvironment(name string) string {
	return cmp.Or(os.Getenv("GOOGLE_BACKEND_"+name), os.Getenv("GOOGLE_"+name))
}

func (b bucket) credentials() (*auth.Credentials, error) {
	account, scope := cmp.Or(b.ImpersonateServiceAccount, fromEnvironment("IMPERSONATE_SERVICE_ACCOUNT")), storage.DevstorageReadWriteScope
	if account != "" {
		scope = storage.CloudPlatformScope
	}
	own, err := ownCredentials(&credentials.DetectOptions{Scopes: []string{scope}})
	if err != nil {
		return nil, fmt.Errorf("there are no Google credentials: %w\n"+
			`Run "gcloud auth application-default login", or set GOOGLE_APPLICATION_CREDENTIALS`, err)
	}
	if account == "" {
		return own, nil
	}
	return impersonate.NewCredentials(&impersonate.CredentialsOptions{
		TargetPrincipal: account, Scopes: []string{storage.DevstorageReadWriteScope}, Credentials: own,
	})
}

func ownCredentials(options *credentials.DetectOptions) (*auth.Credentials, error) {
	if token := os.Getenv("GOOGLE_OAUTH_ACCESS_TOKEN"); token != "" {
		return auth.NewCredentials(&auth.CredentialsOptions{TokenProvider: fixedToken(strings.TrimSpace(token))}), nil
	}
	given := strings.TrimSpace(fromEnvironment("CREDENTIALS"))
	if given == "" {
		return credentials.DetectDefault(options)
	}
	content := []byte(given)
	if !strings.HasPrefix(given, "{") {
		content, _ = os.ReadFile(given) // The error would repeat what may be a key.
	}
	var file struct{ Type credentials.CredType }
	if json.Unmarshal(content, &file) != nil {
		return nil, errors.New("GOOGLE_BACKEND_CREDENTIALS or GOOGLE_CREDENTIALS is neither JSON nor the path of a readable JSON file")
	}
	return credentials.NewCredentialsFromJSON(file.Type, content, options)
}

type fixedToken string

func (t fixedToken) Token(context.Context) (*auth.Token, error) {
	return &auth.Token{Value: string(t), Type: "Bearer"}, nil
}

// customerKey returns the headers that carry $GOOGLE_ENCRYPTION_KEY, if that is set.
func customerKey() (http.Header, error) {
	encoded := strings.TrimSpace(os.Getenv("GOOGLE_ENCRYPTION_KEY"))
	if encoded == "" {
		return http.Header{}, nil
	}
	// As in Terraform, it may name a file.
	if content, err := os.ReadFile(encoded); err == nil {
		encoded = strings.TrimSpace(string(content))
	}
	key, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(key) != 32 {
		return nil, errors.New("GOOGLE_ENCRYPTION_KEY must be 32 bytes in base64, or the path of a file that holds them so")
	}
	sum := sha256.Sum256(key)
	return http.Header{
		"X-Goog-Encryption-Algorithm":  {"AES256"},
		"X-Goog-Encryption-Key":        {base64.StdEncoding.EncodeToString(key)},
		"X-Goog-Encryption-Key-Sha256": {base64.StdEncoding.EncodeToString(sum[:])},
	}, nil
}
