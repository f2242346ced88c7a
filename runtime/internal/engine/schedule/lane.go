package schedule

import "container/heap"

// Lane is work that shares something scarce. Its nodes share the pointer.
type Lane struct {
	// Slots, unless zero, is how many of its tasks run at once.
	Slots int
	// Group, unless nil, lets its tasks run only while it has one of the group's places.
	Group *Group
	// Claim is called when it gets a place, and what it returns when it loses that. Both must be quick.
	Claim func() (release func())
	// Prepare then runs without a slot, before any of its tasks.
	Prepare func()
}

// Group bounds how many lanes are open at once.
//
// A lane opens when it has a task that is ready, and closes when it has no nodes left. It also gives its place to
// another while none of its tasks is ready or running. No running task waits for a place, so there is no deadlock.
type Group struct {
	Places int
	// Spared is how many idle lanes keep their places, as long as other lanes are busy. It is less than Places.
	Spared int
}

// Assign puts a Step or a Chore in a lane, which may be nil.
func (g *Graph) Assign(id ID, lane *Lane) {
	if lane == nil {
		return
	}
	if g.assigned == nil {
		g.assigned = map[ID]*Lane{}
	}
	g.assigned[id] = lane
}

// lane is a Lane in one run.
type lane struct {
	*Lane
	queue queue
	// left counts the nodes that have not ended, and running the tasks.
	left, running int
	// release is set while it has a place.
	release   func()
	preparing bool
	// lastEnded orders the idle lanes.
	lastEnded int32
}

func (l *lane) shut() bool { return l.Group != nil && l.release == nil }

func (l *lane) close() {
	if l.release != nil {
		l.release()
		l.release = nil
	}
}

// outranks reports whether the first task of a lane goes before that of another, which may be nil.
func (l *lane) outranks(other *lane) bool { return other == nil || l.queue[0].before(other.queue[0]) }

// assignLanes gives the nodes that have no lane a common one.
func (r *run) assignLanes() {
	byLane := map[*Lane]*lane{nil: {Lane: &Lane{}}}
	r.lanes = append(r.lanes, byLane[nil])
	for id := range r.nodes {
		assigned := r.assigned[ID(id)]
		l := byLane[assigned]
		if l == nil {
			l = &lane{Lane: assigned}
			if byLane[assigned], r.lanes = l, append(r.lanes, l); l.Group != nil {
				r.groups[l.Group] = append(r.groups[l.Group], l)
			}
		}
		r.nodes[id].lane = l
		l.left++
	}
}

func (r *run) enqueue(id ID, part int32) {
	heap.Push(&r.nodes[id].lane.queue, queued{id, part, r.priorities[id]})
}

// nextLane returns the lane whose task goes first, or nil. After a cancel, tasks need no place to be skipped.
func (r *run) nextLane() (first *lane) {
	for _, l := range r.lanes {
		switch {
		case len(l.queue) == 0 || l.preparing || l.Slots > 0 && l.running >= l.Slots:
		case l.shut() && r.ctx.Err() == nil:
		case l.outranks(first):
			first = l
		}
	}
	return first
}

// fill gives a group's places to the lanes that wait for one.
func (r *run) fill(group *Group) {
	for {
		var first, idlest *lane
		open, idle, preparing := 0, 0, 0
		for _, l := range r.groups[group] {
			if l.shut() {
				if len(l.queue) > 0 && l.outranks(first) {
					first = l
				}
				continue
			}
			if open++; l.preparing {
				preparing++
			} else if l.running == 0 && len(l.queue) == 0 {
				if idle++; idlest == nil || l.lastEnded < idlest.lastEnded {
					idlest = l
				}
			}
		}
		switch {
		case first == nil:
			return
		case open < group.Places:
		case idle > group.Spared && r.slots > preparing:
			idlest.close()
		default:
			return
		}
		r.open(first)
	}
}

func (r *run) open(l *lane) {
	l.release, l.preparing = l.Claim(), true
	go func() {
		l.Prepare()
		r.mu.Lock()
		defer r.mu.Unlock()
		l.preparing = false
		r.dispatch()
	}()
}
