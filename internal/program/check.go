package program

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
)

// Check is some conditions that nothing depends on. They are decided in each instance of
// their module, in each plan and at the end of each apply. As in HCL, a failure is a warning.
type Check struct {
	Name    string
	Pos     diag.Pos
	Module  *Module
	Asserts []Condition
	// Data, which may be nil, is a data source that only this check can refer to. It is among
	// the resources of the program and of the module, is marked Scoped, and does not repeat.
	Data *Resource
	// Fatal makes a failure an error. Such a check has no Data, and is exported as an output.
	Fatal bool
	// CalledFrom, which may be empty, ends the message of a failure.
	CalledFrom string
	Node       *Node
}

// In spells the check's address in one instance of its module.
func (c *Check) In(m addrs.Module) string {
	if c.Fatal {
		return string(m.Join(addrs.Module("assert." + c.Name)))
	}
	return string(m.Join(addrs.Module("check." + c.Name)))
}

// Failures gives the problems of the check's conditions their severity and their place.
func (c *Check) Failures(problems diag.List, in addrs.Module) diag.List {
	for i := range problems {
		if problems[i].Detail != "" && c.CalledFrom != "" {
			problems[i].Detail += "\n"
		}
		problems[i].Detail += c.CalledFrom
	}
	if !c.Fatal {
		problems = problems.AsWarnings()
	}
	return problems.At(c.Pos, c.In(in))
}
