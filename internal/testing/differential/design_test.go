package differential

import (
	"fmt"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
)

// anchor is the first item of every design. It is never removed, and the last provider's host comes from it.
const anchor = "anchor"

var hosts = [...]string{recorder.DefaultHost, "east", anchor}

// design is a program as data, so that it can be edited at random.
type design struct {
	// items are in the order of declaration.
	items []*item
	// modules holds the root, a module in it, and a module in that. Their places are called levels.
	modules [3]module
	aliases bool
	// rounds takes the last provider's host and some instance keys from IDs, which OpenTofu cannot plan.
	rounds bool

	// These last for one step.
	moves     []move
	forgets   []string
	imports   []*item
	protected *item
}

// move is a Moved in the module at a level, with addresses that start there.
type move struct {
	level    int
	from, to string
}

// instances says how an item or a module repeats.
type instances struct {
	repetition repetition
	size       int
}

func (i instances) firstKey() string {
	return [...]string{once: "", counted: "[0]", keyed: `["0"]`}[i.repetition]
}

// keys counts from zero.
func (i instances) keys() int {
	if i.repetition == once {
		return 1
	}
	return i.size
}

type repetition int

const (
	once repetition = iota
	counted
	keyed
)

// item is a resource or a data source.
type item struct {
	// name is what the provider's log calls it, and label what its address does.
	name, label      string
	data             bool
	module, provider int
	instances
	key, value  string
	links       []link
	createFirst bool
	ignored     string
}

// link is a dependency. It has no effect while its target is missing, or is declared later.
type link struct {
	to  *item
	via via
}

type via int

const (
	// idInKey replaces the item with its target, and idInValue updates it then.
	idInKey via = iota
	idInValue
	// outputInValue updates the item whenever its target changes.
	outputInValue
	// nameInValue is known while planning, and never changes.
	nameInValue
	passwordInTag
	dependsOn
	trigger
	vias
)

// address is the item's as it is declared.
func (d *design) address(it *item) string { return declaration(d.addressFrom(0, it)) }

// addressFrom spells an item in the first instances of its modules, as seen from a level.
func (d *design) addressFrom(level int, it *item) string {
	address := "rec_object." + it.label
	if it.data {
		address = "data.rec_lookup." + it.label
	}
	return strings.TrimPrefix(d.modulePath(level, it.module)+"."+address, ".")
}

func (d *design) firstInstance(it *item) string { return d.addressFrom(0, it) + it.firstKey() }

// instanceNames lists what the provider's log calls the item, in all instances of its modules.
func (d *design) instanceNames(it *item) []string {
	names := []string{it.name}
	for level := 1; level <= it.module; level++ {
		names = product(names, d.modules[level].keys(), func(i int) string { return suffix(level, i) })
	}
	if it.repetition == once {
		return names
	}
	return product(names, it.size, func(i int) string { return fmt.Sprint(".", i) })
}

func product(names []string, count int, ending func(int) string) (longer []string) {
	for _, name := range names {
		for i := range count {
			longer = append(longer, name+ending(i))
		}
	}
	return longer
}

// liveLinks returns the links that the program has.
func (d *design) liveLinks(it *item) []link {
	earlier := d.items[:slices.Index(d.items, it)]
	return slices.DeleteFunc(slices.Clone(it.links), func(l link) bool {
		return !slices.Contains(earlier, l.to) || l.via == trigger && (it.data || l.to.data || l.to.module != it.module)
	})
}

// dependencies gives for each item's address all that it depends on, directly or not.
func (d *design) dependencies() map[string][]string {
	all := map[string][]string{}
	for _, it := range d.items {
		var direct, closure []string
		for _, l := range d.liveLinks(it) {
			for _, other := range d.reached(it, l) {
				direct = append(direct, d.address(other))
			}
		}
		for _, source := range d.keySources(it.module) {
			direct = append(direct, d.address(source))
		}
		if hosts[it.provider] == anchor {
			direct = append(direct, d.address(d.items[0]))
		}
		for _, address := range direct {
			closure = append(append(closure, address), all[address]...)
		}
		all[d.address(it)] = slices.Compact(slices.Sorted(slices.Values(closure)))
	}
	return all
}
