package markdown

import (
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// An address cannot be wrapped, so a column to its right would be out of sight.
const tableHead = "| Action | Resource |\n|---|---|\n"

// table has a row for each of the first changes. Deletions and replacements give up their reasons before any of them gives up its row.
func (d *document) table(room int) (text string, rows int) {
	if len(d.changes) == 0 {
		return "", 0
	}
	var short []string
	spare := room - len(tableHead) - 1
	for _, c := range d.changes {
		line, kept := rowOf(c, ""), diffsSize
		if kindOf(c) <= replace {
			kept = 0
		}
		if spare-len(line) < kept {
			break
		}
		short, spare = append(short, line), spare-len(line)
	}
	bare := 0
	for i, c := range d.changes[:len(short)] {
		line := rowOf(c, why(c))
		if more := len(line) - len(short[i]); more <= spare && (kindOf(c) <= replace || more <= spare-diffsSize) {
			short[i], spare = line, spare-more
		} else if more > 0 {
			bare++
		}
	}
	if rest := d.changes[len(short):]; len(rest) > 0 {
		d.cuts = append(d.cuts, "the rows and diffs of "+style.Count(len(rest), "change")+" ("+strings.Join(tally(rest, false), ", ")+")")
	}
	if bare > 0 {
		d.cuts = append(d.cuts, "the reasons in "+style.Count(bare, "row"))
	}
	return tableHead + strings.Join(short, "") + "\n", len(short)
}

func rowOf(c *plan.Change, why string) string {
	action, resource := kinds[kindOf(c)].verb, code(c.Addr.String())
	if kindOf(c) <= replace {
		action = "**" + action + "**"
	}
	if c.Held {
		action += " (held)"
	}
	if c.Why.Pos != "" {
		resource += " at " + code(c.Why.Pos)
	}
	if why != "" {
		resource += "<br>" + why
	}
	return row(action, resource)
}

func why(c *plan.Change) string {
	var lines []string
	if c.Action != plan.Create || slices.ContainsFunc(c.Why.Links, func(l *plan.Link) bool { return l.Root().Ground != plan.Added }) {
		lines = voice.Reasons(c)
	}
	if inherited := voice.Inheritance(c); inherited != "" {
		lines = append(lines, inherited)
	}
	if c.Addr.Deposed != "" {
		lines = append(lines, "left over from a replacement that did not finish")
	}
	if c.ResemblesDropped {
		lines = append(lines, "it looks like "+code(c.Resembles.String())+", which is destroyed first; "+code("infra.Moved")+" would keep it")
	}
	if c.Moved() {
		lines = append(lines, "moved from "+code(c.MovedFrom.String()))
	}
	if c.Import != nil && c.Action != plan.NoOp {
		lines = append(lines, "imported first")
	}
	return strings.Join(lines, "<br>")
}

// list has as many of the items as fit into listSize.
func (d *document) list(items []string, noun string) string {
	var text strings.Builder
	for i, item := range items {
		if text.Len()+len(item) > listSize {
			d.cuts = append(d.cuts, style.Count(len(items)-i, noun))
			break
		}
		text.WriteString("- " + item + "\n")
	}
	return text.String()
}

func (d *document) deferred() string {
	if len(d.Deferred) == 0 {
		return ""
	}
	var items []string
	for _, deferred := range d.Deferred {
		item := code(deferred.Addr.String())
		if len(deferred.WaitsFor) > 0 {
			item += " waits for " + voice.List(spell(deferred.WaitsFor))
		}
		if len(deferred.Replaces) > 0 {
			items = slices.Insert(items, 0, item+", and will then **replace** "+voice.List(spell(deferred.Replaces)))
		} else {
			items = append(items, item)
		}
	}
	return "**Planned in a later round,** once this one is applied:\n\n" + d.list(items, "deferred resource") + "\n"
}

func (d *document) drift(weighty, idle []*plan.Change) (text string) {
	lines := func(drifted []*plan.Change) (items []string) {
		for _, c := range drifted {
			items = append(items, code(c.Addr.String())+" "+voice.Drift(c))
		}
		return items
	}
	if len(weighty) > 0 {
		text = "**Changed outside of Corbel:**\n\n" + d.list(lines(weighty), "drifted object") + "\n"
	}
	if len(idle) > 0 {
		text += folded(style.Count(len(idle), "object")+" changed outside of Corbel, which calls for no action", d.list(lines(idle), "harmlessly drifted object"))
	}
	return text
}

func (d *document) changedOutputs() []*plan.OutputChange {
	return slices.DeleteFunc(slices.Clone(d.Outputs), func(o *plan.OutputChange) bool { return o.Action == plan.NoOp })
}

func (d *document) outputs() string {
	changed := d.changedOutputs()
	if len(changed) == 0 {
		return ""
	}
	block, whole := diffBlock(printed(func(w *style.Writer) { human.OutputChanges(w, changed) }), listSize)
	if !whole {
		d.cuts = append(d.cuts, "part of the outputs")
	}
	return folded("Changes to outputs", block)
}
