package differential

import (
	"fmt"
	"slices"
	"strings"
)

// module is one of a design's three.
type module struct {
	name string
	instances
	// derived makes the keys depend on an item, and picked reads the module's result from its first instance alone.
	derived, picked bool
}

// suffix ends the names of the objects in a module's instance. The first has none, so that a move to it changes nothing.
func suffix(level, index int) string {
	if index == 0 {
		return ""
	}
	return fmt.Sprint(strings.Repeat("@", level), index)
}

// modulePath leads from one level to the first instance of another.
func (d *design) modulePath(from, to int) string {
	var steps []string
	for _, m := range d.modules[from+1 : to+1] {
		steps = append(steps, "module."+m.name+m.firstKey())
	}
	return strings.Join(steps, ".")
}

// nextRepeated returns the first level below one that repeats, or else one that no item has.
func (d *design) nextRepeated(level int) int {
	for level++; level < len(d.modules) && d.modules[level].repetition == once; level++ {
	}
	return level
}

// within lists the items at a level and below it.
func (d *design) within(level int) []*item {
	return slices.DeleteFunc(slices.Clone(d.items), func(it *item) bool { return it.module < level })
}

// regroup puts the items of each repeated module side by side, since one call declares them all.
func (d *design) regroup() {
	for level := d.nextRepeated(0); level < len(d.modules); level = d.nextRepeated(level) {
		if inside := d.within(level); len(inside) > 0 {
			first := slices.Index(d.items, inside[0])
			d.items = slices.Insert(slices.DeleteFunc(d.items, func(it *item) bool { return it.module >= level }), first, inside...)
		}
	}
}

// keySource returns the item that a repeated module's keys come from, or nil.
func (d *design) keySource(level int) *item {
	inside := d.within(level)
	if !d.modules[level].derived || len(inside) == 0 {
		return nil
	}
	before := d.items[slices.Index(d.items, inside[0])-1]
	if d.rounds || before.data || before.repetition != once {
		return d.items[0]
	}
	return before
}

// keySources covers a level and those above it.
func (d *design) keySources(level int) (sources []*item) {
	for at := d.nextRepeated(0); at <= level; at = d.nextRepeated(at) {
		if source := d.keySource(at); source != nil {
			sources = append(sources, source)
		}
	}
	return sources
}

// picks reports whether an item is read through one output of one instance of the repeated module at a level.
// A module returns its last item. For any other, a link uses all instances of that one.
func (d *design) picks(level int, it *item) bool {
	m, inside := d.modules[level], d.within(level)
	return m.picked && m.size > 0 && it == inside[len(inside)-1] && d.nextRepeated(level) > it.module
}

// reached lists what a link makes an item depend on. A use of a whole module depends on all that is in it.
func (d *design) reached(from *item, l link) []*item {
	level := d.nextRepeated(from.module)
	if level > l.to.module || l.via != dependsOn && d.picks(level, l.to) {
		return []*item{l.to}
	}
	return d.within(level)
}
