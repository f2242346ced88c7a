package diff

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// block prints the body of a resource or of a nested block, from its opening brace to its last line end.
func (p printer) block(depth int, change pair, block *schema.Block) {
	whole := change.marked() || !change.after.IsKnown()
	p.w.Line("{", p.forces(change.forcedHere() || (whole && len(change.forced) > 0)))
	switch {
	case change.marked():
		p.start(depth+1, Same)
		p.w.Line(p.w.Paint(style.Faint, "# (sensitive content hidden)"))
	case !change.after.IsKnown():
		p.start(depth+1, Same)
		p.w.Line(p.w.Paint(style.Faint, "# (known after apply)"))
	default:
		printed := p.members(depth+1, change, block, true)
		if block != nil && len(block.Blocks) > 0 {
			p.nestedBlocks(depth+1, change, block, printed)
		}
	}
	p.start(depth, Same)
	p.w.Line("}")
}

// member is one line, or the first of several, within braces.
type member struct {
	label  string
	change pair
	schema *schema.Attribute
}

// members prints the attributes of an object or the entries of a map, and reports whether it printed a line.
func (p printer) members(depth int, change pair, block *schema.Block, inBlock bool) bool {
	shown, unchanged := p.selectMembers(change, block, inBlock)
	width := 0
	for _, m := range shown {
		width = max(width, utf8.RuneCountInString(m.label))
	}
	for _, m := range shown {
		if m.schema != nil && m.schema.WriteOnly {
			p.label(depth, m.change.symbol(), m.label, width)
			p.w.Line("(write-only attribute)", p.forces(len(m.change.forced) > 0))
			continue
		}
		inner := p
		inner.whole = p.whole || m.change.symbol() == Same
		inner.entry(depth, m.label, width, m.change, nestedSchema(m.schema))
	}
	if change.either().Type().IsMapType() {
		p.hidden(depth, unchanged, "element")
	} else {
		p.hidden(depth, unchanged, "attribute")
	}
	return len(shown)+unchanged > 0
}

func (p printer) selectMembers(change pair, block *schema.Block, inBlock bool) (shown []member, unchanged int) {
	isMap := change.either().Type().IsMapType()
	for _, name := range change.names() {
		m := member{change: change.member(name)}
		if block != nil && !isMap {
			if block.Blocks[name] != nil {
				continue
			}
			m.schema = block.Attributes[name]
		}
		if !isMap && !p.nulls {
			m.change = p.attribute(m, change)
		}
		if !present(m.change.before) && !present(m.change.after) {
			continue
		}
		// These tell the reader which object is meant.
		identifies := inBlock && (name == "id" || name == "name" || name == "tags")
		if !p.whole && !identifies && m.change.forced == nil && m.change.symbol() == Same {
			unchanged++
			continue
		}
		if m.label = attributeLabel(name); isMap {
			m.label = strconv.Quote(name)
		}
		shown = append(shown, m)
	}
	return shown, unchanged
}

// attribute returns the change to show for an attribute of parent, with absent sides where there is nothing to say.
func (p printer) attribute(m member, parent pair) pair {
	change := m.change.withoutNulls()
	if m.schema != nil && m.schema.WriteOnly {
		// Its value is never stored, so it is worth a line only with a whole object or as a cause.
		if change.forced != nil {
			return pair{cty.False, cty.True, change.forced}
		}
		if !present(parent.before) {
			return pair{after: cty.True}
		}
		return pair{}
	}
	if p.skipEmpty && change.forced == nil && !present(change.after) && present(change.before) && change.before.RawEquals(cty.StringVal("")) {
		return pair{}
	}
	if m.schema != nil && m.schema.Sensitive {
		for _, side := range []*cty.Value{&change.before, &change.after} {
			if present(*side) {
				*side = side.Mark(marks.Sensitive)
			}
		}
	}
	return change
}

func nestedSchema(attribute *schema.Attribute) *schema.Block {
	if attribute == nil || attribute.Nested == nil {
		return nil
	}
	return attribute.Nested.Block
}

func (p printer) label(depth int, symbol Symbol, label string, width int) {
	p.start(depth, symbol)
	p.w.Print(label, strings.Repeat(" ", max(0, width-utf8.RuneCountInString(label))), " = ")
}

// entry prints LABEL = VALUE.
func (p printer) entry(depth int, label string, width int, change pair, block *schema.Block) {
	p.label(depth, change.symbol(), label, width)
	end := ""
	if !present(change.after) {
		end = p.w.Paint(style.Faint, " -> null")
	}
	p.value(depth, change, block, end)
}

func (p printer) nestedBlocks(depth int, change pair, block *schema.Block, separate bool) {
	unchanged := 0
	for _, name := range slices.Sorted(maps.Keys(block.Blocks)) {
		nested, all := block.Blocks[name], change.member(name).withoutNulls()
		first := true
		for _, one := range blocksOf(name, nested, all) {
			symbol := one.change.symbol()
			if symbol == Same && !p.whole {
				unchanged++
				continue
			}
			if all.forcedHere() && symbol != Same {
				one.change.forced = append(slices.Clip(one.change.forced), nil)
			}
			if first && separate {
				p.w.Line()
			}
			first, separate = false, true
			p.start(depth, symbol)
			p.w.Print(one.label, " ")
			p.block(depth, one.change, nested.Block)
		}
	}
	if unchanged > 0 && separate {
		p.w.Line()
	}
	p.hidden(depth, unchanged, "block")
}

// blocksOf splits the value of all the blocks of one name into single ones.
func blocksOf(name string, nested *schema.NestedBlock, all pair) []member {
	switch {
	case noBlocks(nested, all.before) && noBlocks(nested, all.after):
		return nil
	case all.marked() || !all.after.IsKnown() || nested.Nesting == schema.Single || nested.Nesting == schema.Group:
		return []member{{label: name, change: all}}
	}
	var blocks []member
	if nested.Nesting == schema.Map {
		for _, key := range all.names() {
			blocks = append(blocks, member{label: name + " " + strconv.Quote(key), change: all.member(key).withoutNulls()})
		}
	} else {
		for _, element := range all.elements() {
			blocks = append(blocks, member{label: name, change: element.withoutNulls()})
		}
	}
	return slices.DeleteFunc(blocks, func(m member) bool { return !present(m.change.before) && !present(m.change.after) })
}

func noBlocks(nested *schema.NestedBlock, v cty.Value) bool {
	v, _ = v.Unmark()
	many := nested.Nesting != schema.Single && nested.Nesting != schema.Group
	return v.IsNull() || (many && v.IsKnown() && v.LengthInt() == 0)
}
