package cli

import (
	"bufio"
	"context"
	"os"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// question is something that only a "yes" lets happen.
type question struct {
	text, consequence string
	// unattended says how to go ahead without being asked.
	unattended string
}

func approvalOf(p *plan.Plan, workspace string) question {
	where := "?"
	if workspace != store.DefaultWorkspace {
		where = ` in workspace "` + workspace + `"?`
	}
	q := question{
		text:       "Do you want to perform these actions" + where,
		unattended: `Add --auto-approve, or save the plan with "plan --out FILE" and run "apply FILE".`,
	}
	switch p.Mode {
	case plan.Destroy:
		q.text, q.consequence = "Do you really want to destroy these objects"+where, "There is no undo. "
	case plan.RefreshOnly:
		q.text = "Do you want to record these changes in the state" + where
	}
	if len(p.Deferred) > 0 {
		q.consequence += "You will be asked again for the deferred work. "
	}
	return q
}

// offerRelease asks about interrupted creates apart from the plan, so that the usual yes does not settle them.
func (c *console) offerRelease(ctx context.Context, p *plan.Plan) {
	q := question{
		text:        "Do you want to go on as if the interrupted creates had made nothing?",
		consequence: "An object that does exist stays untracked, and may be made twice. Any other answer keeps them held.\n  ",
	}
	if len(p.Held()) > 0 && c.ask(ctx, q) == nil {
		p.Release()
		human.Plan(c.out, p)
		c.out.Line()
	}
}

// ask returns nil if the user types "yes".
func (c *console) ask(ctx context.Context, q question) error {
	switch {
	case !c.flags.Input:
		return diag.Errorf(diag.Pos{}, "this needs approval, and --input=false forbids asking for it").Mend("%s", q.unattended)
	case !isTerminal(os.Stdin):
		return diag.Errorf(diag.Pos{}, "this needs approval, and there is no terminal to ask on").Mend("%s", q.unattended)
	}
	if err := c.out.Flush(); err != nil {
		return diag.Errorf(diag.Pos{}, "this needs approval, and the plan could not be shown: %v", err).Mend("%s", q.unattended)
	}
	w := c.out
	if !isTerminal(os.Stdout) {
		w = style.NewWriter(os.Stderr, c.palette(os.Stderr))
	}
	w.Line(w.Paint(style.Bold, q.text))
	w.Line("  ", q.consequence, "Only 'yes' will be accepted.\n")
	w.Print("  ", w.Paint(style.Bold, "Enter a value:"), " ")
	_ = w.Flush() // Without the question there will be no yes.
	// A terminal gives one line a read, so this buffer swallows no later answer.
	answer, err := interruptibly(ctx, func() ([]byte, error) { return bufio.NewReader(os.Stdin).ReadBytes('\n') })
	w.Line()
	_ = w.Flush()
	if err != nil || strings.TrimSpace(string(answer)) != "yes" {
		return diag.Errorf(diag.Pos{}, "cancelled: the answer was not 'yes'")
	}
	return nil
}
