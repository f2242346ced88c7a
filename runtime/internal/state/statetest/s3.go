//go:build acceptance

package statetest

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// StartS3 starts moto behind a proxy that passes on one request at a time. S3 checks
// the condition of a write and makes the write in one step, and moto takes two.
func StartS3(t lab.T) lab.Moto {
	target, err := url.Parse(lab.StartMoto(t).URL)
	if err != nil {
		t.Fatalf("%v", err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	var turn sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		// The turn lasts until moto has answered, even if the client is killed meanwhile.
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		r = r.WithContext(ctx)
		r.Body = io.NopCloser(bytes.NewReader(body))
		turn.Lock()
		defer turn.Unlock()
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return lab.Moto{URL: server.URL}
}
