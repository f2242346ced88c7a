package cli

import (
	"context"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/synth/draw"
)

type graphCommand struct {
	Format     string  `enum:"dot,mermaid,json,svg,text" default:"dot" placeholder:"FORMAT" help:"dot (the default), mermaid, json, svg or text. SVG needs no other program."`
	Type       *string `enum:"resources,waves,plan,plan-refresh-only,plan-destroy,apply" placeholder:"VIEW" help:"resources (the default); waves, grouped by what can run together; plan or plan-refresh-only, with providers, variables and outputs; plan-destroy, the order of deletion; apply, what --plan changes."`
	Focus      string  `placeholder:"ADDRESS" help:"Keep only this resource or module, what it waits for and what waits for it."`
	Plan       string  `placeholder:"FILE" help:"Colour resources by their action in this saved plan."`
	DrawCycles bool    `help:"Draw a program that has a cycle, with the cycle marked."`
}

func (*graphCommand) Help() string {
	return `The drawing holds addresses and attribute names, never a value. It needs no provider and no state.

Examples:

	graph --format svg > graph.svg
	graph --format text --focus aws_subnet.a
	graph --format mermaid --focus module.network
	graph --format svg --plan tfplan > changes.svg`
}

func (c *graphCommand) Run(ctx context.Context, in *invocation) error {
	options := draw.Options{Format: draw.Format(c.Format), Focus: c.Focus, Cycles: c.DrawCycles}
	if c.Type != nil {
		options.View = draw.View(*c.Type)
	}
	if c.Plan != "" {
		p, err := loadPlan(ctx, in, c.Plan)
		if err != nil {
			return err
		}
		in.runAsPlanned(p)
		options.Changes = changesOf(p)
	}
	if _, err := in.config(); err != nil {
		if in.graph == nil || !c.DrawCycles {
			return err
		}
		for _, problem := range diag.FromError(err) {
			problem.Severity = diag.Warning
			in.warn(problem)
		}
	}
	return draw.Write(in.out, in.graph, options)
}

func changesOf(p *plan.Plan) []draw.Change {
	changes := make([]draw.Change, 0, len(p.Changes)+len(p.Deferred))
	for _, change := range p.Changes {
		changes = append(changes, draw.Change{Address: change.Addr.Instance.String(), Action: actionOf(change)})
	}
	for _, deferred := range p.Deferred {
		changes = append(changes, draw.Change{Address: deferred.Addr.String(), Action: draw.Deferred})
	}
	return changes
}

var drawnActions = map[plan.Action]draw.Action{
	plan.NoOp: draw.NoChange, plan.Create: draw.Create, plan.Read: draw.Read,
	plan.Update: draw.Update, plan.Delete: draw.Delete, plan.Forget: draw.Forget,
}

func actionOf(change *plan.Change) draw.Action {
	switch {
	case change.Action.Replaces():
		return draw.Replace
	case change.Action == plan.NoOp && change.Import != nil:
		return draw.Import
	case change.Action == plan.NoOp && change.Moved():
		return draw.Move
	default:
		return drawnActions[change.Action]
	}
}
