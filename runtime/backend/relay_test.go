//go:build acceptance

package backend_test

import (
	"context"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// relay is another URL for a server.
type relay struct {
	url string
	// stalled loses what is sent in either direction. A connection that has lost something stays silent.
	stalled atomic.Bool
	// cut closes the connections, and takes no more.
	cut func()
}

type lossyWriter struct {
	io.Writer
	relay  *relay
	silent bool
}

func (w *lossyWriter) Write(p []byte) (int, error) {
	if w.silent = w.silent || w.relay.stalled.Load(); w.silent {
		return len(p), nil
	}
	return w.Writer.Write(p)
}

func newRelay(t *testing.T, server string) *relay {
	u, err := url.Parse(server)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	context.AfterFunc(ctx, func() { listener.Close() })
	r := &relay{}
	var running sync.WaitGroup
	pass := func(to, from net.Conn) {
		stop := context.AfterFunc(ctx, func() { from.Close() })
		running.Go(func() {
			defer stop()
			_, _ = io.Copy(&lossyWriter{Writer: to, relay: r}, from)
			to.Close()
		})
	}
	host := u.Host
	running.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", host)
			if !assert.NoError(t, err) {
				near.Close()
				return
			}
			pass(near, far)
			pass(far, near)
		}
	})
	u.Host = listener.Addr().String()
	r.url, r.cut = u.String(), func() {
		cancel()
		running.Wait()
	}
	return r
}
