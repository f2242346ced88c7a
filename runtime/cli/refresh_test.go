package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

func TestOnlyASlowPlanThatMostlyReadsRemoteObjectsGetsAHint(t *testing.T) {
	// Two reads overlap, from the first second until the given one.
	hint := func(source addrs.Source, mode addrs.Mode, reading, planning int) string {
		var clock refreshClock
		step := plan.Step{Provider: addrs.ProviderConfig{Source: source}}
		step.Addr.Instance.Resource.Mode = mode
		at := func(second int, kind plan.EventKind) {
			clock.event(plan.Event{Kind: kind, Time: time.Unix(int64(second), 0), Step: step})
		}
		at(0, plan.PhaseStarted)
		at(1, plan.StepStarted)
		at(1, plan.StepStarted)
		at(reading, plan.StepFinished)
		at(reading, plan.StepFinished)
		at(planning, plan.PhaseEnded)
		return clock.hint()
	}
	aws := addrs.Source{Namespace: "hashicorp", Type: "aws"}
	assert.Contains(t, hint(aws, addrs.Managed, 26, 29), "took 25 s of this plan's 29 s: --refresh=changed")
	assert.Empty(t, hint(aws, addrs.Managed, 12, 29))
	assert.Empty(t, hint(aws, addrs.Managed, 8, 9))
	assert.Empty(t, hint(aws, addrs.Data, 26, 29))
	assert.Empty(t, hint(addrs.BuiltIn, addrs.Managed, 26, 29))
}
