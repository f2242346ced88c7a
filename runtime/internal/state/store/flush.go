package store

import (
	"fmt"
	"time"
)

// sharingTime is how far apart writes are kept while nothing is gained by making them sooner.
const sharingTime = 4 * time.Millisecond

// pacing is the part of a Session that spaces its writes. A sync costs as much processor time as a quick provider call.
type pacing struct {
	busy      func() bool
	lastWrite time.Time
	alarm     *time.Timer
}

// Pace lets callers wait a moment to share a write, if busy says that the run has other work meanwhile.
// Any other caller writes at once, for all. busy may be nil, and must not block.
func (s *Session) Pace(busy func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy = busy
}

// tooSoon reports whether the last write was a moment ago. If so, those who wait are woken when it no longer is.
func (s *Session) tooSoon() bool {
	left := sharingTime - time.Since(s.lastWrite)
	if left > 0 && s.alarm == nil {
		s.alarm = time.AfterFunc(left, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.alarm = nil
			s.wrote.Broadcast()
		})
	}
	return left > 0
}

// flush returns once all that was added is durable. Whoever finds no write under way
// makes the next one, for all who came meanwhile, with s.mu released.
func (s *Session) flush() error {
	needed := s.taken
	if s.log != nil && s.log.Pending() > 0 {
		needed++
	}
	patient := s.busy != nil && s.busy()
	for s.written < needed && s.failed == nil {
		if s.written < s.taken || patient && s.tooSoon() {
			s.wrote.Wait()
			continue
		}
		record, ended := s.log.Take(), s.watch()
		s.taken++
		s.lastWrite = time.Now()
		s.mu.Unlock()
		err := s.append(record)
		s.mu.Lock()
		if s.failed = err; err == nil {
			s.written++
		}
		ended()
		s.wrote.Broadcast()
	}
	if s.written < needed {
		return s.failed
	}
	return nil
}

func (s *Session) append(record []byte) error {
	ctx, cancel := writeContext(int64(len(record)))
	defer cancel()
	if err := s.writer.Append(ctx, record); err != nil {
		return s.store.about(fmt.Errorf("%w: %w", ErrJournal, err))
	}
	return nil
}
