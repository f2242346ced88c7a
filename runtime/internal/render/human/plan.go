// Package human prints plans, states, outputs and diagnostics for people to read.
package human

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/diff"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// PlanText is Plan without colours, as a string.
func PlanText(p *plan.Plan) string {
	var text strings.Builder
	w := style.NewWriter(&text, false)
	Plan(w, p)
	_ = w.Flush() // A strings.Builder takes everything.
	return text.String()
}

// Plan prints what changed outside, what will be done, what waits, and the summary.
func Plan(w *style.Writer, p *plan.Plan) {
	if p.Round > 1 {
		w.Line(w.Paint(style.Bold, fmt.Sprintf("Round %d plans the work that was deferred.", p.Round)), "\n")
	}
	drift(w, p)
	if p.Unread > 0 {
		w.Line(Unread(p), "\n")
	}
	if p.Empty() {
		w.Line(w.Paint(style.Bold+style.Green, "No changes."), " ", nothingToDo(p))
		return
	}
	changes := slices.DeleteFunc(slices.Clone(p.Changes), func(c *plan.Change) bool { return !c.Visible() })
	if len(changes) > 0 {
		legend(w, changes)
		w.Line("Corbel will perform the following actions:\n")
	}
	style.PrintEach(w, changes, func(w *style.Writer, c *plan.Change) { change(w, c, headline(w.Palette, c), explanations(c, p.Mode)) })
	deferredSection(w, p.Deferred)
	holdSection(w, p)
	if p.Mode == plan.RefreshOnly {
		w.Line(w.Paint(style.Bold, "Plan:"), " refresh only. Applying records this in the state and changes no object.")
	} else {
		w.Line(w.Paint(style.Bold, "Plan:"), " ", summary(p))
	}
	outputChanges(w, p.Outputs)
}

// Unread says how many objects a plan did not read.
func Unread(p *plan.Plan) string {
	return "This plan did not read " + style.Count(p.Unread, "object") + ", and would miss drift there. Nothing that it changes rests on an unread object."
}

func nothingToDo(p *plan.Plan) string {
	switch {
	case p.Mode == plan.Destroy:
		return "No objects need to be destroyed."
	case p.Mode == plan.RefreshOnly:
		return "The state still matches your infrastructure."
	case p.Unread > 0:
		return "The state matches the program."
	case len(p.Excludes) > 0:
		return "The resources that are not excluded match the program."
	case len(p.Targets) > 0:
		return "The targeted resources match the program."
	default:
		return "Your infrastructure matches the program."
	}
}

func summary(p *plan.Plan) string {
	counts := p.Counts()
	text := fmt.Sprintf("%s%d to add, %d to change, %d to destroy%s%s.", optional(counts.Import, "%d to import, "),
		counts.Add, counts.Change, counts.Destroy, optional(counts.Move, ", %d to move"), optional(counts.Forget, ", %d to forget"))
	if len(p.Deferred) > 0 {
		text += " " + style.Count(len(p.Deferred), "resource") + " deferred."
	}
	return text + heldSummary(p)
}

func optional(n int, format string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(format, n)
}

func legend(w *style.Writer, changes []*plan.Change) {
	var used [len(actions)]bool
	for _, c := range changes {
		used[c.Action] = true
	}
	if used[plan.NoOp] = false; !slices.Contains(used[:], true) {
		return
	}
	w.Line("Actions are shown with these symbols:")
	for action, look := range actions {
		if used[action] {
			w.Line(look.symbol.In(w.Palette), " ", look.legend)
		}
	}
	w.Line()
}

func change(w *style.Writer, c *plan.Change, headline string, explanations []string) {
	w.Line("  ", w.Paint(style.Bold, "# "+subject(c)), " ", headline)
	for _, explanation := range explanations {
		w.Line("  # (", explanation, ")")
	}
	printDiff(w, c)
	w.Line()
}

// Diff prints a change without its first line and its chains.
func Diff(w *style.Writer, c *plan.Change, mode plan.Mode) {
	bare := *c
	bare.Why = plan.Why{}
	for _, explanation := range explanations(&bare, mode) {
		w.Line("# (", explanation, ")")
	}
	printDiff(w, c)
}

