//go:build acceptance

package statetest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// GCSEnviron holds the token that a server from StartGCS takes, and keeps any look for a metadata service on that server.
func GCSEnviron(server string) []string {
	return []string{"GOOGLE_OAUTH_ACCESS_TOKEN=" + lab.Secret, "GCE_METADATA_HOST=" + strings.TrimPrefix(server, "http://")}
}

// StartGCS starts fake-gcs-server behind a proxy with the rules that it lacks: a token
// is needed, a delete keeps to its condition, and a condition and its write are one step.
func StartGCS(t lab.T) string {
	server := lab.StartFakeGCS(t)
	var turn sync.Mutex
	return Proxy(t, server, func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter)) {
		turn.Lock()
		defer turn.Unlock()
		if r.Header.Get("Authorization") != "Bearer "+lab.Secret {
			http.Error(w, `{"error": {"code": 401, "message": "Invalid Credentials"}}`, http.StatusUnauthorized)
			return
		}
		r.Host = strings.TrimPrefix(server, "http://")
		if wanted := r.URL.Query().Get("ifGenerationMatch"); r.Method == http.MethodDelete && wanted != "" {
			current := httptest.NewRecorder()
			r.Method = http.MethodGet
			pass(current)
			if r.Method = http.MethodDelete; current.Code != http.StatusNotFound && !strings.Contains(current.Body.String(), `"generation":"`+wanted+`"`) {
				w.WriteHeader(http.StatusPreconditionFailed)
				return
			}
		}
		pass(w)
	})
}

// CreateGCSBucket makes a bucket at a URL from StartGCS.
func CreateGCSBucket(t lab.T, server, name string) {
	request, err := http.NewRequest(http.MethodPost, server+"/storage/v1/b", strings.NewReader(`{"name": "`+name+`"}`))
	if err != nil {
		t.Fatalf("%v", err)
	}
	request.Header.Set("Authorization", "Bearer "+lab.Secret)
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("cannot create a bucket: %v %v", response, err)
	}
}
