package planner

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

var absent = cty.NullVal(cty.DynamicPseudoType)

func (p *planner) planOutput(output *program.Output, table *values.Table) {
	next, ok := p.Output(output, table)
	if !ok {
		p.nodes[output.Node.Index].failed.Store(true)
		return
	}
	stored := p.plan.State.Outputs[output.Name]
	// A refresh leaves alone what refers to objects that are not made yet.
	if p.Mode == plan.RefreshOnly && !next.Value.IsWhollyKnown() {
		return
	}
	change := &plan.OutputChange{Name: output.Name, Action: plan.Update, Before: shown(stored), After: shown(next)}
	switch {
	case stored == nil && next.Value.IsNull():
		change.Action = plan.NoOp
	case stored == nil:
		change.Action = plan.Create
	case next.Value.IsNull():
		change.Action = plan.Delete
	case stored.Sensitive == next.Sensitive && objchange.Equal(stored.Value, next.Value):
		change.Action, change.Before = plan.NoOp, change.After
	}
	p.note(func(round *plan.Plan) { round.Outputs = append(round.Outputs, change) })
}

func shown(output *state.Output) cty.Value {
	if output == nil {
		return absent
	}
	return output.Marked()
}

// dropOutputs plans to remove the outputs that the program no longer has.
func (p *planner) dropOutputs() {
	declared := make(map[string]bool, len(p.Config.Outputs))
	for _, output := range p.Config.Outputs {
		declared[output.Name] = true
	}
	for name := range p.plan.State.Outputs {
		if !declared[name] && !p.plan.Limited() {
			p.dropOutput(name)
		}
	}
}

func (p *planner) dropOutput(name string) {
	if stored := p.plan.State.Outputs[name]; stored != nil {
		p.plan.Outputs = append(p.plan.Outputs, &plan.OutputChange{Name: name, Action: plan.Delete, Before: shown(stored), After: absent})
	}
}
