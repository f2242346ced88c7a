package cli

import (
	"context"

	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
	"github.com/corbel-iac/corbel/runtime/internal/render/tfformat"
)

type validateCommand struct {
	JSON bool `help:"Print the result in Terraform's JSON format."`
}

func (*validateCommand) Help() string {
	return "It reads no state and configures no provider, so it needs neither credentials nor values for variables. It does need those of settings."
}

func (c *validateCommand) Run(ctx context.Context, in *invocation) error {
	invalid := validate(ctx, in)
	if c.JSON {
		if err := tfformat.WriteValidation(in.out, in.problems(invalid)); err != nil || invalid == nil {
			return err
		}
		return exitStatus(exitFailed)
	}
	if invalid == nil {
		in.report(nil)
		in.out.Line(in.out.Paint(style.Bold+style.Green, "Success!"), " The program is valid.")
	}
	return invalid
}

func validate(ctx context.Context, in *invocation) error {
	if _, err := in.checkedConfig(); err != nil {
		return err
	}
	session, err := in.session(engine.Options{})
	if err != nil {
		return err
	}
	return session.Validate(ctx)
}
