package engine_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// gauge is a count and its peak.
type gauge struct {
	mu        sync.Mutex
	now, peak int
}

func (g *gauge) add(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now += n
	g.peak = max(g.peak, g.now)
}

// counted is a process that refuses calls once it has ended.
type counted struct {
	*process
	live *gauge
}

func (c counted) Close() error {
	c.configured = false
	c.live.add(-1)
	return nil
}

func (s *stack) countProcesses() *gauge {
	live := &gauge{}
	s.options.InProcess[fakeSource] = func() provider.Provider {
		live.add(1)
		return counted{s.start().(*process), live}
	}
	return live
}

// accounts gives each alias two things, of which the second needs the first.
func accounts(count int) declarations {
	return func(s *infra.Scope) {
		for i := range count {
			name := fmt.Sprint("account", i)
			account := infra.Using(infra.Alias(s, name, Fake{Host: str(name), Password: str(name)}))
			first := thing(s, name+"-first", Thing{}, account)
			thing(s, name+"-second", Thing{Value: first.ID}, account)
		}
	}
}

func TestManyAliasesShareFewProcessesAndEachStartsOnce(t *testing.T) {
	s := newStack(t)
	live := s.countProcesses()
	assert.Equal(t, 200, s.apply(accounts(100)).Counts.Add)
	assert.Len(t, s.log("configure"), 200, "once to plan, and once to apply")
	assert.LessOrEqual(t, live.peak, 10, "as many as there are slots")

	live.peak = 0
	s.converged(accounts(100))
	assert.Len(t, s.log("configure"), 100)
	assert.LessOrEqual(t, live.peak, 8)

	s.destroy(accounts(100))
	assert.Len(t, s.log("configure"), 200)
	assert.Empty(t, s.objects)
	assert.LessOrEqual(t, live.peak, 10)
	assert.Zero(t, live.now)
}

func TestAliasesThatNeedOneAnotherTakeTurns(t *testing.T) {
	// Each alias is configured from the one before, and then has work that waits for the last.
	relay := func(s *infra.Scope) {
		host, aliases := str("first"), []*Fake{}
		for i := range 12 {
			aliases = append(aliases, infra.Alias(s, fmt.Sprint("hop", i), Fake{Host: host}))
			host = thing(s, fmt.Sprint("out", i), Thing{Value: str(fmt.Sprint("host", i))}, infra.Using(aliases[i])).Output
		}
		for i, alias := range aliases {
			host = thing(s, fmt.Sprint("back", i), Thing{Value: host}, infra.Using(alias)).Output
		}
	}
	s := newStack(t)
	s.options.Parallelism = 2
	live := s.countProcesses()
	assert.Equal(t, 24, s.apply(relay).Counts.Add)
	assert.Equal(t, "host10", s.objects["back11-1"].host)
	s.converged(relay)
	s.destroy(relay)
	assert.Empty(t, s.objects)
	assert.LessOrEqual(t, live.peak, 9, "one more validates for those whose settings are not known")
}

func TestAnAliasThatCannotBeConfiguredIsReportedOnceAndHoldsUpNoOther(t *testing.T) {
	s := newStack(t)
	var skipped []string
	s.options.Event = func(e plan.Event) {
		if e.Kind == plan.StepSkipped {
			skipped = append(skipped, e.Step.Addr.String())
		}
	}
	_, err := s.session(accounts(20)).Apply(s.ctx, s.request, func(*plan.Plan) error {
		s.authorize = func(password string) error {
			if password == "account7" {
				return errors.New("the token has run out")
			}
			return nil
		}
		return nil
	})
	require.Len(t, diag.FromError(err), 1)
	assert.ErrorContains(t, err, "provider.fake.account7")
	assert.Equal(t, list("fake_thing.account7-first", "fake_thing.account7-second"), skipped)
	assert.Len(t, s.stored(), 38)

	_, err = s.session(accounts(20)).Plan(s.ctx, s.request)
	assert.Len(t, diag.FromError(err), 1)
}

func TestASlowProviderWithItsOwnLimitDoesNotHoldEverySlot(t *testing.T) {
	s := newStack(t)
	s.options.Parallelism = 3
	var slowCalls gauge
	overtaken := make(chan struct{})
	s.intercept = func(call string) error {
		if call == "create z" {
			close(overtaken)
		}
		if strings.HasSuffix(call, "@slow") {
			slowCalls.add(1)
			defer slowCalls.add(-1)
			if strings.HasPrefix(call, "create") {
				<-overtaken
			}
		}
		return nil
	}
	s.apply(func(s *infra.Scope) {
		slow := infra.Alias(s, "slow", Fake{Host: str("slow")}, infra.Parallelism(2))
		for i := range 20 {
			thing(s, fmt.Sprint("a", i), Thing{}, infra.Using(slow))
		}
		thing(s, "z", Thing{Value: thing(s, "y", Thing{}).ID})
	})
	assert.LessOrEqual(t, slowCalls.peak, 2)
}
