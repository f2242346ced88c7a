package install

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
)

// EventKind tells what an Event reports.
type EventKind uint8

// The kinds of event. A provider that is locked and present causes none.
const (
	// Fetching starts a download.
	Fetching EventKind = iota
	// Received updates Done, at most ten times a second for each download.
	Received
	// Retrying has the cause in Detail.
	Retrying
	// Installed says in Detail how the package was authenticated.
	Installed
	// Warning has its text in Detail.
	Warning
)

// Event is a step in installing one provider or module.
type Event struct {
	Kind   EventKind
	Source addrs.Source
	// Module names a module's package, in place of Source.
	Module  string
	Version string
	// Done and Total count bytes. Total is -1 if the server does not tell.
	Done, Total int64
	Detail      string
}

// String is a line for the user.
func (e Event) String() string {
	const megabyte = 1e6
	name := strings.TrimSpace(cmp.Or(e.Module, e.Source.String()) + " " + e.Version)
	switch e.Kind {
	case Fetching:
		return "Downloading " + name
	case Received:
		if e.Total < 0 {
			return fmt.Sprintf("Downloading %s: %.1f MB", name, float64(e.Done)/megabyte)
		}
		return fmt.Sprintf("Downloading %s: %.1f of %.1f MB", name, float64(e.Done)/megabyte, float64(e.Total)/megabyte)
	case Retrying:
		return "Retrying " + name + ": " + e.Detail
	case Installed:
		return "Installed " + name + " (" + e.Detail + ")"
	default:
		return "Warning: " + e.Source.String() + ": " + e.Detail
	}
}
