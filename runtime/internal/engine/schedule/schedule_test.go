package schedule_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
)

func steps(n int) *schedule.Graph {
	var g schedule.Graph
	for range n {
		g.Add(schedule.Step)
	}
	return &g
}

// sequence runs a graph with one slot.
func sequence(t *testing.T, g *schedule.Graph) []schedule.ID {
	var ran []schedule.ID
	require.NoError(t, g.Run(t.Context(), schedule.Worker{Slots: 1, Run: func(task *schedule.Task) bool {
		ran = append(ran, task.ID)
		return true
	}}))
	return ran
}

func TestTheLongestPathGoesFirst(t *testing.T) {
	g := steps(6)
	g.Order(1, 2)
	g.Order(3, 4)
	g.Order(4, 5)
	assert.Equal(t, []schedule.ID{3, 1, 4, 0, 2, 5}, sequence(t, g))
}

func TestTheWeakestEdgeOfACycleGivesWay(t *testing.T) {
	g := steps(3)
	g.Prefer(0, 1, 1)
	g.Prefer(1, 2, 2)
	g.Order(2, 0)
	assert.Equal(t, []schedule.ID{1, 2, 0}, sequence(t, g))
}

func TestACycleOfRequiredEdgesRunsNothing(t *testing.T) {
	g := steps(4)
	g.Order(1, 2)
	g.Order(2, 1)
	g.Order(2, 3)
	var cycle *schedule.CycleError
	require.ErrorAs(t, g.Run(t.Context(), schedule.Worker{Slots: 1}), &cycle)
	assert.ElementsMatch(t, []schedule.ID{1, 2}, cycle.Nodes)
}

func TestCancellingSkipsTheRest(t *testing.T) {
	g := steps(3)
	g.Order(0, 1)
	ctx, cancel := context.WithCancel(t.Context())
	var skipped []schedule.ID
	require.NoError(t, g.Run(ctx, schedule.Worker{
		Slots: 1, Skip: func(id schedule.ID) { skipped = append(skipped, id) },
		Run: func(*schedule.Task) bool {
			cancel()
			return true
		},
	}))
	assert.ElementsMatch(t, []schedule.ID{1, 2}, skipped)
}

func TestALentSlotRunsOtherWork(t *testing.T) {
	other := make(chan struct{})
	require.NoError(t, steps(2).Run(t.Context(), schedule.Worker{Slots: 1, Run: func(task *schedule.Task) bool {
		if task.ID == 0 {
			task.Lend(func() { <-other })
		} else {
			close(other)
		}
		return true
	}}))
}

// Each node runs, with all its parts, after its dependencies and within the slots, exactly if none of them failed.
func TestRandomGraphs(t *testing.T) {
	const size, parts = 60, 3
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		g, slots := steps(size), 1+random.IntN(4)
		needs, fails, doomed := make([][]int, size), make([]bool, size), make([]bool, size)
		for id := range size {
			fails[id] = random.IntN(15) == 0
			for range random.IntN(min(id, 3) + 1) {
				before := random.IntN(id)
				g.Order(schedule.ID(before), schedule.ID(id))
				needs[id], doomed[id] = append(needs[id], before), doomed[id] || doomed[before] || fails[before]
			}
		}
		var mu sync.Mutex
		var busy atomic.Int32
		done := make([]int, size)
		require.NoError(t, g.Run(t.Context(), schedule.Worker{Slots: slots, Run: func(task *schedule.Task) bool {
			if task.Part == schedule.Whole {
				task.Split(parts)
				return true
			}
			task.Lend(func() {})
			assert.LessOrEqual(t, int(busy.Add(1)), slots)
			defer busy.Add(-1)
			mu.Lock()
			defer mu.Unlock()
			for _, before := range needs[task.ID] {
				assert.Equal(t, parts, done[before])
			}
			done[task.ID]++
			return !fails[task.ID] || task.Part > 0
		}}))
		for id := range size {
			require.Equal(t, doomed[id], done[id] == 0, "seed %d, node %d", seed, id)
		}
	}
}
