package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/corbel-iac/corbel/runtime/internal/render/markdown"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
	"github.com/corbel-iac/corbel/runtime/internal/render/tfformat"
)

type planCommand struct {
	Out              string `placeholder:"FILE" help:"Save the plan for \"apply FILE\". The file holds secrets, so only you can read it."`
	JSON             bool   `help:"Print the plan in Terraform's JSON format 1.2. Like Terraform's, it holds secrets in clear."`
	DetailedExitcode bool   `help:"Exit with 2 if there are changes or deferred work. \"go run\" turns that into 1, so build the program first."`
	formatFlags
	modeFlags
	runFlags
}

func (*planCommand) Help() string {
	return `It reads each object, compares it with the program, and changes nothing. Work that depends on values which do not exist yet is listed as deferred.

With --lock=false it needs only read access to the state, writes nothing to the backend, and runs beside other plans and an apply.

Examples:

	plan --var-file prod.tfvars --out tfplan
	plan --lock=false --format markdown > comment.md
	plan --target module.network
	plan --replace 'aws_instance.web["a"]'`
}

func (c *planCommand) Run(ctx context.Context, in *invocation) error {
	if c.JSON && c.markdown() {
		return conflict("--json", "--format markdown")
	}
	if err := c.checkOut(); err != nil {
		return err
	}
	request, err := c.request(c.modeFlags)
	if err != nil {
		return err
	}
	program, err := in.checkedConfig()
	if err != nil {
		return err
	}
	values, err := in.values()
	if err != nil {
		return err
	}
	makePlan := (*engine.Session).Plan
	if !c.Lock {
		// The flag is heeded here, so the session need not warn of it.
		makePlan, c.Lock = (*engine.Session).PlanUnlocked, true
	}
	session, err := c.session(in, values)
	if err != nil {
		return err
	}
	in.showProgress(os.Stderr)
	in.timeRefresh(request)
	in.warnOfNewWorkspace(ctx, session)
	p, err := makePlan(session, ctx, request)
	if err != nil {
		return err
	}
	if c.Out != "" {
		if err := plan.Save(c.Out, p); err != nil {
			return err
		}
	}
	if c.JSON {
		err = tfformat.WritePlan(in.out, p, program)
	} else {
		c.print(in.out, p)
	}
	if err == nil && c.DetailedExitcode && !p.Empty() {
		return exitStatus(exitChanges)
	}
	return err
}

// checkOut catches a wrong name before the planning, which can take long.
func (c *planCommand) checkOut() error {
	const rename = "Give --out another name, such as tfplan."
	if c.Out == "" {
		return nil
	}
	if name := strings.TrimSuffix(strings.TrimSuffix(c.Out, ".backup"), ".journal"); filepath.Ext(name) == ".tfstate" {
		return diag.Errorf(diag.Pos{}, "%s is named like a state, which the plan would overwrite", c.Out).Mend(rename)
	}
	if info, err := os.Stat(c.Out); err == nil && info.IsDir() {
		return diag.Errorf(diag.Pos{}, "cannot save the plan to %s: it is a directory", c.Out).Mend(rename)
	}
	if _, err := os.Stat(filepath.Dir(c.Out)); err != nil {
		return fileProblem("cannot save the plan to", c.Out, err).Mend("Make its directory first.")
	}
	return nil
}

func (c *planCommand) print(w *style.Writer, p *plan.Plan) {
	if c.markdown() {
		w.Print(markdown.Plan(p))
		return
	}
	human.Plan(w, p)
	if c.Out != "" {
		w.Line("\nSaved the plan. To do exactly this, run: apply ", style.Escape(forShell(c.Out)))
	}
}

// forShell quotes an argument if it needs that.
func forShell(argument string) string {
	if !strings.ContainsAny(argument, " \t\"'$&|;<>()[]{}*?!#`") {
		return argument
	}
	return "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
}
