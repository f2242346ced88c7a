package differential

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/runtime"
)

func TestRandomSequencesKeepOrderAndLoseNothing(t *testing.T) {
	eachSeed(t, 2, func(t *testing.T, seed int) {
		a, dir := newAuthor(seed), t.TempDir()
		for i := range stepsPerSequence {
			r, prior := a.next(objectsIn(t, dir)), readState(t, dir)
			t.Logf("step %d: %s", i, r)
			o := applyWithCorbel(t, dir, &a.design, r)
			require.Empty(t, o.violations(prior, &a.design), o.log())
			requireNothingLost(t, dir, &a.design, prior, o)
		}
	})
}

// OpenTofu cannot judge these: a provider's host and the keys of instances are not known until a round is applied.
func TestRandomSequencesConvergeInOneCommand(t *testing.T) {
	eachSeed(t, 2, func(t *testing.T, seed int) {
		a, dir := newAuthor(seed), t.TempDir()
		a.design.aliases, a.design.rounds = true, true
		for i := range stepsPerSequence {
			r, prior := a.next(objectsIn(t, dir)), readState(t, dir)
			t.Logf("step %d: %s", i, r)
			o := applyWithCorbel(t, dir, &a.design, r)
			for _, call := range o.calls {
				require.NotEqual(t, recorder.UnknownHost, call.Host)
			}
			requireNothingLost(t, dir, &a.design, prior, o)
			if o.err != nil {
				require.Regexp(t, "injected failure|PreventDestroy|its settings come from an object that does not exist", o.err, "%s\n%s", o.log(), prior.outline())
			}
			requireConverged(t, dir, &a.design, r, prior, o)
		}
	})
}

// requireConverged checks that a whole apply which succeeded has left nothing to do.
func requireConverged(t *testing.T, dir string, d *design, r run, prior *stateFile, o outcome) {
	t.Helper()
	if o.err != nil || r.mode != normal || r.target != "" || r.skipRefresh {
		return
	}
	stack, err := runtime.New(d.program(recorder.In(dir)), runtime.Options{Dir: dir})
	require.NoError(t, err)
	again, err := stack.Plan(t.Context())
	require.NoError(t, err)
	require.True(t, again.Empty(), "%s\n%s\n%s", o.log(), prior.outline(), again)
}

// requireNothingLost checks that the state still has each object that it had or that
// the step made, unless that is gone, was forgotten, or is on a host that was replaced.
func requireNothingLost(t *testing.T, dir string, d *design, prior *stateFile, o outcome) {
	t.Helper()
	for _, object := range objectsIn(t, dir) {
		was, before := prior.find(object.ID)
		_, after := o.state.find(object.ID)
		_, host := o.state.find(object.Host)
		created := slices.ContainsFunc(o.calls, func(c recorder.Call) bool { return c.Op == recorder.Create && c.ID == object.ID })
		stranded := strings.HasPrefix(object.Host, anchor+"-") && (host == nil || host.Deposed != "")
		forgotten := was != nil && slices.Contains(d.forgets, was.declaration())
		if (created || before != nil) && after == nil && !forgotten && !stranded {
			t.Fatalf("%s exists and is no longer tracked: %s", object.ID, o.log())
		}
	}
}
