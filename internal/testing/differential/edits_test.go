package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
)

type mode string

const (
	normal      mode = ""
	destroy     mode = "destroy"
	refreshOnly mode = "refresh-only"
)

// run is how one step of a sequence is applied, and what happens around it.
type run struct {
	mode        mode
	skipRefresh bool
	target      string
	replace     string
	faults      []recorder.Fault
	// altered and removed are the drift before the run.
	altered []recorder.Object
	removed []string
	// edits says what led here from the step before.
	edits []string
}

// author edits a design at random.
type author struct {
	*rand.Rand
	design design
	run    run
	// existing holds the world's objects, in a stable order.
	existing []recorder.Object
	serial   int
	// rekeyed tells that this step changes how a module repeats.
	rekeyed bool
	// recounted tells that it changes how a resource repeats, which can imply a move.
	recounted bool
}

func newAuthor(seed int) *author {
	a := &author{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), design: design{modules: [3]module{{}, {name: "outer"}, {name: "inner"}}}}
	a.design.items = []*item{{name: anchor, label: anchor}}
	a.design.aliases = a.chance(3)
	for level := 1; level < len(a.design.modules); level++ {
		a.repeatAs(level, pick(a, once, counted, keyed, keyed))
	}
	return a
}

func (a *author) chance(oneIn int) bool { return a.IntN(oneIn) == 0 }

func pick[T any](a *author, choices ...T) T { return choices[a.IntN(len(choices))] }

func (a *author) fresh(prefix string) string {
	a.serial++
	return fmt.Sprint(prefix, a.serial)
}

func (a *author) note(format string, args ...any) {
	a.run.edits = append(a.run.edits, fmt.Sprintf(format, args...))
}

// next edits the design and returns how to apply it.
func (a *author) next(existing []recorder.Object) run {
	a.run, a.existing, a.rekeyed, a.recounted = run{}, existing, false, false
	a.design.moves, a.design.forgets, a.design.imports, a.design.protected = nil, nil, nil, nil
	if len(a.design.items) < 4 {
		for range 4 + a.IntN(3) {
			a.add(nil)
		}
	} else {
		a.editSome()
	}
	a.design.regroup()
	a.chooseFlags()
	a.plantFaults()
	return a.run
}

func (a *author) editSome() {
	edits := []func(*item){
		a.add, a.add, a.remove, a.remove, a.rewire, a.rewire, a.reverse, a.update, a.update, a.replace, a.replace, a.replace,
		a.flipCreateFirst, a.flipCreateFirst, a.ignore, a.repeat, a.drift, a.resizeModule, a.resizeModule,
	}
	if a.design.rounds && a.chance(3) {
		a.replace(a.design.items[0])
	}
	// Refactorings come first, one at most, so that each starts from an address in the state.
	if a.chance(3) {
		pick(a, a.move, a.move, a.move, a.renameModule, a.rekeyModule, a.rekeyModule, a.rekey, a.forget, a.adopt)(pick(a, a.design.items[1:]...))
	}
	for range a.IntN(5) {
		if len(a.design.items) > 1 {
			pick(a, edits...)(pick(a, a.design.items[1:]...))
		}
	}
}

func (a *author) add(*item) {
	name := a.fresh("r")
	it := &item{name: name, label: name, module: pick(a, 0, 0, 1, 1, 1, 2, 2), data: a.chance(8), createFirst: a.chance(5)}
	if a.design.aliases {
		it.provider = pick(a, 0, 1, 2)
	}
	if a.chance(4) {
		it.repetition, it.size = pick(a, counted, keyed), 1+a.IntN(2)
	}
	a.design.items = append(a.design.items, it)
	a.link(it)
	a.note("add %s", name)
}

func (a *author) link(it *item) {
	earlier := a.design.items[:slices.Index(a.design.items, it)]
	it.links = nil
	for range pick(a, 0, 1, 1, 1, 2, 2, 3) {
		it.links = append(it.links, link{pick(a, earlier...), via(a.IntN(int(vias)))})
	}
}

func (a *author) remove(it *item) {
	a.design.items = slices.DeleteFunc(a.design.items, func(other *item) bool { return other == it })
	a.note("remove %s", it.name)
}

func (a *author) rewire(it *item) {
	a.link(it)
	a.note("rewire %s", it.name)
}

