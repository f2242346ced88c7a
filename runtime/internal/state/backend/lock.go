package backend

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

// LockInfo describes the holder of a lock, in the JSON form that Terraform reads. Any part may be unknown.
type LockInfo struct {
	ID, Operation, Info, Who, Version string
	Created                           time.Time
	Path                              string
}

// String reads as "ada@host (apply, since TIME, lock ID ID)".
func (i LockInfo) String() string {
	var details []string
	if i.Operation != "" {
		details = append(details, strings.ToLower(strings.TrimPrefix(i.Operation, "OperationType")))
	}
	if i.Info != "" {
		details = append(details, i.Info)
	}
	if !i.Created.IsZero() {
		details = append(details, "since "+i.Created.UTC().Format(time.DateTime)+" UTC")
	}
	if i.ID != "" {
		details = append(details, "lock ID "+i.ID)
	}
	text := cmp.Or(i.Who, "another process")
	if len(details) > 0 {
		text += " (" + strings.Join(details, ", ") + ")"
	}
	// Others wrote this text, and it goes to a terminal.
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}

// LockedError means that someone else holds the lock.
type LockedError struct {
	Holder LockInfo
	// Advice says what becomes of the lock if its holder is dead.
	Advice string
}

func (e *LockedError) Error() string {
	return fmt.Sprintf("the state is locked by %s\nUse --lock-timeout to wait for it. %s", e.Holder, e.Advice)
}

// ErrNotLocked is the error of ForceUnlock when there is no lock.
var ErrNotLocked = errors.New("the state is not locked")

// WrongID is the error of ForceUnlock when the lock has another ID.
func WrongID(id string, holder LockInfo) error {
	return fmt.Errorf("the lock does not have the ID %q: it is held by %s", id, holder)
}
