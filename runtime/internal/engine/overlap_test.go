package engine_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/infra"
)

func TestProvidersStartSideBySideAndOnceForEachPhase(t *testing.T) {
	s := newStack(t)
	s.options.Parallelism = 1
	// No start ends before all have begun.
	var starting sync.WaitGroup
	var started atomic.Int32
	starting.Add(3)
	s.intercept = func(call string) error {
		if call == "start provider" && started.Add(1) <= 3 {
			starting.Done()
			starting.Wait()
		}
		return nil
	}
	s.apply(func(s *infra.Scope) {
		var previous infra.String
		for _, name := range list("a", "b", "c") {
			previous = thing(s, name, Thing{Value: previous}, infra.Using(infra.Alias(s, name, Fake{Host: str(name)}))).ID
		}
	})
	assert.Len(t, s.log("start"), 6)
	assert.Len(t, s.log("configure"), 6)
}

func TestAScarceSlotGoesToTheLongestPath(t *testing.T) {
	s := newStack(t)
	s.options.Parallelism = 1
	p := func(s *infra.Scope) {
		thing(s, "alone", Thing{})
		thing(s, "z", Thing{Value: thing(s, "y", Thing{Value: thing(s, "x", Thing{}).ID}).ID})
	}
	s.apply(p)
	assert.Equal(t, "create x, create y", strings.Join(s.changes()[:2], ", "))
	s.destroy(p)
	assert.Equal(t, "delete z-1, delete y-1", strings.Join(s.changes()[:2], ", "))
}
