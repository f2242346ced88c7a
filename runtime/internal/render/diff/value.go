package diff

import (
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// value prints a change from where the line stands, followed by end and a line end.
// block describes the objects within it, or is nil.
func (p printer) value(depth int, change pair, block *schema.Block, end string) {
	note := p.inline(depth, change, block)
	p.w.Line(end, note)
}

// inline prints a change without its last line end, and returns the comment that belongs there.
func (p printer) inline(depth int, change pair, block *schema.Block) (note string) {
	forced := p.forces(len(change.forced) > 0)
	both := present(change.before) && present(change.after)
	switch shape := shapeOf(change.either()); {
	case p.secret(change):
		p.w.Print("(sensitive value)")
		return forced + p.sensitivityNote(change)
	case both && shape == scalarShape && p.isText(change):
		return p.text(depth, change)
	case both && (shape == scalarShape || shapeOf(change.before) != shapeOf(change.after)) && change.symbol() != Same:
		// Two strings that get here cannot be compared as JSON.
		p.verbatim = p.verbatim || shape == scalarShape && change.before.Type() == change.after.Type()
		p.inline(depth, pair{before: change.before}, block)
		p.w.Print(p.arrow())
		p.inline(depth, pair{after: change.after}, block)
		return forced
	case shape == keyedShape:
		return p.brackets(depth, change, "{", "}", func() { p.members(depth+1, change, block, false) })
	case shape == sequenceShape:
		return p.brackets(depth, change, "[", "]", func() { p.sequence(depth+1, change, block) })
	case p.isText(change):
		return p.text(depth, change)
	default:
		p.w.Print(scalar(change.either()))
		return forced
	}
}

func (p printer) sensitivityNote(change pair) string {
	if !present(change.before) || !present(change.after) || change.before.IsMarked() == change.after.IsMarked() {
		return ""
	}
	note := " # no longer sensitive after this change"
	if change.after.IsMarked() {
		note = " # sensitive after this change"
	}
	before, _ := change.before.UnmarkDeep()
	if after, _ := change.after.UnmarkDeep(); before.RawEquals(after) {
		note += "; the value stays the same"
	}
	return p.w.Paint(style.Yellow, note)
}

func scalar(v cty.Value) string {
	switch {
	case !v.IsKnown():
		return "(known after apply)"
	case v.IsNull():
		return "null"
	case v.Type() == cty.String:
		return strconv.Quote(v.AsString())
	case v.Type() == cty.Bool:
		return strconv.FormatBool(v.True())
	}
	number := v.AsBigFloat()
	if whole, accuracy := number.Int64(); accuracy == 0 {
		return strconv.FormatInt(whole, 10)
	}
	return number.Text('f', -1)
}

func (p printer) brackets(depth int, change pair, open, closing string, content func()) (note string) {
	empty := func(v cty.Value) bool { return !solid(v) || v.LengthInt() == 0 }
	if empty(change.before) && empty(change.after) {
		p.w.Print(open, closing)
		return p.forces(len(change.forced) > 0)
	}
	p.w.Line(open, p.forces(change.forcedHere()))
	content()
	p.start(depth, Same)
	p.w.Print(closing)
	return ""
}

// sequence prints the elements that change and, in a list, their neighbours.
func (p printer) sequence(depth int, change pair, block *schema.Block) {
	elements := change.elements()
	symbols := make([]Symbol, len(elements))
	for i, element := range elements {
		symbols[i] = element.symbol()
	}
	context := 1
	if change.either().Type().IsSetType() {
		context = 0
	}
	skipped := 0
	for i, element := range elements {
		if !p.whole && !nearChange(symbols, i, context) {
			skipped++
			continue
		}
		if context > 0 {
			p.hidden(depth, skipped, "element")
			skipped = 0
		}
		p.start(depth, symbols[i])
		p.value(depth, element, block, ",")
	}
	p.hidden(depth, skipped, "element")
}

func nearChange(symbols []Symbol, i, distance int) bool {
	near := symbols[max(0, i-distance):min(len(symbols), i+distance+1)]
	return slices.ContainsFunc(near, func(s Symbol) bool { return s != Same })
}
