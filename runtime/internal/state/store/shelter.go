package store

import (
	"context"
	"time"
)

// stallTime is how long the backend may keep results waiting before they go to the local disk as well.
const stallTime = time.Second

// shelter is the part of a Session that keeps results in a rescue file for as long as the journal lacks them.
type shelter struct {
	// stopping is cancelled by a signal, after which a kill may come at any moment.
	stopping context.Context
	rescue   rescueFile
	// results counts commits. The journal has the first journaled of them, and the rescue file the first sheltered.
	results, journaled, sheltered int
	stalled                       bool
}

// noteResult follows a commit. A rescue file gets it before the journal does, and so is never the older of the two.
func (s *Session) noteResult() {
	if s.log == nil || s.log.Pending() == 0 {
		return
	}
	if s.results++; s.stalled || s.failed != nil || s.rescue.path != "" {
		s.shelterResults()
	}
}

func (s *Session) shelterResults() {
	// If this fails, Close tries again and reports it.
	if s.results > max(s.journaled, s.sheltered) && s.rescue.write(*s.outcome(s.current.Interrupted)) == nil {
		s.sheltered = s.results
	}
}

// watch looks after one write to the journal, until ended is called. Both need s.mu.
func (s *Session) watch() (ended func()) {
	results, over := s.results, false
	patience, cancel := context.WithTimeout(s.stopping, stallTime)
	stop := context.AfterFunc(patience, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !over {
			s.stalled = true
			s.shelterResults()
		}
	})
	return func() {
		stop()
		cancel()
		if over, s.stalled = true, false; s.failed != nil {
			s.shelterResults()
		} else if s.journaled = results; s.journaled == s.results {
			s.failed = s.rescue.remove()
		}
	}
}
