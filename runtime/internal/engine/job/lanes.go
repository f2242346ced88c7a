package job

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
)

// Lanes has, by Provider.Index, the lane for the tasks that call a provider. It is nil where nothing limits those.
type Lanes []*schedule.Lane

// ReadingLanes is for calls that take moments, so that waiting for one is cheaper than starting a process again.
func (j *Job) ReadingLanes() Lanes {
	return j.lanes(schedule.Group{Places: j.Pool.Limit.Processes, Spared: j.Pool.Limit.Processes / 2})
}

// ChangingLanes is for calls that can take minutes, so that no slot should wait for a process.
func (j *Job) ChangingLanes() Lanes {
	places := j.Pool.Limit.Processes
	if !j.Pool.Limit.Chosen {
		places = max(places, j.Parallelism)
	}
	return j.lanes(schedule.Group{Places: places})
}

func (j *Job) lanes(each schedule.Group) Lanes {
	lanes, groups := make(Lanes, len(j.Providers)), map[addrs.Source]*schedule.Group{}
	for i, p := range j.Providers {
		switch source := p.Addr.Source; {
		case j.crowded(p):
			if groups[source] == nil {
				groups[source] = new(each)
			}
			lanes[i] = &schedule.Lane{
				Slots: p.Config.Parallelism, Group: groups[source],
				Claim: func() func() { return j.Hold(p) },
				Prepare: func() {
					defer j.Report.Recover()
					j.Start(p)
				},
			}
		case p.Config.Parallelism > 0:
			lanes[i] = &schedule.Lane{Slots: p.Config.Parallelism}
		}
	}
	return lanes
}
