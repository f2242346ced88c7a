// Package markdown writes a plan as a comment for a pull request, in GitHub's flavour of Markdown.
package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// The sizes are in bytes.
const (
	// MaxSize leaves room for a job's own words within GitHub's 65,536 characters.
	MaxSize = 60_000
	// cutNoteSize is kept for saying what was left out, and listSize is the most that one list takes.
	cutNoteSize = 1_000
	listSize    = 3_000
	// diffsSize is kept for diffs, unless deletions and replacements need it for their rows.
	diffsSize = 15_000
)

// kind is an action as reviewers think of it. The kinds are in the order of how much they matter.
type kind uint8

const (
	destroy kind = iota
	replace
	forget
	update
	create
	adopt
	move
	read
)

var kinds = [...]struct{ verb, fill, stroke string }{
	destroy: {"destroy", "#ffd7d5", "#cf222e"},
	replace: {"replace", "#ffe2c2", "#bc4c00"},
	forget:  {"forget", "#eaeef2", "#57606a"},
	update:  {"update", "#fff8c5", "#9a6700"},
	create:  {"create", "#dafbe1", "#1a7f37"},
	adopt:   {"import", "#ddf4ff", "#0969da"},
	move:    {"move", "#ddf4ff", "#0969da"},
	read:    {"read", "#eaeef2", "#57606a"},
}

func kindOf(c *plan.Change) kind {
	switch {
	case c.Action.Replaces():
		return replace
	case c.Action != plan.NoOp:
		return map[plan.Action]kind{plan.Delete: destroy, plan.Forget: forget, plan.Update: update, plan.Create: create, plan.Read: read}[c.Action]
	case c.Import != nil:
		return adopt
	default:
		return move
	}
}

// document gathers what has had to be left out.
type document struct {
	*plan.Plan
	// changes are the visible ones, by kind.
	changes []*plan.Change
	cuts    []string
}

// Plan returns at most MaxSize bytes.
func Plan(p *plan.Plan) string {
	d := &document{Plan: p, changes: slices.DeleteFunc(slices.Clone(p.Changes), func(c *plan.Change) bool { return !c.Visible() })}
	slices.SortStableFunc(d.changes, func(a, b *plan.Change) int { return cmp.Compare(kindOf(a), kindOf(b)) })
	weighty, idle := human.SplitDrift(p)
	head := d.heading() + d.cautions()
	lists := d.deferred() + d.drift(weighty, idle) + d.outputs()
	chart := d.diagram()
	room := MaxSize - cutNoteSize - len(head) - len(lists) - len(chart)
	table, rows := d.table(room)
	diffs := d.diffs(d.changes[:rows], weighty, room-len(table))
	return head + d.cutNote() + table + chart + lists + diffs
}

func (d *document) heading() string {
	switch {
	case d.Empty():
		return "### No changes\n\n"
	case d.Mode == plan.RefreshOnly:
		return "### Plan: refresh only, " + style.Count(len(d.Drift), "object") + " changed outside\n\n"
	}
	counts := tally(d.changes, true)
	if len(d.Deferred) > 0 {
		counts = append(counts, fmt.Sprintf("%d deferred", len(d.Deferred)))
	}
	if outputs := len(d.changedOutputs()); outputs > 0 {
		counts = append(counts, style.Count(outputs, "output")+" to change")
	}
	if held := len(d.Held()); held > 0 {
		counts = append(counts, style.Count(held, "interrupted create"))
	}
	return "### Plan: " + strings.Join(counts, ", ") + "\n\n"
}

// tally counts changes by kind. With all, an import or a move counts beside the action that it comes with.
func tally(changes []*plan.Change, all bool) (counts []string) {
	var byKind [len(kinds)]int
	for _, c := range changes {
		k := kindOf(c)
		byKind[k]++
		if all && k != adopt && c.Import != nil {
			byKind[adopt]++
		}
		if all && k != move && c.Moved() {
			byKind[move]++
		}
	}
	for k, n := range byKind {
		if n > 0 {
			counts = append(counts, fmt.Sprintf("%d to %s", n, kinds[k].verb))
		}
	}
	return counts
}

func (d *document) cautions() string {
	var lines []string
	if d.Caution != "" {
		lines = append(lines, "This plan was made without the lock, and may be out of date: "+code(d.Caution))
	}
	if d.Unread > 0 {
		lines = append(lines, human.Unread(d.Plan))
	}
	if d.Mode == plan.Destroy {
		lines = append(lines, "This is a plan to destroy.")
	}
	if len(d.Targets) > 0 {
		lines = append(lines, "It is limited to "+voice.List(spell(d.Targets))+".")
	}
	if len(d.Excludes) > 0 {
		lines = append(lines, "It leaves out "+voice.List(spell(d.Excludes))+".")
	}
	var held []string
	for _, hold := range d.Held() {
		held = append(held, hold.Addr.String())
	}
	if len(held) > 0 {
		lines = append(lines, "An earlier run was interrupted while it was creating "+voice.List(held)+". The apply will hold that work, and fail.")
	}
	if len(lines) == 0 {
		return ""
	}
	return "> " + strings.Join(lines, "\n>\n> ") + "\n\n"
}

func (d *document) cutNote() string {
	if len(d.cuts) == 0 {
		return ""
	}
	return "> **Cut to fit a comment:** " + strings.Join(d.cuts, "; ") + ". The plan as text has everything.\n\n"
}

func spell[T fmt.Stringer](items []T) (texts []string) {
	for _, item := range items {
		texts = append(texts, item.String())
	}
	return texts
}
