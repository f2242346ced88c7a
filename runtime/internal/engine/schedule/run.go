package schedule

import (
	"container/heap"
	"context"
	"math"
	"sync"
	"time"
)

// Worker does the work of a graph.
type Worker struct {
	// Slots is how many steps and chores run at once.
	Slots int
	// Run reports whether the task succeeded. What depends on a failed node is skipped.
	Run func(*Task) bool
	// Skip, if set, is told of each node that will never start, other than joins. It must be quick.
	Skip func(ID)
}

// loansPerSlot bounds the tasks that have begun but hold no slot.
const loansPerSlot = 2

type progress struct {
	// open counts the node's tasks that have not ended.
	open    int32
	after   ID
	endedAs int32
	ready   time.Duration
	failed  bool
	lane    *lane
}

type run struct {
	*Graph
	Worker
	ctx        context.Context
	out        adjacency
	priorities []int32
	start      time.Time

	mu        sync.Mutex
	waiting   []int32
	nodes     []progress
	ended     int32
	lanes     []*lane
	groups    map[*Group][]*lane
	slots     int
	loans     int
	returning []chan struct{}
	// idle goroutines are used again, so that their stacks grow only once.
	idle []chan *Task
	done chan struct{}
}

// Run returns when every node has ended or been skipped. Once ctx is cancelled, nothing new starts.
// The only error is a *CycleError, and then nothing has run.
func (g *Graph) Run(ctx context.Context, worker Worker) error {
	out := g.adjacency(func(e edge) ID { return e.before })
	order, err := g.sort(out)
	if err != nil || len(order) == 0 {
		return err
	}
	slots := min(worker.Slots, math.MaxInt32/loansPerSlot)
	r := &run{
		Graph: g, Worker: worker, ctx: ctx, out: out, priorities: g.pathLengths(order, out), start: time.Now(),
		waiting: g.waiting(), nodes: make([]progress, len(order)), groups: map[*Group][]*lane{},
		slots: slots, loans: slots * loansPerSlot, done: make(chan struct{}),
	}
	r.assignLanes()
	var roots []ID
	for id := range r.nodes {
		if r.nodes[id].after = None; r.waiting[id] == 0 {
			roots = append(roots, ID(id))
		}
	}
	r.mu.Lock()
	r.admit(roots)
	r.dispatch()
	r.mu.Unlock()

	<-r.done
	for _, inbox := range r.idle {
		close(inbox)
	}
	return nil
}

// admit takes nodes whose dependencies have all ended.
func (r *run) admit(ready []ID) {
	for len(ready) > 0 {
		id := ready[len(ready)-1]
		ready = ready[:len(ready)-1]
		node := &r.nodes[id]
		node.open, node.ready = 1, time.Since(r.start)
		switch kind := r.kinds[id]; {
		case kind == Join || kind == Turn:
			ready = r.end(id, ready)
		case node.failed || r.ctx.Err() != nil:
			r.skip(id)
			ready = r.end(id, ready)
		case kind == Background:
			r.launch(queued{id: id, part: Whole}, false)
		default:
			r.enqueue(id, Whole)
		}
	}
}

func (r *run) skip(id ID) {
	r.nodes[id].failed = true
	if r.Skip != nil {
		r.Skip(id)
	}
}

// end closes one task of a node. After the last one it appends the nodes that no longer wait to ready.
func (r *run) end(id ID, ready []ID) []ID {
	node := &r.nodes[id]
	if node.open--; node.open > 0 {
		return ready
	}
	r.ended++
	node.endedAs, node.lane.lastEnded = r.ended, r.ended
	if node.lane.left--; node.lane.left == 0 {
		node.lane.close()
	}
	last := node.after
	if r.kinds[id] == Step {
		last = id
	}
	for _, index := range r.out.of(id) {
		e := r.edges[index]
		if e.dropped {
			continue
		}
		next := &r.nodes[e.after]
		next.failed = next.failed || node.failed && r.kinds[id] != Turn
		if last != None && (next.after == None || r.nodes[last].endedAs > r.nodes[next.after].endedAs) {
			next.after = last
		}
		if r.waiting[e.after]--; r.waiting[e.after] == 0 {
			ready = append(ready, e.after)
		}
	}
	if int(r.ended) == len(r.nodes) {
		close(r.done)
	}
	return ready
}

// dispatch hands out the free slots, first to tasks that lent theirs.
func (r *run) dispatch() {
	for ; r.slots > 0 && len(r.returning) > 0; r.returning = r.returning[1:] {
		r.slots--
		r.loans++
		close(r.returning[0])
	}
	for r.slots > 0 {
		first := r.nextLane()
		if first == nil {
			break
		}
		next := heap.Pop(&first.queue).(queued)
		if r.ctx.Err() != nil {
			r.skip(next.id)
			r.admit(r.end(next.id, nil))
			continue
		}
		r.slots--
		r.launch(next, true)
	}
	for group := range r.groups {
		r.fill(group)
	}
	r.busy.Store(r.slots == 0 && r.loans > 0)
}

func (r *run) launch(next queued, hasSlot bool) {
	node := &r.nodes[next.id]
	node.lane.running++
	task := &Task{ID: next.id, Part: int(next.part), After: node.after, Ready: r.start.Add(node.ready), run: r, hasSlot: hasSlot}
	if last := len(r.idle) - 1; last >= 0 {
		r.idle[last] <- task
		r.idle = r.idle[:last]
		return
	}
	inbox := make(chan *Task, 1)
	inbox <- task
	go func() {
		for task := range inbox {
			r.finish(task, r.Worker.Run(task), inbox)
		}
	}()
}

func (r *run) finish(task *Task, succeeded bool, inbox chan *Task) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, inbox)
	task.release()
	node := &r.nodes[task.ID]
	node.lane.running--
	node.failed = node.failed || !succeeded
	if succeeded {
		node.open += int32(task.parts)
		for part := range int32(task.parts) {
			r.enqueue(task.ID, part)
		}
	}
	r.admit(r.end(task.ID, nil))
	r.dispatch()
}
