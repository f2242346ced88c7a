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
	// modules names the root, a module in it, and a module in that.
	modules [3]string
	aliases bool
	// rounds takes the last provider's host and some instance keys from IDs, which OpenTofu cannot plan.
	rounds bool

	// These last for one step.
	moves     [][2]string
	forgets   []string
	imports   []*item
	protected *item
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
	repetition       repetition
	size             int
	key, value       string
	links            []link
	createFirst      bool
	ignored          string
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

func (d *design) modulePath(level int) string {
	return "module." + strings.Join(d.modules[1:level+1], ".module.")
}

func (d *design) address(it *item) string {
	address := "rec_object." + it.label
	if it.data {
		address = "data.rec_lookup." + it.label
	}
	if it.module > 0 {
		return d.modulePath(it.module) + "." + address
	}
	return address
}

func (d *design) firstInstance(it *item) string {
	return d.address(it) + [...]string{once: "", counted: "[0]", keyed: `["0"]`}[it.repetition]
}

func (it *item) instanceNames() []string {
	if it.repetition == once {
		return []string{it.name}
	}
	names := make([]string, it.size)
	for i := range names {
		names[i] = fmt.Sprint(it.name, ".", i)
	}
	return names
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
			direct = append(direct, d.address(l.to))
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
