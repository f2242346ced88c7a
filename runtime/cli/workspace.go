package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

func dataDir() string { return cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform") }

// selectionFile is Terraform's, so that both tools work in the same workspace.
func selectionFile() string { return filepath.Join(dataDir(), "environment") }

// workspaceOverride is the workspace that counts whichever is selected, or empty.
func (in *invocation) workspaceOverride() string {
	return cmp.Or(in.flags.Workspace, os.Getenv("TF_WORKSPACE"))
}

func (in *invocation) workspace() (string, error) {
	if name := in.workspaceOverride(); name != "" {
		return name, nil
	}
	selected, err := os.ReadFile(selectionFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fileProblem("cannot read the selected workspace from", selectionFile(), err).Mend("Name one with --workspace.")
	}
	return cmp.Or(strings.TrimSpace(string(selected)), store.DefaultWorkspace), nil
}

// warnOfNewWorkspace explains a plan that creates everything because of a mistyped name.
func (in *invocation) warnOfNewWorkspace(ctx context.Context, session *engine.Session) {
	name, err := in.workspace()
	if err != nil || name == store.DefaultWorkspace {
		return
	}
	if names, err := session.Workspaces(ctx); err == nil && !slices.Contains(names, name) {
		in.warn(diag.Warnf(diag.Pos{}, "the workspace %q does not exist yet, so its state is empty", name).
			Mend("Applying creates it. Those that exist are: %s.", strings.Join(names, ", ")))
	}
}

// checkSelectable refuses a selection that later commands would not follow.
func (in *invocation) checkSelectable(name string) error {
	if override := in.workspaceOverride(); override != "" && override != name {
		return diag.Errorf(diag.Pos{}, "--workspace or TF_WORKSPACE names %q, which overrides any selection", override).
			Mend("Unset it, and run this again.")
	}
	return nil
}

func (in *invocation) selectWorkspace(name string) error {
	path := selectionFile()
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(path, []byte(name), 0o666)
	}
	if err != nil {
		return fileProblem("cannot record the selected workspace in", path, err)
	}
	in.out.Line(`Switched to workspace "`, name, `".`)
	return nil
}

// workspaceSession works even if the selection is not a valid name, which select is there to mend.
// The program runs for the workspace concerned, since that may choose the backend.
func (in *invocation) workspaceSession(name string, options engine.Options) (*engine.Session, error) {
	in.runsIn, options.Workspace = name, store.DefaultWorkspace
	return in.session(options)
}

type workspaceCommand struct {
	List   workspaceListCommand   `cmd:"" help:"List the workspaces. A star marks the current one."`
	Show   workspaceShowCommand   `cmd:"" help:"Print the name of the current workspace."`
	New    workspaceNewCommand    `cmd:"" help:"Create a workspace with an empty state, and select it."`
	Select workspaceSelectCommand `cmd:"" help:"Make later commands in this directory use a workspace."`
	Delete workspaceDeleteCommand `cmd:"" help:"Delete a workspace and its state."`
}

type workspaceListCommand struct{}

func (*workspaceListCommand) Run(ctx context.Context, in *invocation) error {
	current, err := in.workspace()
	if err != nil {
		return err
	}
	session, err := in.workspaceSession(current, engine.Options{})
	if err != nil {
		return err
	}
	names, err := session.Workspaces(ctx)
	for _, name := range names {
		mark := "  "
		if name == current {
			mark = "* "
		}
		in.out.Line(mark, style.Escape(name))
	}
	return err
}

type workspaceShowCommand struct{}

func (*workspaceShowCommand) Run(in *invocation) error {
	current, err := in.workspace()
	if err == nil {
		in.out.Line(style.Escape(current))
	}
	return err
}

type workspaceNewCommand struct {
	Name string `arg:"" help:"Letters, digits, dashes and underscores."`
	lockFlags
}

func (c *workspaceNewCommand) Run(ctx context.Context, in *invocation) error {
	if err := in.checkSelectable(c.Name); err != nil {
		return err
	}
	session, err := in.workspaceSession(c.Name, c.options(in))
	if err != nil {
		return err
	}
	if err := session.CreateWorkspace(ctx, c.Name); err != nil {
		return err
	}
	in.out.Line(`Created workspace "`, c.Name, `".`)
	return in.selectWorkspace(c.Name)
}

type workspaceSelectCommand struct {
	Name     string `arg:"" help:"The workspace."`
	OrCreate bool   `help:"Create it if it does not exist."`
	lockFlags
}

func (c *workspaceSelectCommand) Run(ctx context.Context, in *invocation) error {
	if err := in.checkSelectable(c.Name); err != nil {
		return err
	}
	session, err := in.workspaceSession(c.Name, engine.Options{})
	if err != nil {
		return err
	}
	switch names, err := session.Workspaces(ctx); {
	case err != nil:
		return err
	case slices.Contains(names, c.Name):
		return in.selectWorkspace(c.Name)
	case c.OrCreate:
		return (&workspaceNewCommand{c.Name, c.lockFlags}).Run(ctx, in)
	default:
		return diag.Errorf(diag.Pos{}, "there is no workspace %q", c.Name).
			Mend("Add --or-create to create it. Those that exist are: %s.", strings.Join(names, ", "))
	}
}

type workspaceDeleteCommand struct {
	Name  string `arg:"" help:"A workspace other than the current one."`
	Force bool   `help:"Delete it even if it tracks objects. They stay, and nothing manages them."`
	lockFlags
}

func (c *workspaceDeleteCommand) Run(ctx context.Context, in *invocation) error {
	current, err := in.workspace()
	if err != nil {
		return err
	}
	if c.Name == current && current != store.DefaultWorkspace {
		return diag.Errorf(diag.Pos{}, "%q is the current workspace", c.Name).Mend(`Run "workspace select default" first.`)
	}
	session, err := in.workspaceSession(c.Name, c.options(in))
	if err != nil {
		return err
	}
	if err := session.DeleteWorkspace(ctx, c.Name, c.Force); err != nil {
		return err
	}
	in.out.Line(`Deleted workspace "`, c.Name, `".`)
	return nil
}
