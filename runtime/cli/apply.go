package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
	"github.com/corbel-iac/corbel/runtime/internal/render/timeline"
)

// applyFlags are those of apply and destroy.
type applyFlags struct {
	AutoApprove bool   `help:"Do not ask before making changes."`
	JSON        bool   `help:"Print events as JSON, one a line, without secrets. Needs --auto-approve or a saved plan."`
	Timeline    string `placeholder:"FILE.svg" help:"Draw what ran when, with the critical path marked."`
	runFlags
}

type applyCommand struct {
	File *string `arg:"" optional:"" help:"A plan saved by \"plan --out\". It is applied without asking, unless the program, the variables, the state or the providers have changed since."`
	applyFlags
	modeFlags
}

func (*applyCommand) Help() string {
	return `It shows the plan and asks first. Deferred work is planned once what it waits for exists, and asked about again.

Ctrl-C starts nothing new, and saves what the running steps return. A second Ctrl-C exits at once, and the next command recovers.

Examples:

	apply --var region=eu-central-1
	apply --auto-approve --timeline run.svg
	apply tfplan`
}

func (c *applyCommand) Run(ctx context.Context, in *invocation) error {
	if c.File != nil {
		return c.perform(in, func(r *applyRun) error { return c.applySaved(ctx, in, r) })
	}
	return c.perform(in, func(r *applyRun) error { return c.planAndApply(ctx, in, c.modeFlags, r) })
}

type destroyCommand struct{ applyFlags }

func (*destroyCommand) Help() string {
	return `It shows the plan and asks first. Objects go before those that they depend on. One that has PreventDestroy stops the run before anything is deleted.

Examples:

	destroy
	destroy --target module.preview --auto-approve`
}

func (c *destroyCommand) Run(ctx context.Context, in *invocation) error {
	return c.perform(in, func(r *applyRun) error { return c.planAndApply(ctx, in, modeFlags{Destroy: true}, r) })
}

// applyRun is how far a run got.
type applyRun struct {
	mode   plan.Mode
	result *plan.Result
}

// perform surrounds a run with its progress, its timeline and its summary.
func (f *applyFlags) perform(in *invocation, apply func(*applyRun) error) error {
	in.outputIsLog = true
	if f.JSON {
		in.showEvents()
	} else {
		in.showProgress(os.Stdout)
	}
	r := applyRun{result: &plan.Result{}}
	err := f.prepareTimeline(in)
	if err == nil {
		err = apply(&r)
		f.writeTimeline(in, err == nil)
	}
	in.report(err)
	switch {
	case f.JSON:
		in.events.Result(r.result, err == nil)
	case err == nil:
		human.Result(in.out, r.mode, r.result)
	case r.result.Counts != plan.Counts{}:
		in.out.Line(in.out.Paint(style.Bold, "Stopped before the end."), " Done so far: ", human.Tally(r.mode, r.result.Counts), ".")
	}
	if err != nil {
		return exitStatus(exitFailed)
	}
	return nil
}

func (f *applyFlags) planAndApply(ctx context.Context, in *invocation, mode modeFlags, r *applyRun) error {
	if f.JSON && !f.AutoApprove {
		return diag.Errorf(diag.Pos{}, "--json cannot ask for approval").Mend("Add --auto-approve, or apply a saved plan.")
	}
	request, err := f.request(mode)
	if err != nil {
		return err
	}
	if _, err := in.checkedConfig(); err != nil {
		return err
	}
	values, err := in.values()
	if err != nil {
		return err
	}
	session, err := f.session(in, values)
	if err != nil {
		return err
	}
	in.warnOfNewWorkspace(ctx, session)
	in.timeRefresh(request)
	r.mode = request.Mode
	r.result, err = session.Apply(ctx, request, func(p *plan.Plan) error { return f.review(ctx, in, p) })
	return err
}

func (f *applyFlags) review(ctx context.Context, in *invocation, p *plan.Plan) error {
	if f.JSON {
		in.events.Plan(p)
	} else {
		human.Plan(in.out, p)
		in.out.Line()
		_ = in.out.Flush() // An approved run goes on without its reader, and ask checks for itself.
	}
	in.report(nil)
	if f.AutoApprove || p.Empty() {
		return nil
	}
	workspace, err := in.workspace()
	if err != nil {
		return err
	}
	in.offerRelease(ctx, p)
	return in.ask(ctx, approvalOf(p, workspace))
}

func (c *applyCommand) applySaved(ctx context.Context, in *invocation, r *applyRun) error {
	if c.Destroy || c.RefreshOnly || planner.Refresh(c.Refresh) != planner.ReadAll || c.MinimalRefresh || len(c.Target)+len(c.Exclude)+len(c.Replace) > 0 {
		return diag.Errorf(diag.Pos{}, "a saved plan is applied as it is").
			Mend(`Give --destroy, --refresh-only, --refresh, --target, --exclude and --replace to "plan" instead.`)
	}
	p, err := loadPlan(ctx, in, *c.File)
	if err != nil {
		return err
	}
	in.runsIn, in.saved = p.Basis.Workspace, p
	values, err := in.values()
	if err != nil {
		return err
	}
	session, err := c.session(in, values)
	if err != nil {
		return err
	}
	if c.JSON {
		in.events.Plan(p)
	}
	r.mode = p.Mode
	r.result, err = session.ApplySaved(ctx, p)
	return err
}

func loadPlan(ctx context.Context, in *invocation, path string) (*plan.Plan, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, fileProblem("cannot read the plan", forShell(path), err).Mend(`Save one with "plan --out FILE".`)
	}
	p, err := in.readPlan(ctx, path)
	if errors.Is(err, plan.ErrNotAPlan) {
		return nil, diag.Errorf(diag.Pos{}, "%s is not a plan saved by Corbel", path).Mend(`Save one with "plan --out FILE".`)
	}
	return p, err
}

// prepareTimeline catches a wrong name before the run, and keeps a slip from overwriting a state or a plan.
func (f *applyFlags) prepareTimeline(in *invocation) error {
	if f.Timeline == "" {
		return nil
	}
	if !strings.EqualFold(filepath.Ext(f.Timeline), ".svg") {
		return diag.Errorf(diag.Pos{}, "the timeline is an SVG picture, and %s is not named like one", f.Timeline).
			Mend("Give --timeline a name that ends in .svg.")
	}
	if _, err := os.Stat(filepath.Dir(f.Timeline)); err != nil {
		return fileProblem("cannot write the timeline", f.Timeline, err).Mend("Make its directory first.")
	}
	in.timeline = &timeline.Recorder{Parallelism: f.Parallelism}
	return nil
}

// writeTimeline only warns: the infrastructure is as it should be, picture or not.
func (f *applyFlags) writeTimeline(in *invocation, succeeded bool) {
	if in.timeline == nil || (!succeeded && in.timeline.Empty()) {
		return
	}
	if err := os.WriteFile(f.Timeline, in.timeline.SVG(), 0o666); err != nil {
		warning := fileProblem("cannot write the timeline", f.Timeline, err)
		warning.Severity = diag.Warning
		in.warn(warning)
	}
}
