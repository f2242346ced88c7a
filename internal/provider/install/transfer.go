package install

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

// consumeWithin passes on a response's body, and ends one that is too large or stalls.
func consumeWithin(response *http.Response, limit int64, consume func(*http.Response, io.Reader) error) error {
	tooLarge := fmt.Errorf("%w of %d MiB", errTooLarge, limit>>20)
	if response.ContentLength > limit {
		return tooLarge
	}
	var stalled atomic.Bool
	watchdog := time.AfterFunc(stallTimeout, func() {
		stalled.Store(true)
		_ = response.Body.Close()
	})
	defer watchdog.Stop()
	err := consume(response, io.TeeReader(http.MaxBytesReader(nil, response.Body, limit), heartbeat{watchdog}))
	if stalled.Load() { // A closed body may look like a complete one.
		return fmt.Errorf("nothing arrived for %s", stallTimeout)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge
	}
	return err
}

// heartbeat postpones a timer with every write.
type heartbeat struct{ timer *time.Timer }

func (h heartbeat) Write(p []byte) (int, error) {
	h.timer.Reset(stallTimeout)
	return len(p), nil
}

// meter reports the bytes written to it.
type meter struct {
	reporter
	done, total int64
	last        time.Time
}

func (m *meter) Write(p []byte) (int, error) {
	m.done += int64(len(p))
	if time.Since(m.last) >= 100*time.Millisecond {
		m.last = time.Now()
		m.received(m.done, m.total)
	}
	return len(p), nil
}
