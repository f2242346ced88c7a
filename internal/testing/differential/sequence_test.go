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
	// plan is the first round's, and is nil if planning failed.
	plan    *tfjson.Plan
	rounds  []round
	actions []string
	state   *stateFile
	world   []string
	calls   []recorder.Call
}

// round is a plan of Corbel's, and how many calls came before its apply.
type round struct {
	plan  *tfjson.Plan
	start int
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

// violations judges each round by its own plan.
func (o *outcome) violations(prior *stateFile, d *design) (broken []string) {
	calls := o.calls
	for i, r := range slices.Backward(o.rounds) {
		if i == 0 {
			r.start = 0
		}
		steps := stepsOf(r.plan, prior)
		rules, _ := rulesFor(steps, d.dependencies())
		broken, calls = append(broken, violations(steps, rules, calls[r.start:])...), calls[:r.start]
	}
	return append(broken, violations(nil, nil, calls)...)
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
		text, err := p.JSON()
		require.NoError(t, err)
		calls, err := recorder.In(dir).Calls()
		require.NoError(t, err)
		next := round{start: len(calls)}
		require.NoError(t, json.Unmarshal(text, &next.plan))
		o.plan, o.rounds = cmp.Or(o.plan, next.plan), append(o.rounds, next)
		for _, deferred := range next.plan.DeferredChanges {
			require.True(t, d.rounds || deferred.Reason == "deferred_prereq" ||
				deferred.Reason == "trigger_unknown" && len(d.watchedBy(deferred.ResourceChange.Address)) > 0, "deferred: %s", p.Deferred())
		}
		return nil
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

// watchedBy lists the resources that the triggers of a resource or an instance name.
func (d *design) watchedBy(address string) (watched []string) {
	for _, it := range d.items {
		for _, l := range d.liveLinks(it) {
			if l.via == trigger && d.address(it) == declaration(address) {
				watched = append(watched, d.address(l.to))
			}
		}
	}
	return watched
}
