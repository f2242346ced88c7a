package cli

import (
	"context"
	"slices"

	"github.com/corbel-iac/corbel/internal/provider/install"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

type initCommand struct {
	Upgrade bool `help:"Move to the newest versions that the constraints allow. Without it, locked versions stay."`
	// Scripts pass these to keep init off the backend, which it never touches.
	Backend     bool `hidden:""`
	Reconfigure bool `hidden:""`
}

func (*initCommand) Help() string {
	return "Other commands install what is missing by themselves, so this is needed only to upgrade, or to download ahead of time."
}

func (c *initCommand) Run(ctx context.Context, in *invocation) error {
	session, err := in.session(engine.Options{})
	if err != nil {
		return err
	}
	providers, err := session.Init(ctx, c.Upgrade)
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
