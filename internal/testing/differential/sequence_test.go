package differential

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/runtime"
)

var (
	first     = flag.Int("first", 1, "the seed of the first random sequence")
	sequences = flag.Int("sequences", 0, "how many random sequences to run, in place of each test's own number")
)

const stepsPerSequence = 5

func eachSeed(t *testing.T, count int, test func(t *testing.T, seed int)) {
	for i := range cmp.Or(*sequences, count) {
		t.Run(fmt.Sprint(*first+i), func(t *testing.T) {
			t.Parallel()
			test(t, *first+i)
		})
	}
}

func (r run) String() string {
	return fmt.Sprintf("%s [mode %q, refresh %t, target %q, replace %q]", strings.Join(r.edits, "; "), r.mode, !r.skipRefresh, r.target, r.replace)
}

// prepare lets the world drift, and plants the faults.
func (r run) prepare(t *testing.T, dir string) {
	world := recorder.In(dir)
	for _, object := range r.altered {
		require.NoError(t, world.Put(object))
	}
	for _, id := range r.removed {
		require.NoError(t, world.Remove(id))
	}
	require.NoError(t, world.SetFaults(r.faults...))
	require.NoError(t, world.ClearCalls())
}

func objectsIn(t *testing.T, dir string) []recorder.Object {
	objects, err := recorder.In(dir).Objects()
	require.NoError(t, err)
	return slices.SortedFunc(maps.Values(objects), func(a, b recorder.Object) int { return strings.Compare(a.ID, b.ID) })
}

// outcome is what one engine made of one step.
type outcome struct {
	err error
	// plan is nil if planning failed.
	plan    *tfjson.Plan
	actions []string
	state   *stateFile
	world   []string
	calls   []recorder.Call
}

func (o *outcome) collect(t *testing.T, dir string) {
	var err error
	o.calls, err = recorder.In(dir).Calls()
	require.NoError(t, err)
	o.state = readState(t, dir)
	for _, object := range objectsIn(t, dir) {
		o.world = append(o.world, compact(object))
	}
}

func (o *outcome) violations(plan *tfjson.Plan, prior *stateFile, d *design) []string {
	steps := stepsOf(plan, prior)
	rules, _ := rulesFor(steps, d.dependencies())
	return violations(steps, rules, o.calls)
}

// log spells the changes as they started (<) and ended (>).
func (o *outcome) log() string {
	var text strings.Builder
	for _, call := range o.calls {
		switch {
		case !changes(call):
		case !call.Done:
			fmt.Fprintf(&text, "<%s %s ", call.Op, call.Name)
		case call.Failed:
			fmt.Fprintf(&text, "%s %s FAILED> ", call.Op, call.Name)
		default:
			fmt.Fprintf(&text, "%s %s> ", call.Op, call.ID)
		}
	}
	return text.String()
}

func applyWithCorbel(t *testing.T, dir string, d *design, r run) outcome {
	r.prepare(t, dir)
	stack, err := runtime.New(d.program(recorder.In(dir)), runtime.Options{Dir: dir})
	require.NoError(t, err)
	var o outcome
	options := []runtime.Option{runtime.Review(func(p *runtime.Plan) error {
		require.True(t, d.rounds || len(p.Deferred()) == 0, "deferred: %s", p.Deferred())
		text, err := p.JSON()
		require.NoError(t, err)
		return json.Unmarshal(text, &o.plan)
	})}
	if r.skipRefresh {
		options = append(options, runtime.SkipRefresh())
	}
	if r.target != "" {
		options = append(options, runtime.Target(r.target))
	}
	if r.replace != "" {
		options = append(options, runtime.Replace(r.replace))
	}
	switch r.mode {
	case normal:
		_, o.err = stack.Apply(t.Context(), options...)
	case destroy:
		_, o.err = stack.Destroy(t.Context(), options...)
	case refreshOnly:
		_, o.err = stack.Refresh(t.Context(), options...)
	}
	o.collect(t, dir)
	return o
}
