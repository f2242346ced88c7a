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

// Interceptor answers a request, which it may pass on to the server any number of times.
type Interceptor func(w http.ResponseWriter, r *http.Request, pass func(to http.ResponseWriter))

// Proxy returns another URL for a server.
func Proxy(t lab.T, server string, intercept Interceptor) string {
	target, err := url.Parse(server)
	if err != nil {
		t.Fatalf("%v", err)
	}
	next := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		intercept(w, r, func(to http.ResponseWriter) {
			// A request that has arrived is carried out, even if its client is killed meanwhile.
			ctx, cancel := context.WithCancel(context.Background())
			defer cancel()
			copied := r.Clone(ctx)
			copied.Body = io.NopCloser(bytes.NewReader(body))
			next.ServeHTTP(to, copied)
		})
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// StartS3 starts moto behind a proxy that passes on one request at a time. S3 checks
// the condition of a write and makes the write in one step, and moto takes two.
func StartS3(t lab.T) lab.Moto {
	var turn sync.Mutex
	return lab.Moto{URL: Proxy(t, lab.StartMoto(t).URL, func(w http.ResponseWriter, _ *http.Request, pass func(http.ResponseWriter)) {
		turn.Lock()
		defer turn.Unlock()
		pass(w)
	})}
}
