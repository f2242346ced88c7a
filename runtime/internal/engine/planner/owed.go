package planner

import (
	"context"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// owed returns the reason for a replacement that an object is still owed. It is called
// off by removing the triggers or, if it was requested, by adding PreventDestroy.
func owed(o *storedObject) plan.Reason {
	switch lifecycle := &o.resource.Lifecycle; {
	case o.stored.Owed == state.Triggered && len(lifecycle.ReplaceTriggeredBy) > 0:
		return plan.ReplaceByTriggers
	case o.stored.Owed == state.Requested && !lifecycle.PreventDestroy:
		return plan.ReplaceByRequest
	default:
		return ""
	}
}

// noteConsequences makes sure that what this round calls for is stored, whether or not the round gets to it.
func (p *planner) noteConsequences(context.Context) {
	p.noteLapses()
	for _, r := range p.Config.Resources {
		if len(r.Lifecycle.ReplaceTriggeredBy) == 0 {
			continue
		}
		judged, consequences := p.judgeTriggers(r), map[values.Place]*plan.Consequence{}
		for _, o := range p.living(r) {
			for _, at := range judgedAt(o) {
				switch {
				case judged[at].verdict == unchanged:
				case judged[at].verdict == hasChanged:
					o.amend().Owed = state.Triggered
				case consequences[at] == nil:
					consequences[at] = &plan.Consequence{Causes: judged[at].causes, Objects: []addrs.Object{o.addr}}
					p.plan.Consequences = append(p.plan.Consequences, consequences[at])
				default:
					consequences[at].Objects = append(consequences[at].Objects, o.addr)
				}
			}
		}
	}
	for _, deferred := range p.plan.Deferred {
		r := p.Config.ByAddr[deferred.Addr]
		for _, o := range p.living(r) {
			if !p.replace[o.addr.Instance] && p.verdictOn(o) < willChange && owed(o) == "" {
				continue
			}
			if r.Lifecycle.PreventDestroy && !o.stored.SkipDestroy {
				p.ReportAt(o.addr, diag.Errorf(diag.Pos{}, "a later round would replace this object, but it has PreventDestroy").
					Mend("Undo the change, or remove the option if the object may be destroyed."))
			}
			if p.replace[o.addr.Instance] {
				o.amend().Owed = state.Requested
			}
			deferred.Replaces = append(deferred.Replaces, o.addr.Instance)
		}
	}
}
