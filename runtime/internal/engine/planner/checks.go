package planner

import (
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// planCheck decides as much of a check as the plan can. One that needs deferred work is left to a later round.
func (p *planner) planCheck(c *program.Check) {
	p.inherit(c.Node)
	n, assertions := &p.nodes[c.Node.Index], p.Decide(c, p.table, false)
	if n.deferred {
		return
	}
	for _, assertion := range assertions {
		if assertion.Status == plan.Undecided && !c.Fatal && !n.failed.Load() {
			p.Report.Add(diag.Warnf(c.Pos, "the check cannot be decided until the plan is applied").On(c.In(assertion.Module), ""))
		}
	}
	p.note(func(round *plan.Plan) { round.Assertions = append(round.Assertions, assertions...) })
}
