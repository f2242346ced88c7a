package cli

import (
	"context"
	"os"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/vars"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

type importCommand struct {
	Address string `arg:"" optional:"" help:"An instance that the state does not have yet."`
	ID      string `arg:"" optional:"" help:"The object's ID, in the form that the provider's documentation gives. Put -- before the address if the ID starts with a dash."`

	All      string   `placeholder:"TYPE" help:"Print declarations for all objects of this type that the state does not have. The provider must be able to list it."`
	Where    []string `sep:"none" placeholder:"NAME=VALUE" help:"Give the list of --all one of the arguments that its provider defines. Repeatable."`
	Provider string   `placeholder:"NAME.ALIAS" help:"Read the objects to print through this configuration, such as aws.eu."`
	Secrets  string   `placeholder:"FILE" help:"Write the values of the printed secret variables to a new variable file that only you can read."`
	lockFlags
}

func (*importCommand) Help() string {
	return `If the program declares the address, this changes only the state. infra.Import in the program does the same, and shows in the plan first.

If it does not, this changes nothing, and prints the object's declaration in Go with its infra.Import line, to paste into the program.

Examples:

	import 'aws_s3_bucket.logs["eu"]' my-logs-eu
	import aws_vpc.main vpc-0a1b2c3d
	import --all aws_subnet`
}

func (c *importCommand) Run(ctx context.Context, in *invocation) error {
	to, err := c.destination()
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
	prog, _ := in.config() // It has run for the session.
	switch r := to.Resource; {
	case c.All != "":
		return c.print(ctx, in, prog, session, engine.DraftRequest{Type: c.All, Provider: c.Provider, Where: c.Where})
	case prog.ByAddr[to.Declaration()] == nil && r.Mode == addrs.Managed && r.Module == addrs.Root && to.Key == addrs.NoKey:
		return c.print(ctx, in, prog, session, engine.DraftRequest{Type: r.Type, Provider: c.Provider, Name: r.Name, ID: c.ID})
	case c.Provider != "" || c.Secrets != "":
		return diag.Errorf(diag.Pos{}, "--provider and --secrets go only with an address TYPE.NAME that the program does not declare").Mend("Leave them out.")
	}
	if err := session.Import(ctx, to, c.ID); err != nil {
		return err
	}
	in.report(nil)
	in.out.Line(in.out.Paint(style.Bold+style.Green, "Import successful!"), " The state now tracks ", style.Escape(to.String()), ".")
	in.out.Line(`Run "plan" to see how the object differs from the program.`)
	return nil
}

// destination is zero with --all.
func (c *importCommand) destination() (addrs.Instance, error) {
	switch {
	case c.All != "" && c.Address != "":
		return addrs.Instance{}, conflict("--all", "an address")
	case c.All != "":
		return addrs.Instance{}, nil
	case c.ID == "":
		return addrs.Instance{}, diag.Errorf(diag.Pos{}, "import needs an address and an ID, or --all TYPE").Mend(`Run "import --help" to see examples.`)
	case c.Where != nil:
		return addrs.Instance{}, diag.Errorf(diag.Pos{}, "--where goes only with --all").Mend("Leave it out.")
	}
	instances, err := parseAll([]string{c.Address}, addrs.ParseInstance)
	return instances[0], err
}
