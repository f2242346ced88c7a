package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/mermaid"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// A chart has at most mostBoxes, which keeps it readable at the width of a comment. longestLabel is in bytes.
const (
	mostBoxes    = 16
	longestLabel = 60
)

// box is a resource with the changes of all its instances.
type box struct {
	addr    addrs.Declaration
	changes []*plan.Change
	// after holds the boxes that it depends on, with the attribute by which a change comes from there, if one does.
	after map[*box]string
}

// diagram draws the resources that matter most. An arrow leads from a resource to one that depends on it.
func (d *document) diagram() string {
	boxes, all := d.boxes()
	if !slices.ContainsFunc(boxes, func(b *box) bool { return len(b.after) > 0 }) {
		return ""
	}
	var chart strings.Builder
	chart.WriteString("flowchart TD\n")
	var used [len(kinds)]bool
	for i, b := range boxes {
		k := kindOf(b.changes[0])
		used[k] = true
		fmt.Fprintf(&chart, "  n%d[\"%s\"]:::%s\n", i, b.label(), kinds[k].verb)
	}
	for i, b := range boxes {
		for j, from := range boxes {
			if attribute, ok := b.after[from]; attribute != "" {
				fmt.Fprintf(&chart, "  n%d -->|\"%s\"| n%d\n", j, label(attribute), i)
			} else if ok && !b.reachesAround(from) {
				fmt.Fprintf(&chart, "  n%d -.-> n%d\n", j, i)
			}
		}
	}
	for k, look := range kinds {
		if used[k] {
			fmt.Fprintf(&chart, "  classDef %s fill:%s,stroke:%s,color:#1f2328\n", look.verb, look.fill, look.stroke)
		}
	}
	if chart.Len() > 2*listSize {
		d.cuts = append(d.cuts, "the graph")
		return ""
	}
	text := fenced("mermaid", chart.String()) + "\n"
	if all > len(boxes) {
		text += fmt.Sprintf("The graph has %d of the %d resources that change.\n\n", len(boxes), all)
	}
	return text
}

func (d *document) boxes() (boxes []*box, all int) {
	byAddr := map[addrs.Declaration]*box{}
	for _, c := range d.changes {
		addr := c.Addr.Instance.Declaration()
		if byAddr[addr] == nil {
			byAddr[addr] = &box{addr: addr, after: map[*box]string{}}
			boxes = append(boxes, byAddr[addr])
		}
		byAddr[addr].changes = append(byAddr[addr].changes, c)
	}
	// Where a chain starts matters more than how it goes on.
	slices.SortStableFunc(boxes, func(a, b *box) int {
		return cmp.Or(cmp.Compare(kindOf(a.changes[0]), kindOf(b.changes[0])), cmp.Compare(a.distance(), b.distance()))
	})
	all, boxes = len(boxes), boxes[:min(len(boxes), mostBoxes)]
	for _, b := range boxes {
		for _, from := range boxes {
			if from != b {
				b.join(from, d.State)
			}
		}
	}
	return boxes, all
}

func (b *box) distance() int {
	if links := b.changes[0].Why.Deciding(); len(links) > 0 {
		return links[0].Steps()
	}
	return 0
}

func (b *box) join(from *box, stored *state.State) {
	first := b.changes[0]
	if old := stored.Objects[first.Addr]; slices.Contains(first.Why.Needs, from.addr) ||
		first.Action == plan.Delete && old != nil && slices.Contains(old.Dependencies.Closure(), state.On(from.addr)) {
		b.after[from] = ""
	}
	for _, c := range b.changes {
		for _, link := range c.Why.Links {
			if link.From() != nil && link.From().Addr.Declaration() == from.addr && b.after[from] == "" {
				b.after[from] = link.Attribute
			}
		}
	}
}

// reachesAround reports whether a longer way implies the arrow from another box.
func (b *box) reachesAround(from *box) bool {
	seen := map[*box]bool{b: true, from: true}
	for queue := []*box{b}; len(queue) > 0; queue = queue[1:] {
		for next := range queue[0].after {
			if next == from && queue[0] != b {
				return true
			}
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return false
}

func (b *box) label() string {
	var lines []string
	if b.addr.Module != addrs.Root {
		lines = append(lines, label(string(b.addr.Module)))
	}
	action := kinds[kindOf(b.changes[0])].verb
	if len(b.changes) > 1 {
		action = strings.Join(tally(b.changes, false), ", ")
	}
	return strings.Join(append(lines, label(b.addr.Local()), "<b>"+action+"</b>"), "<br>")
}

func label(text string) string { return mermaid.Text(clip(style.Escape(text), longestLabel)) }
