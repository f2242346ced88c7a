package state

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
)

// Action is what a provider call does to an object. Files spell it this way.
type Action string

// The actions. A replacement is two operations.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
)

// Operation is a provider call that changes something.
type Operation struct {
	Action Action
	Addr   addrs.Object
}

// warning tells the user that the outcome of o is not known, and what to do about it. The
// address is in the summary because warnings that read alike are shown as one, with a few of their places.
func (o Operation) warning(mayBeRunning bool) diag.Diagnostic {
	doing := strings.TrimSuffix(string(o.Action), "e") + "ing " + o.Addr.String()
	if mayBeRunning {
		return diag.Warnf(diag.Pos{}, "another run is %s, or was interrupted while it was", doing).
			Mend("If no run is under way, plan recovers the state and says what to do.")
	}
	warning := diag.Warnf(diag.Pos{}, "an earlier run was interrupted while it was %s", doing)
	switch o.Action {
	case Create:
		return warning.Mend("The object may exist without being in the state. Look for it.\n"+
			"If it exists, delete it, or adopt it with: import %s ID", Quote(o.Addr.Instance.String()))
	case Update:
		return warning.Mend("The object is still in the state. A plan that refreshes shows how far the update got.")
	default:
		return warning.Mend("The object is still in the state. A plan that refreshes shows whether it is gone.")
	}
}

// Quote makes text that is not empty into one argument of a command that a message advises.
func Quote(text string) string {
	if text == "" {
		return ""
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Interrupt adds to Interrupted the operations that it does not list yet.
func (s *State) Interrupt(operations ...Operation) {
	listed := map[Operation]bool{}
	s.Interrupted = slices.DeleteFunc(slices.Concat(s.Interrupted, operations), func(o Operation) bool {
		repeated := listed[o]
		listed[o] = true
		return repeated
	})
}

// Settle drops an operation from Interrupted. A create that gives an object settles an earlier one at its address.
func (s *State) Settle(operation Operation) {
	if i := slices.Index(s.Interrupted, operation); i >= 0 {
		s.Interrupted = slices.Concat(s.Interrupted[:i], s.Interrupted[i+1:])
	}
}

// Warnings has one warning for each interrupted operation.
func (s *State) Warnings() diag.List {
	var warnings diag.List
	for _, operation := range s.Interrupted {
		warnings = append(warnings, operation.warning(s.MayBeRunning))
	}
	return warnings
}

// NewDeposedKey returns a random key of the eight characters that Terraform requires.
func NewDeposedKey() string {
	var key [4]byte
	rand.Read(key[:])
	return hex.EncodeToString(key[:])
}
