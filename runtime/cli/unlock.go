package cli

import (
	"context"

	"github.com/corbel-iac/corbel/runtime/internal/engine"
)

type forceUnlockCommand struct {
	ID    string `arg:"" name:"lock-id" help:"The ID from the error that said the state is locked."`
	Force bool   `help:"Do not ask first."`
}

func (*forceUnlockCommand) Help() string {
	return "Corbel's own locks free themselves when their holder dies, so this is mostly for one that another tool left on S3."
}

func (c *forceUnlockCommand) Run(ctx context.Context, in *invocation) error {
	session, err := in.session(engine.Options{})
	if err == nil && !c.Force {
		err = in.ask(ctx, question{
			text:        "Do you really want to remove the lock?",
			consequence: "If its holder is still at work, two runs will change the same objects. ",
			unattended:  "Add --force.",
		})
	}
	if err != nil {
		return err
	}
	if err := session.ForceUnlock(ctx, c.ID); err != nil {
		return err
	}
	in.out.Line("The state is unlocked.")
	return nil
}
