package schedule_test

import (
	"context"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
)

// places watches the lanes of one group.
type places struct {
	mu         sync.Mutex
	lanes      []*schedule.Lane
	prepared   map[*schedule.Lane]bool
	open, most int
	claims     int
}

func newPlaces(lanes int, group schedule.Group) *places {
	p := &places{prepared: map[*schedule.Lane]bool{}}
	for range lanes {
		lane := &schedule.Lane{Group: &group}
		lane.Claim = func() func() {
			p.edit(func() { p.open, p.most, p.claims = p.open+1, max(p.most, p.open+1), p.claims+1 })
			return func() { p.edit(func() { p.open, p.prepared[lane] = p.open-1, false }) }
		}
		lane.Prepare = func() { p.edit(func() { p.prepared[lane] = true }) }
		p.lanes = append(p.lanes, lane)
	}
	return p
}

func (p *places) edit(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit()
}

func TestLanesKeepTheirLimitsAndNeverDeadlock(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		limit := 1 + random.IntN(4)
		p := newPlaces(1+random.IntN(12), schedule.Group{Places: limit, Spared: random.IntN(limit)})
		for _, lane := range p.lanes {
			lane.Slots = random.IntN(3)
		}
		const nodes = 60
		g, laneOf := steps(nodes), make([]*schedule.Lane, nodes)
		for id := range schedule.ID(nodes) {
			laneOf[id] = p.lanes[random.IntN(len(p.lanes))]
			g.Assign(id, laneOf[id])
			for range min(int(id), random.IntN(3)) {
				g.Order(schedule.ID(random.IntN(int(id))), id)
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		failing, cancelling := schedule.ID(random.IntN(2*nodes)), schedule.ID(random.IntN(3*nodes))
		running, settled := map[*schedule.Lane]int{}, 0
		require.NoError(t, g.Run(ctx, schedule.Worker{Slots: 1 + random.IntN(6), Run: func(task *schedule.Task) bool {
			lane := laneOf[task.ID]
			p.edit(func() {
				running[lane]++
				settled++
				assert.True(t, lane.Slots == 0 || running[lane] <= lane.Slots, "seed %d", seed)
			})
			task.Lend(runtime.Gosched)
			if task.ID == cancelling {
				cancel()
			}
			p.edit(func() {
				running[lane]--
				assert.True(t, p.prepared[lane], "seed %d", seed)
			})
			return task.ID != failing
		}, Skip: func(schedule.ID) { p.edit(func() { settled++ }) }}))
		cancel()
		p.edit(func() {
			assert.Equal(t, nodes, settled, "seed %d", seed)
			assert.LessOrEqual(t, p.most, limit, "seed %d", seed)
			assert.Zero(t, p.open, "seed %d", seed)
		})
	}
}

func TestALaneThatNeedsNoOtherOpensOnce(t *testing.T) {
	const lanes, depth = 30, 5
	p, g := newPlaces(lanes, schedule.Group{Places: 4}), steps(lanes*depth)
	for id := range schedule.ID(lanes * depth) {
		if g.Assign(id, p.lanes[id%lanes]); id >= lanes {
			g.Order(id-lanes, id)
		}
	}
	require.NoError(t, g.Run(t.Context(), schedule.Worker{Slots: 10, Run: func(*schedule.Task) bool { return true }}))
	assert.Equal(t, lanes, p.claims)
}

func TestALaneAtItsLimitLeavesTheOtherSlotsFree(t *testing.T) {
	g, slow, overtaken := steps(6), &schedule.Lane{Slots: 1}, make(chan struct{})
	for id := range schedule.ID(5) {
		g.Assign(id, slow)
	}
	require.NoError(t, g.Run(t.Context(), schedule.Worker{Slots: 2, Run: func(task *schedule.Task) bool {
		if task.ID == 5 {
			close(overtaken)
		}
		<-overtaken
		return true
	}}))
}
