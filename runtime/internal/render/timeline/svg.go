package timeline

import (
	"bytes"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// Sizes, in pixels. A cell is the width of one character.
const (
	margin     = 20
	cell       = 7.3
	rowHeight  = 22
	barHeight  = 14
	chartTop   = 122
	chartWidth = 820
	// tail is room for the note after the last bar.
	tail = 110

	minLabelCells = 16
	maxLabelCells = 56
	// maxListed is how many steps of the critical path are named below a chart of lanes.
	maxListed = 30
)

const styleSheet = `text{font:12px "DejaVu Sans Mono",Menlo,Consolas,monospace;fill:#1f2328}
.title{font-size:16px;font-weight:bold}.faint{fill:#656d76}.strong{font-weight:bold}.alarm{fill:#cf222e;font-weight:bold}
.grid{stroke:#e4e7eb}.round{stroke:#656d76;stroke-dasharray:4 3}.wait{stroke:#9aa4af;stroke-width:2;stroke-dasharray:2 2}
.create{fill:#7fd396}.update{fill:#f2cc60}.delete{fill:#f5a39f}.read{fill:#9ccbfb}.forget{fill:#c9b5f4}.failed{fill:#cf222e}
.critical{stroke:#1f2328;stroke-width:2}.link{fill:none;stroke:#1f2328;stroke-width:1.2}.halo{stroke:#fff;stroke-width:4;paint-order:stroke}`

type picture struct {
	*Recorder
	body bytes.Buffer
	// lanes says that steps share rows, and so have their names inside their bars.
	lanes        bool
	left, bottom float64
}

// SVG draws the rounds that have ended.
func (r *Recorder) SVG() []byte {
	rows := r.arrange()
	p := &picture{Recorder: r, lanes: len(r.bars) > maxRows, left: margin, bottom: float64(chartTop + rows*rowHeight)}
	var path []*bar
	for _, b := range r.bars {
		if b.critical {
			path = append(path, b)
		}
		if !p.lanes {
			p.left = max(p.left, margin+cell*float64(2+style.Cells(label(b, maxLabelCells))))
		}
	}
	p.heading(path)
	if !r.Empty() {
		p.legend()
		p.axis()
		for _, b := range r.bars {
			p.bar(b)
		}
		p.criticalPath(path)
	}
	if p.lanes {
		p.list(path)
	} else {
		p.notes()
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0[1]f" height="%.0[2]f" viewBox="0 0 %.0[1]f %.0[2]f">
<style>%[3]s</style>
<rect width="100%%" height="100%%" fill="#fff"/>
%[4]s</svg>
`, p.left+chartWidth+tail, p.bottom+margin, styleSheet, p.body.Bytes())
}

func label(b *bar, cells int) string { return style.Shorten(style.Escape(b.address), cells) }

func (p *picture) x(t time.Duration) float64 {
	return p.left + chartWidth*float64(t)/float64(max(p.length, 1))
}

func middle(b *bar) float64 { return chartTop + (float64(b.row)+0.5)*rowHeight }

func (p *picture) width(b *bar) float64 { return max(p.x(b.end)-p.x(b.start), 1) }

// text centres a line on y.
func (p *picture) text(class string, x, y float64, text string) {
	fmt.Fprintf(&p.body, `<text class="%s" x="%.1f" y="%.1f">%s</text>`+"\n", class, x, y+4, html.EscapeString(text))
}

func (p *picture) line(class string, x1, y1, x2, y2 float64) {
	fmt.Fprintf(&p.body, `<line class="%s" x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f"/>`+"\n", class, x1, y1, x2, y2)
}

func (p *picture) box(class string, x, y, width float64, tip string) {
	fmt.Fprintf(&p.body, `<rect class="%s" x="%.1f" y="%.1f" width="%.1f" height="%d" rx="2"><title>%s</title></rect>`+"\n",
		class, x, y-barHeight/2, width, barHeight, html.EscapeString(tip))
}

func (p *picture) heading(path []*bar) {
	if p.Empty() {
		p.text("title", margin, 28, "No step ran")
		p.bottom = 36
		return
	}
	var running, waiting time.Duration
	for _, b := range path {
		running, waiting = running+b.end-b.start, waiting+b.start-b.ready
	}
	p.text("title", margin, 28, style.Count(len(p.bars), "step")+" in "+style.Duration(p.length))
	summary := fmt.Sprintf("Critical path: %s, running for %s", style.Count(len(path), "step"), style.Duration(running))
	if waiting > p.length/20 {
		summary += " and waiting " + style.Duration(waiting) + " to start"
		if p.slotsRanOut() {
			summary += fmt.Sprintf(". The run reached its --parallelism of %d", p.Parallelism)
		}
	}
	p.text("faint", margin, 50, summary+".")
}

func class(b *bar) string {
	if b.failed {
		return "failed"
	}
	return b.action.String()
}

func (p *picture) legend() {
	const y, swatch = 76, 18
	x := float64(margin)
	name := func(text string) {
		p.text("faint", x+swatch+6, y, text)
		x += swatch + 24 + cell*float64(len(text))
	}
	for _, kind := range []string{plan.Create.String(), plan.Update.String(), plan.Delete.String(), plan.Read.String(), plan.Forget.String(), "failed"} {
		if slices.ContainsFunc(p.bars, func(b *bar) bool { return class(b) == kind }) {
			p.box(kind, x, y, swatch, kind)
			name(kind)
		}
	}
	fmt.Fprintf(&p.body, `<rect class="critical" fill="none" x="%.1f" y="%d" width="%d" height="%d" rx="2"/>`+"\n", x, y-barHeight/2, swatch, barHeight)
	name("critical path")
	p.line("wait", x, y, x+swatch, y)
	name("ready, waiting to start")
}

// tickSteps are the distances between ticks that read well.
var tickSteps = []time.Duration{
	time.Millisecond, 2 * time.Millisecond, 5 * time.Millisecond, 10 * time.Millisecond, 20 * time.Millisecond, 50 * time.Millisecond,
	100 * time.Millisecond, 200 * time.Millisecond, 500 * time.Millisecond, time.Second, 2 * time.Second, 5 * time.Second,
	10 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 30 * time.Minute,
}

func (p *picture) axis() {
	const mostTicks = 10
	step := (p.length / mostTicks).Truncate(time.Hour) + time.Hour
	if i, _ := slices.BinarySearch(tickSteps, p.length/mostTicks); i < len(tickSteps) {
		step = tickSteps[i]
	}
	for t := time.Duration(0); t <= p.length; t += step {
		p.line("grid", p.x(t), chartTop-4, p.x(t), p.bottom)
		text := strings.Replace(t.String(), "m0s", "m", 1)
		p.text("faint", p.x(t)-cell*float64(len(text))/2, chartTop-14, text)
	}
	for i, began := range p.rounds {
		if i > 0 {
			p.line("round", p.x(began), chartTop-4, p.x(began), p.bottom+18)
			p.text("faint", p.x(began)+4, p.bottom+12, fmt.Sprintf("round %d", i+1))
		}
	}
	if len(p.rounds) > 1 {
		p.bottom += 18
	}
}

func note(b *bar) string {
	if b.failed {
		return style.Duration(b.end-b.start) + " failed"
	}
	return style.Duration(b.end - b.start)
}

func (p *picture) bar(b *bar) {
	x, y := p.x(b.start), middle(b)
	p.box(class(b), x, y, p.width(b), b.action.String()+" "+style.Escape(b.address)+": "+note(b))
	if p.lanes {
		if cells := int(p.width(b)/cell) - 1; cells >= minLabelCells {
			p.text("", x+cell/2, y, label(b, cells))
		}
		return
	}
	name := ""
	if b.critical {
		name = "strong"
	}
	p.text(name, margin, y, label(b, maxLabelCells))
	p.wait(b)
}

// notes come last, with a halo, so that no line strikes them out.
func (p *picture) notes() {
	for _, b := range p.bars {
		look := "faint halo"
		if b.failed {
			look = "alarm halo"
		}
		p.text(look, p.x(b.start)+p.width(b)+cell, middle(b), note(b))
	}
}

func (p *picture) wait(b *bar) {
	if from, to := p.x(b.ready), p.x(b.start); to-from >= 2 {
		p.line("wait", from, middle(b), to, middle(b))
	}
}

// criticalPath is drawn after the bars, so that none covers it.
func (p *picture) criticalPath(path []*bar) {
	for _, b := range path {
		if from := b.waitedFor; from != nil {
			fmt.Fprintf(&p.body, `<path class="link" d="M%.1f %.1fV%.1fH%.1f"/>`+"\n", p.x(from.end), middle(from), middle(b), p.x(b.ready))
		}
		if p.lanes {
			p.wait(b)
		}
		fmt.Fprintf(&p.body, `<rect class="critical" fill="none" x="%.1f" y="%.1f" width="%.1f" height="%d" rx="2"/>`+"\n",
			p.x(b.start), middle(b)-barHeight/2, p.width(b), barHeight)
	}
}

func (p *picture) list(path []*bar) {
	next := func(class, text string) {
		p.bottom += 18
		p.text(class, margin, p.bottom, text)
	}
	p.bottom += 8
	next("strong", "The critical path")
	for _, b := range path[:min(len(path), maxListed)] {
		next("", b.action.String()+" "+label(b, 90)+" ("+note(b)+")")
	}
	if more := len(path) - maxListed; more > 0 {
		next("faint", fmt.Sprintf("and %d more", more))
	}
}
