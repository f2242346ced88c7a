package applier

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// orderRenames deletes the dropped objects of a type before it creates new ones: a new one may be the same remote
// object, which a later delete would take away. A failed delete holds up only a create that looks like its object.
func (o *ordering) orderRenames() {
	deletes := map[addrs.Instance]schedule.ID{}
	dropped := map[string]schedule.ID{}
	for _, id := range o.deletes {
		t := o.tasks[id]
		if o.late(t) || t.addr().Deposed != "" {
			continue
		}
		deletes[t.change.Addr.Instance] = id
		if typeName := t.change.Addr.Instance.Resource.Type; t.change.Action == plan.Delete {
			if dropped[typeName] == 0 {
				dropped[typeName] = o.add(schedule.Turn, nil)
			}
			o.graph.Order(id, dropped[typeName])
		}
	}
	for _, id := range o.writes {
		t := o.tasks[id]
		if turn := dropped[t.change.Addr.Instance.Resource.Type]; turn != 0 && t.change.Action == plan.Create {
			o.graph.Prefer(turn, id, oldTypeFirst)
		}
		if old, ok := deletes[t.change.Resembles]; ok {
			o.graph.Prefer(old, id, deleteBeforeWrite)
		}
	}
}
