package job

import (
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// Decide evaluates a check in each instance of its module, and reports its failures. lenient makes even a fatal one only warn.
func (j *Job) Decide(c *program.Check, table *values.Table, lenient bool) []plan.Assertion {
	modules, known := table.Modules(c.Module)
	if !known {
		return []plan.Assertion{{Check: c.Node.ID, Module: c.Module.Addr.Unkeyed(), Status: plan.Undecided}}
	}
	outside, assertions := j.Evaluator.Scope(table), make([]plan.Assertion, len(modules))
	for i, m := range modules {
		assertions[i] = plan.Assertion{Check: c.Node.ID, Module: m.Resolve(c.Module.Addr), Status: plan.Passed}
		known, problems := outside.In(m).Check(c.Asserts)
		if problems != nil {
			assertions[i].Status = plan.Violated
		} else if !known {
			assertions[i].Status = plan.Undecided
		}
		if problems = c.Failures(problems, assertions[i].Module); lenient {
			problems = problems.AsWarnings()
		}
		j.Report.Add(problems...)
	}
	return assertions
}
