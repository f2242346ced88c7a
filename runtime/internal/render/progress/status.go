package progress

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

const (
	maxListed = 10
	barCells  = 20
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// erase moves up over the live status and clears the screen from there.
func erase(lines int) []byte {
	if lines == 0 {
		return nil
	}
	return fmt.Appendf(nil, "\r\x1b[%dA\x1b[J", lines)
}

func (d *Display) oldestFirst() []*runningStep {
	return slices.SortedFunc(maps.Values(d.running), func(a, b *runningStep) int {
		return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID))
	})
}

// status is the live lines. They must fit the screen, or erasing them would miss.
func (d *Display) status(now time.Time) []string {
	columns, rows := d.size()
	columns--
	steps := d.oldestFirst()
	listed := steps[:max(0, min(len(steps), maxListed, rows-4))]
	frame := string(spinner[int(max(0, now.Sub(d.began))/tick)%len(spinner)])

	var lines []string
	for _, step := range listed {
		verb := verbs[step.Action]
		lead, tail := frame+" "+verb.during+" ", " "+elapsed(step.Started, now)
		if room := columns - style.Cells(lead) - len(tail); room > len("a...b") {
			address := style.Shorten(style.Escape(step.Addr.String()), room)
			lines = append(lines, d.palette.Paint(verb.color, lead)+address+d.palette.Paint(style.Faint, tail))
		}
	}
	if more := len(steps) - len(lines); more > 0 && len(lines) > 0 {
		lines = append(lines, d.palette.Paint(style.Faint, style.Shorten(fmt.Sprintf("  and %d more", more), columns)))
	}
	return append(lines, d.palette.Paint(style.Bold, style.Shorten(d.total(now, columns), columns)))
}

func (d *Display) total(now time.Time, columns int) string {
	e := d.latest
	if e.Phase == plan.Planning {
		return fmt.Sprintf("Planning: %d read, %s elapsed", e.Done, elapsed(d.began, now))
	}
	text := fmt.Sprintf("Applying: %d of %d done, %s elapsed", e.Done, e.Total, elapsed(d.began, now))
	if e.Total == 0 || len(text)+barCells+1 > columns {
		return text
	}
	full := min(barCells, barCells*e.Done/e.Total)
	return strings.Repeat("█", full) + strings.Repeat("░", barCells-full) + " " + text
}
