package differential

import "github.com/corbel-iac/corbel/internal/testing/recorder"

// move is declared in the deepest module that holds both addresses, or else names the first instances from the root.
func (a *author) move(it *item) {
	to := it.module
	if a.chance(2) {
		to = a.IntN(len(a.design.modules))
	}
	level := pick(a, 0, min(it.module, to), min(it.module, to))
	from := a.design.addressFrom(level, it)
	it.label, it.module = a.fresh(it.name+"_"), to
	a.moved(it, move{level, from, a.design.addressFrom(level, it)})
}

func (a *author) rekey(it *item) {
	from := a.design.addressFrom(it.module, it) + it.firstKey()
	it.repetition, it.size = a.another(it.repetition), 1+a.IntN(2)
	a.moved(it, move{it.module, from, a.design.addressFrom(it.module, it) + it.firstKey()})
}

func (a *author) another(r repetition) repetition { return (r + 1 + repetition(a.IntN(2))) % 3 }

func (a *author) moved(it *item, m move) {
	if !it.data {
		a.design.moves = append(a.design.moves, m)
	}
	a.note("move %s to %s at level %d", m.from, m.to, m.level)
}

func (a *author) renameModule(*item) {
	level := 1 + a.IntN(2)
	m := &a.design.modules[level]
	from := "module." + m.name
	m.name = a.fresh("m")
	a.moved(&item{}, move{level - 1, from, "module." + m.name})
}

func (a *author) repeatAs(level int, r repetition) {
	m := &a.design.modules[level]
	m.repetition, m.size, m.derived, m.picked = r, pick(a, 1, 2, 2), a.chance(3), a.chance(2)
}

// rekeyModule keeps the first instance with a move, or leaves that to what is implied.
func (a *author) rekeyModule(*item) {
	level := 1 + a.IntN(2)
	from := a.design.modulePath(level-1, level)
	a.repeatAs(level, a.another(a.design.modules[level].repetition))
	a.rekeyed = true
	if to := a.design.modulePath(level-1, level); a.chance(2) {
		a.moved(&item{}, move{level - 1, from, to})
	} else {
		a.note("%s becomes %s at level %d", from, to, level-1)
	}
}

func (a *author) resizeModule(*item) {
	m := &a.design.modules[1+a.IntN(2)]
	m.size, m.picked = pick(a, 0, 1, 1, 2, 2, 3), a.chance(2)
	a.note("module %s has the size %d", m.name, m.size)
}

func (a *author) forget(it *item) {
	if !it.data {
		a.remove(it)
		a.design.forgets = append(a.design.forgets, a.design.address(it))
		a.note("forget %s", it.name)
	}
}

func (a *author) adopt(*item) {
	a.add(nil)
	it := a.design.items[len(a.design.items)-1]
	it.data, it.repetition, it.module = false, once, min(it.module, a.design.nextRepeated(0)-1)
	if a.design.rounds {
		it.provider = 0
	}
	a.design.imports = append(a.design.imports, it)
	a.run.altered = append(a.run.altered, recorder.Object{ID: it.name + "-0", Name: it.name, Host: hosts[it.provider], Key: new("")})
	a.note("import %s", it.name)
}