// reverse turns one of the item's dependencies around.
func (a *author) reverse(it *item) {
	if len(it.links) == 0 {
		return
	}
	other := pick(a, it.links...).to
	if i, j := slices.Index(a.design.items, other), slices.Index(a.design.items, it); i > 0 {
		a.design.items[i], a.design.items[j] = it, other
		other.links = append(other.links, link{it, via(a.IntN(int(vias)))})
		a.note("swap %s and %s", it.name, other.name)
	}
}

func (a *author) update(it *item) {
	it.value = a.fresh("v")
	a.note("update %s", it.name)
}

func (a *author) replace(it *item) {
	it.key = a.fresh("k")
	a.note("replace %s", it.name)
}

func (a *author) flipCreateFirst(it *item) {
	it.createFirst = !it.createFirst
	a.note("create_before_destroy of %s is %t", it.name, it.createFirst)
	if a.chance(2) {
		a.replace(it)
	}
}

func (a *author) ignore(it *item) {
	it.ignored = pick(a, "", "value", "key", "tag", "all")
	a.note("%s ignores %q", it.name, it.ignored)
	pick(a, a.update, a.replace)(it)
}

func (a *author) repeat(it *item) {
	// After a declared move, only Corbel still makes the one that adding or dropping a count implies.
	if a.design.moves != nil || a.rekeyed {
		return
	}
	if it.repetition == once || a.chance(4) {
		it.repetition, a.recounted = pick(a, once, counted, keyed), true
	}
	it.size = a.IntN(4)
	a.note("repeat %s", it.name)
}

func (a *author) drift(*item) {
	if len(a.existing) == 0 {
		return
	}
	object := pick(a, a.existing...)
	switch a.IntN(4) {
	case 0:
		a.run.removed = append(a.run.removed, object.ID)
	case 1:
		object.Key = new("drifted")
	case 2:
		object.Tags = map[string]string{"value": "drifted"}
	default:
		object.Value = new("drifted")
	}
	a.run.altered = append(a.run.altered, object)
	a.note("%s drifts", object.ID)
}

func (a *author) chooseFlags() {
	it := pick(a, a.design.items...)
	switch a.IntN(24) {
	case 0, 1:
		a.run.mode = destroy
	case 2:
		a.run.mode, a.run.target = destroy, a.target(it)
	case 3:
		a.run.mode = refreshOnly
	case 4, 5:
		a.run.target = a.target(it)
	case 6, 7, 8:
		a.run.skipRefresh = true
	case 9, 10, 11:
		if !it.data && len(a.design.instanceNames(it)) > 0 {
			a.run.replace = a.design.firstInstance(it)
		}
	case 12:
		a.design.protected = it
	}
	// OpenTofu refuses most targets beside a move, so few steps are spent on them.
	if (a.design.moves != nil || a.rekeyed || a.recounted) && a.run.target != "" && !a.chance(5) {
		a.run.target = ""
	}
	// Nor does it forget anything in a destroy.
	if a.design.forgets != nil && a.run.mode == destroy && !a.chance(5) {
		a.run.mode = normal
	}
}

// target names an item in the first instance of its module, that instance, or all instances of the outer module.
func (a *author) target(it *item) string {
	if it.module == 0 || a.chance(2) {
		return a.design.addressFrom(0, it)
	}
	return pick(a, a.design.modulePath(0, it.module), "module."+a.design.modules[1].name)
}

// plantFaults makes some calls fail, and slows the rest unevenly, so that a missing edge shows as an overlap.
func (a *author) plantFaults() {
	var names []string
	for _, it := range a.design.items {
		names = append(names, a.design.instanceNames(it)...)
	}
	for _, object := range a.existing {
		names = append(names, object.Name)
	}
	for range pick(a, 0, 0, 0, 0, 1, 2, 3, 5) {
		fault := recorder.Fault{Name: pick(a, names...), Fail: true}
		fault.Op = pick(a, recorder.Create, recorder.Create, recorder.Update, recorder.Delete, recorder.Delete)
		fault.Late = a.chance(3)
		a.run.faults = append(a.run.faults, fault)
		a.note("fail %s %s (late: %t)", fault.Op, fault.Name, fault.Late)
	}
	for _, name := range names {
		for _, op := range []recorder.Op{recorder.Create, recorder.Update, recorder.Delete} {
			a.run.faults = append(a.run.faults, recorder.Fault{Op: op, Name: name, Delay: time.Duration(1+a.IntN(8)) * time.Millisecond})
		}
	}
}
