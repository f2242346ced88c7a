package planner

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// remoteObject is what an identity names: one object, however many addresses track it.
type remoteObject struct {
	provider           addrs.ProviderConfig
	typeName, identity string
}

func remoteObjectAt(addr addrs.Object, stored *state.Object) remoteObject {
	return remoteObject{stored.Provider, addr.Instance.Resource.Type, string(stored.Identity)}
}

// spareShared forgets in place of deleting an object that another address goes on tracking.
// That happens when a replacement has taken its predecessor over, and the run ended before the delete.
func (p *planner) spareShared(context.Context) {
	stored := p.plan.State.Objects
	going, deletes := map[addrs.Object]bool{}, map[remoteObject][]*plan.Change{}
	for _, change := range p.plan.Changes {
		if !change.Action.Deletes() {
			continue
		}
		going[change.Addr] = true
		if old := stored[change.Addr]; change.Action == plan.Delete && identifies(old.Identity) {
			shared := remoteObjectAt(change.Addr, old)
			deletes[shared] = append(deletes[shared], change)
		}
	}
	if len(deletes) == 0 {
		return
	}
	for _, addr := range p.plan.State.Addresses() {
		if going[addr] || addr.Deposed != "" {
			continue
		}
		shared := remoteObjectAt(addr, stored[addr])
		for _, change := range deletes[shared] {
			change.Action = plan.Forget
			p.ReportAt(change.Addr, diag.Warnf(diag.Pos{}, "this is the same object as %s, so it only leaves the state", addr))
		}
		delete(deletes, shared)
	}
}

// identifies is false for an identity that the provider has not filled in.
func identifies(identity json.RawMessage) bool {
	var members map[string]json.RawMessage
	return json.Unmarshal(identity, &members) == nil &&
		slices.ContainsFunc(slices.Collect(maps.Values(members)), func(member json.RawMessage) bool {
			return string(member) != "null" && string(member) != `""`
		})
}
