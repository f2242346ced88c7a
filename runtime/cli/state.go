package cli

import (
	"context"
	"os"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
)

type stateCommand struct {
	List stateListCommand   `cmd:"" aliases:"ls" help:"List the addresses in the state."`
	Show stateShowCommand   `cmd:"" help:"Print the stored attributes of an object, without its secrets."`
	Mv   stateMoveCommand   `cmd:"" help:"Give objects another address, without touching them."`
	Rm   stateRemoveCommand `cmd:"" help:"Stop tracking objects, without destroying them."`
	Pull statePullCommand   `cmd:"" help:"Print the state file, secrets included."`
	Push statePushCommand   `cmd:"" help:"Replace the state with a file."`
}

func notInState(target addrs.Target) diag.Diagnostic {
	return diag.Errorf(diag.Pos{}, "the state has nothing at %s", target).Mend(`Run "state list" to see its addresses.`)
}

type stateListCommand struct {
	Addresses []string `arg:"" optional:"" name:"address" help:"List only what is within these modules or resources."`
}

func (c *stateListCommand) Run(ctx context.Context, in *invocation) error {
	targets, err := parseAll(c.Addresses, addrs.ParseTarget)
	if err != nil {
		return err
	}
	session, err := in.session(engine.Options{})
	if err != nil {
		return err
	}
	instances, err := session.List(ctx, targets...)
	if err != nil {
		return err
	}
	for _, target := range targets {
		if !slices.ContainsFunc(instances, target.Contains) {
			return notInState(target)
		}
	}
	for _, instance := range instances {
		in.out.Line(style.Escape(instance.String()))
	}
	return nil
}

type stateShowCommand struct {
	Address string `arg:"" help:"An instance, or a resource or a module for all of its instances."`
}

func (c *stateShowCommand) Run(ctx context.Context, in *invocation) error {
	targets, err := parseAll([]string{c.Address}, addrs.ParseTarget)
	if err != nil {
		return err
	}
	session, err := in.session(engine.Options{})
	if err != nil {
		return err
	}
	snapshot, err := session.Show(ctx, targets...)
	if err != nil {
		return err
	}
	if len(snapshot.Objects) == 0 {
		return notInState(targets[0])
	}
	human.Objects(in.out, snapshot.Objects)
	return nil
}

type editFlags struct {
	DryRun bool `help:"Only print what would be done."`
	lockFlags
}

// verb picks the wording of a line about one instance.
func (f editFlags) verb(done, wouldDo string) string {
	if f.DryRun {
		return wouldDo
	}
	return done
}

type stateMoveCommand struct {
	Source      string `arg:"" help:"A module, a resource or an instance in the state."`
	Destination string `arg:"" help:"Its new address."`
	editFlags
}

func (*stateMoveCommand) Help() string {
	return "infra.Moved in the program does the same, shows in the plan, and reaches every workspace."
}

func (c *stateMoveCommand) Run(ctx context.Context, in *invocation) error {
	targets, err := parseAll([]string{c.Source, c.Destination}, addrs.ParseTarget)
	if err != nil {
		return err
	}
	session, err := in.session(c.options(in))
	if err != nil {
		return err
	}
	moves, err := session.Move(ctx, targets[0], targets[1], c.DryRun)
	if err != nil {
		return err
	}
	for _, move := range moves {
		in.out.Line(c.verb("Moved ", "Would move "), style.Escape(move.From.String()+" to "+move.To.String()))
	}
	return nil
}

type stateRemoveCommand struct {
	Addresses []string `arg:"" name:"address" help:"Modules, resources or instances."`
	editFlags
}

func (*stateRemoveCommand) Help() string {
	return "The next apply creates anew whatever the program still declares. infra.Forget in the program does the same, and shows in the plan."
}

func (c *stateRemoveCommand) Run(ctx context.Context, in *invocation) error {
	targets, err := parseAll(c.Addresses, addrs.ParseTarget)
	if err != nil {
		return err
	}
	session, err := in.session(c.options(in))
	if err != nil {
		return err
	}
	removed, err := session.Remove(ctx, targets, c.DryRun)
	if err != nil {
		return err
	}
	for _, instance := range removed {
		in.out.Line(c.verb("Removed ", "Would remove "), style.Escape(instance.String()))
	}
	return nil
}

type statePullCommand struct{}

func (*statePullCommand) Run(ctx context.Context, in *invocation) error {
	session, err := in.session(engine.Options{})
	if err != nil {
		return err
	}
	content, err := session.Pull(ctx)
	if err == nil {
		_, err = in.out.Write(content)
	}
	return err
}

type statePushCommand struct {
	File  string `arg:"" help:"A state file, or - for standard input."`
	Force bool   `help:"Push even if the stored state is newer, belongs to another stack, or is damaged."`
	lockFlags
}

func (*statePushCommand) Help() string {
	return `The state that it replaces is kept as a backup of its own. To move to another backend, change the program and run "init --migrate-state".`
}

func (c *statePushCommand) Run(ctx context.Context, in *invocation) error {
	content, err := readState(ctx, c.File)
	if err != nil {
		return err
	}
	session, err := in.session(c.options(in))
	if err != nil {
		return err
	}
	if err := session.Push(ctx, content, c.Force); err != nil {
		return err
	}
	in.out.Line("Pushed the state.")
	return nil
}

// readState reads a file, or standard input for "-", which may keep it waiting until ctx ends.
func readState(ctx context.Context, path string) ([]byte, error) {
	content, err := interruptibly(ctx, func() ([]byte, error) {
		if path == "-" {
			return backend.ReadAll(os.Stdin, 0, statefile.MaxSize, statefile.ErrTooLarge)
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return nil, err
		}
		return backend.ReadAll(file, info.Size(), statefile.MaxSize, statefile.ErrTooLarge)
	})
	if err != nil {
		return nil, fileProblem("cannot read", forShell(path), err)
	}
	return content, nil
}
