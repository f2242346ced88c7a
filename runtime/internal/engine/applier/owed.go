package applier

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/settings"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// effect is a consequence, as one of its causes sees it.
type effect struct {
	path  cty.Path
	store func()
}

// prepareOwed indexes the plan's consequences, and acknowledges the interrupted operations that need nothing more.
func (a *applier) prepareOwed() {
	a.effects, a.released = map[addrs.Instance][]effect{}, map[addrs.Instance][]state.Operation{}
	for _, c := range a.plan.Consequences {
		store := sync.OnceFunc(func() {
			a.session.Amend(c.Objects, func(object *state.Object) {
				if len(c.Lapses) > 0 {
					object.Settings = settings.Lapse(object.Settings, c.Lapses)
				} else {
					object.Owed = state.Triggered
				}
			})
		})
		for _, cause := range c.Causes {
			a.effects[cause.Addr] = append(a.effects[cause.Addr], effect{cause.Path, store})
		}
	}
	// A plan of version 1 lists no holds, and must not clear them.
	open := map[state.Operation]bool{}
	for _, o := range a.plan.State.Interrupted {
		open[o] = o.Action == state.Create && !addrs.LocalType(o.Addr.Instance.Resource.Type)
	}
	for _, hold := range a.plan.Holds {
		if open[hold.Operation()] = hold.Status != plan.Released || hold.Declared; hold.Status == plan.Released {
			a.released[hold.Addr] = append(a.released[hold.Addr], hold.Operation())
		}
	}
	a.session.Acknowledge(slices.DeleteFunc(slices.Clone(a.plan.State.Interrupted), func(o state.Operation) bool { return open[o] })...)
}

// tookEffect stages what follows from a step's result, ahead of that result. after has no marks, and is null after a delete.
func (e *execution) tookEffect(after cty.Value) {
	addr := e.addr()
	if addr.Deposed != "" {
		return
	}
	if e.action == plan.Create {
		e.session.Acknowledge(e.released[addr.Instance]...)
	}
	for _, effect := range e.effects[addr.Instance] {
		if e.action == plan.Update {
			before, _ := objchange.Unmark(e.change.Before)
			before, _ = objchange.At(before, effect.path)
			if now, _ := objchange.At(after, effect.path); objchange.Equal(before, now) {
				continue
			}
		}
		effect.store()
	}
}

// reportHolds fails the run if anything is held.
func (a *applier) reportHolds() {
	for _, hold := range a.plan.Held() {
		a.incomplete.Store(true)
		a.ReportAt(hold.Addr.Current(), hold.Problem())
	}
}
