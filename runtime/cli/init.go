package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/encryption"
	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/modules/fetch"
	"github.com/corbel-iac/corbel/internal/provider/install"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

type initCommand struct {
	Upgrade      bool `help:"Move to the newest versions that the constraints allow. Without it, locked versions stay."`
	MigrateState bool `help:"Copy every workspace's state from the backend that this directory last used."`
	Reconfigure  bool `help:"Take this workspace's state as the program's backend has it, even if it is empty, and forget the last backend."`
	lockFlags
	// ForceCopy is Terraform's way to migrate without a question, and here there is none.
	ForceCopy bool `hidden:""`
	// Scripts turn this off where they have no access to the state.
	Backend bool `hidden:"" default:"true"`
}

func (*initCommand) Help() string {
	return "Other commands install what is missing by themselves, so this is needed only to fetch the remote modules of included HCL, to upgrade, to download ahead of time, or after a change of backend."
}

func (c *initCommand) Run(ctx context.Context, in *invocation) error {
	migrate := c.MigrateState || c.ForceCopy
	if migrate && c.Reconfigure {
		return conflict("--migrate-state", "--reconfigure")
	}
	if migrate && !c.Backend {
		return conflict("--migrate-state", "--backend=false")
	}
	if err := c.fetchModules(ctx, in); err != nil {
		return err
	}
	session, err := in.session(c.options(in))
	switch {
	case err != nil || !c.Backend:
	case migrate:
		err = session.MigrateState(ctx, func(workspace string) encryption.Config { return in.trial(workspace).Config.Encryption })
	case c.Reconfigure:
		err = session.Reconfigure(ctx)
	}
	if err != nil {
		return err
	}
	providers, err := session.Init(ctx, c.Upgrade, c.Backend)
	if err != nil {
		return err
	}
	for _, p := range providers {
		if in.out.Print("- ", p.Source.String(), " ", p.Version); p.Bundled {
			in.out.Print(" (part of the program)")
		}
		in.out.Line()
	}
	in.out.Print(in.out.Paint(style.Bold+style.Green, "The providers are ready."))
	if slices.ContainsFunc(providers, func(p engine.Installed) bool { return !p.Bundled }) {
		in.out.Print(" Commit ", install.LockFileName, ", so that everyone gets these versions.")
	}
	in.out.Line()
	return nil
}

// fetchModules runs the program, and fetches each remote module as its HCL asks for it.
func (c *initCommand) fetchModules(ctx context.Context, in *invocation) error {
	installer, err := fetch.NewInstaller(ctx, install.Options{Upgrade: c.Upgrade, Progress: func(event install.Event) {
		if event.Kind != install.Received {
			in.notice(event.String())
		}
	}})
	if err != nil {
		return err
	}
	defer installer.Close()
	in.modules = installer
	// What was fetched stays, so that a mistake in the program can be mended without the network.
	_, err = in.config()
	if err = cmp.Or(installer.Commit(), err); err != nil || len(installer.Used) == 0 {
		return err
	}
	for _, m := range installer.Used {
		in.out.Line("- module ", style.Escape(strings.TrimSpace(m.Key+": "+m.Source+" "+m.Version)))
	}
	in.out.Line(in.out.Paint(style.Bold+style.Green, "The modules are ready."), " Commit ", modules.LockFile, ", so that everyone gets these files.")
	return nil
}
