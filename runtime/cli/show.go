package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/corbel-iac/corbel/runtime/internal/render/markdown"
	"github.com/corbel-iac/corbel/runtime/internal/render/tfformat"
)

type showCommand struct {
	File *string `arg:"" optional:"" help:"A plan saved by \"plan --out\", or a state file. Default: the current state."`
	JSON bool    `help:"Print Terraform's JSON format. Like Terraform's, it holds secrets in clear."`
	formatFlags
}

func (c *showCommand) Run(ctx context.Context, in *invocation) error {
	if c.JSON && c.markdown() {
		return conflict("--json", "--format markdown")
	}
	var content []byte
	if c.File != nil {
		p, err := in.readPlan(ctx, *c.File)
		if err == nil {
			return c.showPlan(in, p)
		}
		if errors.Is(err, plan.ErrNotAPlan) || errors.Is(err, fs.ErrNotExist) {
			content, err = readState(ctx, *c.File)
		}
		if err != nil {
			return err
		}
	}
	if c.markdown() {
		return diag.Errorf(diag.Pos{}, "--format markdown is for a saved plan, and not for a state").Mend("Save one with: plan --out FILE")
	}
	session, err := in.session(engine.Options{})
	if err != nil {
		return err
	}
	var snapshot *plan.Snapshot
	if c.File == nil {
		snapshot, err = session.Show(ctx)
	} else {
		snapshot, err = session.ShowFile(ctx, content)
		if err != nil && !json.Valid(content) {
			return diag.Errorf(diag.Pos{}, "%s is neither a plan saved by Corbel nor a whole state file", *c.File).Mend("%v", err)
		}
	}
	switch {
	case err != nil:
		return err
	case c.JSON:
		return tfformat.WriteState(in.out, snapshot)
	default:
		human.State(in.out, snapshot)
		return nil
	}
}

func (c *showCommand) showPlan(in *invocation, p *plan.Plan) error {
	if c.markdown() {
		in.out.Print(markdown.Plan(p))
		return nil
	}
	if !c.JSON {
		human.Plan(in.out, p)
		return nil
	}
	in.runAsPlanned(p)
	program, err := in.config()
	if err != nil || !engine.New(program, engine.Options{}).Made(p) {
		program = nil
		in.warn(diag.Warnf(diag.Pos{}, `the program has changed since this plan was saved, so "configuration" is left out`).
			Mend("The plan can no longer be applied. Plan again."))
	}
	return tfformat.WritePlan(in.out, p, program)
}
