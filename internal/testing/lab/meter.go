package lab

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"
)

// Meter stands before a server and counts its requests. It can also make it as slow as a real API.
type Meter struct {
	URL string

	mu       sync.Mutex
	requests int
	latency  time.Duration
	interval time.Duration
	// next is when the next request may pass.
	next time.Time
}

// StartMeter starts a meter before the server at a URL.
func StartMeter(t T, server string) *Meter {
	t.Helper()
	target, err := url.Parse(server)
	check(t, err)
	m, proxy := &Meter{}, httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, proxy.ErrorLog = &http.Transport{}, log.New(io.Discard, "", 0)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(m.admit())
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	m.URL = front.URL
	return m
}

// Throttle delays each request by latency, and queues those beyond a rate.
func (m *Meter) Throttle(latency time.Duration, perSecond int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latency, m.interval = latency, time.Second/time.Duration(perSecond)
}

func (m *Meter) admit() (delay time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests++
	queued := max(0, time.Until(m.next))
	m.next = time.Now().Add(queued + m.interval)
	return queued + m.latency
}

// Take returns how many requests have come since it was last called.
func (m *Meter) Take() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	taken := m.requests
	m.requests = 0
	return taken
}
