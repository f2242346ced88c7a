package planner

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// explain says why each change is made.
func (p *planner) explain() {
	var reads []*plan.Change
	for _, r := range p.Config.Resources {
		if r.Addr.Mode != addrs.Data {
			continue
		}
		for _, change := range p.changesOf(r.Node) {
			if change != nil && change.Action == plan.NoOp {
				reads = append(reads, change)
			}
		}
	}
	p.earlier.explainer.Explain(p.plan, reads, p.Evaluator, p.table)
}
