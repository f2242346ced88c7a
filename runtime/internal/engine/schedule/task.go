package schedule

import "time"

// Whole is the Part of a node's first task.
const Whole = -1

// Task is a running node, or a part of one. It is valid until its function returns.
type Task struct {
	ID   ID
	Part int
	// After is the last Step to end of those that this one waited for, or None.
	After ID
	// Ready is when its dependencies had ended.
	Ready time.Time

	run     *run
	hasSlot bool
	parts   int
}

// Split has the node run again for each of so many parts, side by side, once this task has succeeded.
func (t *Task) Split(parts int) { t.parts = parts }

// Release gives up the slot for a task that only has waiting left to do.
func (t *Task) Release() {
	t.run.mu.Lock()
	defer t.run.mu.Unlock()
	t.release()
	t.run.dispatch()
}

func (t *Task) release() {
	if t.hasSlot {
		t.hasSlot = false
		t.run.slots++
	}
}

// Lend lets other work use the slot while wait runs, and then takes the first one that is free.
// Only so many slots are lent at once; beyond that the task keeps its own.
func (t *Task) Lend(wait func()) {
	r := t.run
	r.mu.Lock()
	if r.loans == 0 {
		r.mu.Unlock()
		wait()
		return
	}
	r.loans--
	t.release()
	r.dispatch()
	r.mu.Unlock()

	wait()

	turn := make(chan struct{})
	r.mu.Lock()
	r.returning = append(r.returning, turn)
	r.dispatch()
	r.mu.Unlock()
	<-turn
	t.hasSlot = true
}

// queued is a task that waits for a slot.
type queued struct {
	id       ID
	part     int32
	priority int32
}

// queue is a heap whose top has the longest path behind it.
type queue []queued

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }

func (q queue) Less(i, j int) bool { return q[i].before(q[j]) }

func (a queued) before(b queued) bool {
	switch {
	case a.priority != b.priority:
		return a.priority > b.priority
	case a.id != b.id:
		return a.id < b.id
	default:
		return a.part < b.part
	}
}

func (q *queue) Push(item any) { *q = append(*q, item.(queued)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
