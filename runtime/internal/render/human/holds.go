package human

import (
	"fmt"
	"strings"

	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

func holdSection(w *style.Writer, p *plan.Plan) {
	for _, hold := range p.Held() {
		problem := hold.Problem()
		w.Line(w.Paint(style.Bold+style.Yellow, style.Escape(problem.Summary)+"."))
		for line := range strings.SplitSeq(problem.Detail, "\n") {
			w.Line("  ", style.Escape(line))
		}
		w.Line()
	}
}

// heldSummary continues the plan's summary, whose counts leave out what is held.
func heldSummary(p *plan.Plan) string {
	count := 0
	for _, c := range p.Changes {
		if c.Held {
			count++
		}
	}
	if count == 0 {
		return ""
	}
	return " " + style.Count(count, "change") + " held."
}

// precautions are the explanations of a change that concern earlier runs and other addresses.
func precautions(c *plan.Change) []string {
	var lines []string
	if c.Held {
		lines = append(lines, "held: it will not start until the interrupted create below is settled")
	}
	if c.Owed {
		lines = append(lines, "the replacement is pending from an earlier round or run")
	}
	if c.ResemblesDropped {
		from, to := c.Resembles.String(), c.Addr.Instance.String()
		if c.Resembles.Key == c.Addr.Instance.Key {
			from, to = c.Resembles.Resource.String(), c.Addr.Instance.Resource.String()
		}
		lines = append(lines, style.Escape("it looks like "+c.Resembles.String()+", which is destroyed first"),
			style.Escape(fmt.Sprintf("to keep that object, add at the root: infra.Moved(s, %q, %q)", from, to)))
	}
	return lines
}
