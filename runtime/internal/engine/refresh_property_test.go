package engine_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
)

var refreshSeeds = flag.Uint64("refresh-seeds", 40, "how many random estates to plan with each way to refresh")

// estate declares one thing for each seed, which decides its arguments and options. Zero leaves it out.
func estate(seeds []uint64) declarations {
	return func(s *infra.Scope) {
		var things []*Thing
		aliases := []*Fake{infra.Configure(s, Fake{Host: str("main")})}
		for i, seed := range seeds {
			if seed == 0 {
				continue
			}
			random, name := rand.New(rand.NewPCG(seed, 0)), fmt.Sprint("t", i)
			input := func() infra.String {
				switch choice := random.IntN(6); {
				case len(things) == 0 || choice < 3:
					return str(fmt.Sprint("v", random.IntN(3)))
				case choice == 3:
					return things[random.IntN(len(things))].ID
				default:
					return things[random.IntN(len(things))].Output
				}
			}
			declared, options := Thing{Value: input(), Key: input()}, []infra.ResourceOption{infra.Using(aliases[random.IntN(len(aliases))])}
			switch random.IntN(16) {
			case 0:
				options = append(options, infra.PreventDestroy())
			case 1:
				options = append(options, infra.CreateBeforeDestroy())
			case 2:
				if len(things) > 0 {
					options = append(options, infra.ReplaceTriggeredBy(things[random.IntN(len(things))]))
				}
			case 3:
				declared.Value = infra.Read(s, name, Look{Name: declared.Value}).Output
			case 4:
				infra.Export(s, name, input())
			case 5:
				aliases = append(aliases, infra.Alias(s, name, Fake{Host: str("main"), Password: input()}))
			case 6, 7:
				count := infra.If(infra.Equal(input(), str("v0")), infra.Num(1), infra.Num(3))
				infra.Count(s, name+"-many", count, func(index infra.Number) Thing {
					return Thing{Name: infra.Format("%s-%v", name, index), Value: declared.Value}
				})
			}
			things = append(things, thing(s, name, declared, options...))
		}
	}
}

// disturb changes or deletes some objects from outside, and keeps others out of lists.
func (s *stack) disturb(random *rand.Rand) {
	var unlisted []string
	for _, id := range slices.Sorted(maps.Keys(s.objects)) {
		switch object, choice := s.objects[id], random.IntN(24); choice {
		case 0, 1, 2:
			object.state = with(object.state, list("value", "key", "output")[choice], cty.StringVal(fmt.Sprint("v", random.IntN(4))))
			s.objects[id] = object
		case 3:
			delete(s.objects, id)
		case 4, 5:
			unlisted = append(unlisted, "offer "+id)
		}
	}
	s.failOn(unlisted...)
}

func TestBulkGivesTheFullPlanAndChangedItsActions(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	seen := map[string]int{}
	count := func(what string, n int) {
		mu.Lock()
		defer mu.Unlock()
		seen[what] += n
	}
	t.Run("seeds", func(t *testing.T) {
		for seed := range *refreshSeeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { compareRefreshes(newStack(t), rand.New(rand.NewPCG(seed, 1)), count) })
		}
	})
	for _, what := range list("create", "update", "delete-then-create", "delete", "deferred", "refused", "unread", "listed", "drift found", "drift missed") {
		assert.Positive(t, seen[what], "no seed has: %s", what)
	}
}

func compareRefreshes(s *stack, random *rand.Rand, count func(what string, n int)) {
	t, seeds := s.t, make([]uint64, 14)
	for i := range seeds {
		seeds[i] = random.Uint64()
	}
	s.apply(estate(seeds))
	if random.IntN(5) > 0 {
		s.disturb(random)
	}
	for range random.IntN(3) {
		// A late one, since the things after an edit are chosen afresh.
		seeds[len(seeds)-1-random.IntN(1+random.IntN(len(seeds)))] = random.Uint64() * uint64(min(1, random.IntN(4)))
	}
	planWith := func(refresh planner.Refresh) (*plan.Plan, error) {
		s.request.Refresh = refresh
		return s.session(estate(seeds)).Plan(s.ctx, s.request)
	}
	full, fullErr := planWith(planner.ReadAll)
	reads := len(s.log("read"))

	bulk, err := planWith(planner.ReadBulk)
	require.Equal(t, fmt.Sprint(fullErr), fmt.Sprint(err))
	if count("listed", reads-len(s.log("read"))); err == nil {
		assert.Equal(t, human.PlanText(full), human.PlanText(bulk))
		assert.True(t, full.State.SameContent(bulk.State))
	}

	changed, err := planWith(planner.ReadChanged)
	if err != nil {
		count("refused", 1)
		require.Error(t, fullErr, "only the full plan can refuse more: %v", err)
		return
	}
	for _, change := range changed.Changes {
		if before := change.Before; change.Visible() && !before.IsNull() {
			before, _ = before.UnmarkDeep()
			assert.Contains(t, s.log("read"), "read "+text(before, "id")+"@main")
		}
	}
	if fullErr != nil {
		return
	}
	assert.Equal(t, reads, len(s.log("read"))+changed.Unread)
	assert.Subset(t, actions(full), actions(changed))
	for _, change := range changed.Changes {
		if change.Visible() {
			count(change.Action.String(), 1)
			i := slices.IndexFunc(full.Changes, func(c *plan.Change) bool { return c.Addr == change.Addr })
			assert.True(t, i >= 0 && full.Changes[i].After.RawEquals(change.After), "%s gets other values", change.Addr)
		}
	}
	for _, output := range changed.Outputs {
		assert.True(t, output.Action == plan.NoOp || slices.ContainsFunc(full.Outputs, func(o *plan.OutputChange) bool {
			return o.Name == output.Name && o.After.RawEquals(output.After)
		}), "output %s gets another value", output.Name)
	}
	if len(full.Drift) == 0 {
		assert.Equal(t, actions(full), actions(changed))
	}
	count("deferred", len(changed.Deferred))
	count("unread", changed.Unread)
	count("drift found", len(changed.Drift))
	count("drift missed", len(full.Drift)-len(changed.Drift))

	// In later rounds too, whatever is updated or deleted has been read.
	_, err = s.tryApply(estate(seeds))
	if err != nil {
		require.ErrorContains(t, err, "PreventDestroy")
	}
	for _, call := range s.log("update", "delete") {
		_, object, _ := strings.Cut(call, " ")
		assert.Contains(t, s.log("read"), "read "+object)
	}
}
