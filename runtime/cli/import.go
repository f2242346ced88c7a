package cli

import (
	"context"
	"os"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program/vars"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

type importCommand struct {
	Address string `arg:"" help:"An instance that the program declares and the state does not have yet."`
	ID      string `arg:"" help:"The object's ID, in the form that the provider's documentation gives. Put -- before the address if the ID starts with a dash."`
	lockFlags
}

func (*importCommand) Help() string {
	return `It changes only the state. infra.Import in the program does the same, and shows in the plan first.

Example:

	import 'aws_s3_bucket.logs["eu"]' my-logs-eu`
}

func (c *importCommand) Run(ctx context.Context, in *invocation) error {
	instances, err := parseAll([]string{c.Address}, addrs.ParseInstance)
	if err != nil {
		return err
	}
	values, err := in.values()
	if err != nil {
		return err
	}
	options := c.options(in)
	options.Vars = vars.Values(values)
	session, err := in.session(options)
	if err != nil {
		return err
	}
	in.showProgress(os.Stderr)
	if err := session.Import(ctx, instances[0], c.ID); err != nil {
		return err
	}
	in.report(nil)
	in.out.Line(in.out.Paint(style.Bold+style.Green, "Import successful!"), " The state now tracks ", style.Escape(instances[0].String()), ".")
	in.out.Line(`Run "plan" to see how the object differs from the program.`)
	return nil
}
