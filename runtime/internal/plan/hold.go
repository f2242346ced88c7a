package plan

import (
	"cmp"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Hold is a create that an earlier run began and never saw the end of. Its object may exist without being in the state.
type Hold struct {
	// Recorded is the address that the create had, and Addr the one that it has after the program's moves.
	Recorded, Addr addrs.Instance
	Status         HoldStatus
	// Declared tells that the plan would create the object, and Tracked that the state has an older one at its address.
	Declared, Tracked bool
	// Identity is what the provider was asked to look for, and is empty if it could not be asked.
	Identity string
	Found    bool
	// ID is that of the object that was found, if it may be shown.
	ID string
}

// HoldStatus is what a round does about a Hold.
type HoldStatus string

// The statuses.
const (
	// Waiting lies outside the round.
	Waiting HoldStatus = "waiting"
	// Held keeps the create and its dependents from starting, and fails the run.
	Held HoldStatus = "held"
	// Released is settled: the user has said that the object is to be made anew, adopted or given up.
	Released HoldStatus = "released"
)

// Held lists the holds that will fail the run.
func (p *Plan) Held() []*Hold {
	return slices.DeleteFunc(slices.Clone(p.Holds), func(h *Hold) bool { return h.Status != Held })
}

// Release lets all that is held go ahead.
func (p *Plan) Release() {
	for _, h := range p.Held() {
		h.Status = Released
	}
	for _, change := range p.Changes {
		change.Held = false
	}
}

// Operation is the state's record of the create.
func (h *Hold) Operation() state.Operation {
	return state.Operation{Action: state.Create, Addr: h.Recorded.Current()}
}

// Problem says what is known of the object, and names the ways on.
func (h *Hold) Problem() diag.Diagnostic {
	finding := "The object may exist without being in the state. Look for it."
	switch {
	case h.Found:
		finding = "The object exists: the provider finds one with " + h.Identity + "."
	case h.Identity != "":
		finding = "The provider finds no object with " + h.Identity + ", though a create can take a while to show."
	}
	quoted := state.Quote(h.Addr.String())
	ways := "If it exists, delete it, or declare it and import it.\nOnce it is gone, or to leave it behind, run: state rm " + state.Quote(h.Recorded.String())
	switch {
	case h.Tracked:
		ways = "The state has the object that it was to replace. If the new one exists, delete it.\nThen run: apply --replace " + quoted
	case h.Declared:
		ways = "To adopt it, run: import " + quoted + " " + cmp.Or(state.Quote(h.ID), "ID") +
			"\nIf it does not exist, or you have deleted it, run: apply --replace " + quoted
	}
	return diag.Errorf(diag.Pos{}, "%s is held, because an earlier run was interrupted while it was creating it", h.Addr).Mend("%s\n%s", finding, ways)
}
