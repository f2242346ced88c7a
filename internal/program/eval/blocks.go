package eval

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// blockList gathers the blocks of one name.
type blockList struct {
	*decoder
	nested  *schema.NestedBlock
	path    string
	objects []cty.Value
	labels  []string
	// uncounted is set when it is not known yet how many there are, or under which labels.
	uncounted bool
	marks     []cty.ValueMarks
}

func (d *decoder) blocks(written []*expr.Block, nested *schema.NestedBlock, f *frame, path string) cty.Value {
	l := blockList{decoder: d, nested: nested, path: path}
	problems := len(d.problems)
	defer func(outer diag.Pos) { d.pos = outer }(d.pos)
	for _, block := range written {
		d.pos = block.Pos
		if block.Dynamic == nil {
			l.add(block, f, nil)
		} else {
			l.expand(block, f)
		}
	}
	if len(d.problems) > problems || l.uncounted || !l.checkCount() {
		return cty.UnknownVal(nested.Type()).WithMarks(l.marks...)
	}
	return l.value()
}

func (l *blockList) expand(block *expr.Block, f *frame) {
	over := l.evaluate(block.Dynamic.Over, f, l.path)
	collection, marks := over.Unmark()
	switch {
	case collection.IsNull():
		l.fail(l.path, "Use an empty collection for no blocks.", "cannot make blocks from null")
	case !collection.CanIterateElements() && collection.Type() != cty.DynamicPseudoType:
		l.fail(l.path, "", "cannot make blocks from a %s", collection.Type().FriendlyName())
	case !collection.IsKnown():
		l.uncounted, l.marks = true, append(l.marks, marks)
		// The body is still checked against the schema.
		l.object(block.Body, l.nested.Block, f.bind(block.Dynamic, over, cty.DynamicVal, cty.DynamicVal), l.path+".")
	default:
		for key, value := range collection.Elements() {
			l.add(block, f.bind(block.Dynamic, over, key, value), marks)
		}
	}
}

func (l *blockList) add(block *expr.Block, f *frame, marks cty.ValueMarks) {
	prefix := l.path + "."
	if block.Label != nil && l.loaded && l.nested.Nesting != schema.Map {
		l.fail(l.path, "", "this block takes no label")
	}
	switch l.nested.Nesting {
	case schema.List, schema.Set:
		prefix = l.path + "[" + strconv.Itoa(len(l.objects)) + "]."
	case schema.Map:
		l.addLabel(block.Label, f)
	}
	l.objects = append(l.objects, markBlock(l.object(block.Body, l.nested.Block, f, prefix), block.Body, marks))
}

// markBlock marks the written arguments as well as the block, as HCL does. That hides
// nothing more, but OpenTofu plans an update for any difference in the stored marks.
func markBlock(object cty.Value, body expr.Body, marks cty.ValueMarks) cty.Value {
	if len(marks) == 0 || len(body.Arguments) == 0 {
		return object.WithMarks(marks)
	}
	members := object.AsValueMap()
	for _, argument := range body.Arguments {
		if member, ok := members[argument.Name]; ok {
			members[argument.Name] = member.WithMarks(marks)
		}
	}
	return cty.ObjectVal(members).WithMarks(marks)
}

func (l *blockList) addLabel(e expr.Expr, f *frame) {
	if e == nil {
		l.fail(l.path, l.forBindings(regenerate), "the provider wants a key for each of these blocks")
		return
	}
	label, err := convert.Convert(marks.Without(l.evaluate(e, f, l.path), marks.Echo), cty.String)
	switch {
	case err != nil || label.IsNull():
		l.fail(l.path, "", "the key of a block must be a string")
	case label.IsMarked():
		l.fail(l.path, "Wrap it in Nonsensitive if it may be shown.", "the key of a block cannot be sensitive")
	case !label.IsKnown():
		l.uncounted = true
	default:
		l.labels = append(l.labels, label.AsString())
	}
}

func (l *blockList) checkCount() bool {
	least, most := l.nested.MinItems, l.nested.MaxItems
	if l.nested.Nesting == schema.Single || l.nested.Nesting == schema.Group {
		most = 1
	}
	switch count := len(l.objects); {
	case count < least:
		l.fail(l.path, "", "too few blocks: the provider wants at least %d, and there are %d", least, count)
	case most > 0 && count > most:
		l.fail(l.path, "", "too many blocks: the provider allows at most %d, and there are %d", most, count)
	default:
		return true
	}
	return false
}

func (l *blockList) value() cty.Value {
	mixed := l.nested.Type() == cty.DynamicPseudoType
	switch nesting := l.nested.Nesting; {
	case len(l.objects) == 0:
		return l.nested.Empty()
	case nesting == schema.Map:
		return l.byLabel(mixed)
	case nesting == schema.List && mixed:
		return cty.TupleVal(l.objects)
	case nesting == schema.List:
		return cty.ListVal(l.objects)
	case nesting == schema.Set && cty.CanSetVal(l.objects):
		return cty.SetVal(l.objects)
	case nesting == schema.Set:
		l.fail(l.path, "", "the blocks of a set must hold values of the same types")
		return cty.UnknownVal(l.nested.Type())
	default:
		return l.objects[0]
	}
}

func (l *blockList) byLabel(mixed bool) cty.Value {
	members := make(map[string]cty.Value, len(l.objects))
	for i, label := range l.labels {
		members[label] = l.objects[i]
	}
	if len(members) < len(l.objects) {
		l.fail(l.path, "", "two blocks have the same key")
	}
	if mixed {
		return cty.ObjectVal(members)
	}
	return cty.MapVal(members)
}