func printDiff(w *style.Writer, c *plan.Change) {
	object := diff.Object{
		Symbol: actions[c.Action].symbol, Header: header(c.Addr.Instance.Resource), Before: c.Before, After: c.After,
		ReplacePaths: c.ReplacePaths, Whole: c.Import != nil,
	}
	if c.Schema != nil {
		object.Schema = c.Schema.Block
	}
	if c.Action == plan.Forget {
		object.After = c.Before
	}
	diff.PrintChange(w, object)
}

func header(r addrs.Resource) string {
	keyword := "resource "
	if r.Mode == addrs.Data {
		keyword = "data "
	}
	return keyword + strconv.Quote(r.Type) + " " + strconv.Quote(r.Name)
}

func deferredSection(w *style.Writer, deferred []*plan.Deferred) {
	if len(deferred) > 0 {
		w.Line("These will be planned in a later round, once this one is applied:\n")
		deferredList(w, deferred)
	}
}

// deferredList gives each cause once, below all the resources that it holds back.
func deferredList(w *style.Writer, deferred []*plan.Deferred) {
	cause := func(d *plan.Deferred) [2]string { return [2]string{deferral(d), some(d.WaitsFor)} }
	for _, group := range grouped(deferred, cause) {
		for _, d := range group {
			w.Line("  ", w.Paint(style.Bold, "# "+d.Addr.String()), " is deferred")
			for _, instance := range d.Replaces {
				w.Line("  # (the replacement of ", style.Escape(instance.String()), " is pending)")
			}
		}
		w.Line("  # (", deferral(group[0]), ")")
		if waitsFor := group[0].WaitsFor; len(waitsFor) > 0 {
			w.Line("  # (waits for ", some(waitsFor), ")")
		}
		w.Line()
	}
}

// some names the first few resources and counts the rest.
func some(resources []addrs.Declaration) string {
	const most = 5
	var names []string
	for _, r := range resources[:min(len(resources), most)] {
		names = append(names, r.String())
	}
	return strings.Join(names, ", ") + optional(max(0, len(resources)-most), " and %d more")
}

func outputChanges(w *style.Writer, outputs []*plan.OutputChange) {
	outputs = slices.DeleteFunc(slices.Clone(outputs), func(o *plan.OutputChange) bool { return o.Action == plan.NoOp })
	if len(outputs) == 0 {
		return
	}
	w.Line("\nChanges to Outputs:")
	OutputChanges(w, outputs)
}

// OutputChanges prints the diffs of some outputs.
func OutputChanges(w *style.Writer, outputs []*plan.OutputChange) {
	width := 0
	for _, o := range outputs {
		width = max(width, utf8.RuneCountInString(o.Name))
	}
	for _, o := range outputs {
		diff.PrintOutputChange(w, o.Name, width, o.Before, o.After)
	}
}

// Result prints the end of a run that succeeded.
func Result(w *style.Writer, mode plan.Mode, r *plan.Result) {
	title := "Apply complete!"
	if mode == plan.Destroy {
		title = "Destroy complete!"
	}
	rounds := ""
	if r.Rounds > 1 {
		rounds = fmt.Sprintf(", in %d rounds", r.Rounds)
	}
	w.Line(w.Paint(style.Bold+style.Green, title+" Resources: "+Tally(mode, r.Counts)+rounds+"."))
	if len(r.Remaining) > 0 {
		w.Line("\n", w.Paint(style.Bold+style.Yellow, "More work remains."), " A saved plan holds one round: plan and apply again for these.\n")
		deferredList(w, r.Remaining)
	}
	if len(r.Outputs) > 0 {
		w.Line("\n", w.Paint(style.Bold+style.Green, "Outputs:"), "\n")
		Outputs(w, r.Outputs)
	}
}

// Tally spells what was done, such as "2 added, 0 changed, 1 destroyed".
func Tally(mode plan.Mode, c plan.Counts) string {
	rest := fmt.Sprintf("%d destroyed%s%s", c.Destroy, optional(c.Move, ", %d moved"), optional(c.Forget, ", %d forgotten"))
	if mode == plan.Destroy {
		return rest
	}
	return fmt.Sprintf("%s%d added, %d changed, %s", optional(c.Import, "%d imported, "), c.Add, c.Change, rest)
}
