package plan

import "github.com/corbel-iac/corbel/internal/addrs"

// Assertion is the outcome of a check of the program in one instance of its module. The apply decides it again.
type Assertion struct {
	// Check is the ID of the check's node.
	Check  string          `json:"check"`
	Module addrs.Module    `json:"module,omitempty"`
	Status AssertionStatus `json:"status"`
}

// AssertionStatus is spelled as in Terraform's plan JSON.
type AssertionStatus string

// The outcomes of a check.
const (
	Passed    AssertionStatus = "pass"
	Violated  AssertionStatus = "fail"
	Undecided AssertionStatus = "unknown"
)
