package markdown

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// The sizes that a diff and one of its lines are cut to, if they cannot all be whole.
const (
	shortDiff = 3_000
	shortLine = 300
)

// diffs folds the diff of each change, and then of each drift, for as long as there is room.
func (d *document) diffs(changes, drifted []*plan.Change, room int) string {
	type piece struct{ summary, text string }
	var pieces []piece
	whole, least, count := 0, 0, len(changes)+len(drifted)
	for i := 0; i < count && least < room; i++ {
		var next piece
		if i < len(changes) {
			c := changes[i]
			next = piece{kinds[kindOf(c)].verb + " " + htmlCode(c.Addr.String()), printed(func(w *style.Writer) { human.Diff(w, c, d.Mode) })}
		} else {
			c := drifted[i-len(changes)]
			next = piece{"drift of " + htmlCode(c.Addr.String()), printed(func(w *style.Writer) { human.Diff(w, c, d.Mode) })}
		}
		size := len(folded(next.summary, fenced("diff", next.text)))
		pieces, whole, least = append(pieces, next), whole+size, least+min(size, shortDiff/2)
	}
	limit := room
	if whole > room {
		limit = max(shortDiff, room/count/2)
	}
	var text strings.Builder
	shown, shortened := 0, 0
	for _, next := range pieces {
		block, uncut := diffBlock(next.text, limit)
		if block = folded(next.summary, block); text.Len()+len(block) > room {
			break
		}
		text.WriteString(block)
		if shown++; !uncut {
			shortened++
		}
	}
	if shortened > 0 {
		d.cuts = append(d.cuts, "part of "+style.Count(shortened, "diff"))
	}
	if shown < count {
		d.cuts = append(d.cuts, style.Count(count-shown, "diff"))
	}
	return text.String()
}

var (
	colours = regexp.MustCompile("\x1b\\[\\d+m")
	// Only a colour tells the printer's signs from users' text, in which every escape character is spelled out.
	leadingSign = regexp.MustCompile("(?m)^( +)\x1b\\[\\d+m([-+~])\x1b\\[0m")
)

// printed returns a diff with its signs in the first column, where a diff's highlighter looks for them.
func printed(write func(*style.Writer)) string {
	var text strings.Builder
	w := style.NewWriter(&text, true)
	write(w)
	_ = w.Flush() // A strings.Builder takes everything.
	moved := colours.ReplaceAllString(leadingSign.ReplaceAllString(text.String(), "$2$1"), "")
	return strings.ReplaceAll("\n"+moved, "\n~", "\n!")[1:]
}

// diffBlock fences a diff, of which it keeps about limit bytes.
func diffBlock(text string, limit int) (block string, whole bool) {
	if block = fenced("diff", text); len(block) <= limit {
		return block, true
	}
	var kept strings.Builder
	left := strings.Count(text, "\n")
	for line := range strings.Lines(text) {
		if line = clip(line, shortLine); kept.Len()+len(line) > limit {
			fmt.Fprintf(&kept, "# (%s cut)\n", style.Count(left, "more line"))
			break
		}
		kept.WriteString(line)
		left--
	}
	return fenced("diff", kept.String()), false
}
