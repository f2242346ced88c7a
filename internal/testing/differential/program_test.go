package differential

import (
	"fmt"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
)

// builder declares a design.
type builder struct {
	*design
	dir       infra.String
	providers []*rec.Provider
	// done holds the items as the module at hand sees them.
	done map[*item]declared
}

func (d *design) program(world recorder.World) func(*infra.Scope) {
	return func(s *infra.Scope) {
		b := &builder{design: d, dir: infra.Str(string(world)), done: map[*item]declared{}}
		b.providers = []*rec.Provider{infra.Configure(s, rec.Provider{Dir: b.dir})}
		b.declare(s, 0, nil)
		last := d.items[len(d.items)-1]
		infra.Export(s, last.name, b.done[last].id)
		for _, address := range d.forgets {
			infra.Forget(s, address)
		}
	}
}

// declare fills the root or a repeated module. The suffixes tell the instances of the modules apart.
func (b *builder) declare(s *infra.Scope, level int, suffixes []infra.String) {
	next, scopes := b.nextRepeated(level), map[int]*infra.Scope{level: s}
	for at := level + 1; at < next; at++ {
		scopes[at] = scopes[at-1].Module(b.modules[at].name)
	}
	inner := b.within(next)
	for _, it := range b.within(level) {
		if it.module < next {
			b.item(scopes[it.module], it, joined(suffixes, ""))
		} else if it == inner[0] {
			b.repeat(scopes[next-1], next, suffixes)
		}
	}
	if len(inner) == 0 && next < len(b.modules) {
		b.repeat(scopes[next-1], next, suffixes)
	}
	for _, m := range b.moves {
		if scope := scopes[m.level]; scope != nil {
			infra.Moved(scope, m.from, m.to)
		}
	}
}

func (b *builder) item(s *infra.Scope, it *item, suffix infra.String) {
	in := b.inputsOf(it, b.done)
	in.shared = append(in.shared, infra.Using(b.providers[it.provider]))
	if in.name = infra.Str(it.name); b.nextRepeated(0) <= it.module {
		in.name = infra.Format(it.name+"%s", suffix)
	}
	if it.data {
		b.done[it] = read(s, it, in)
	} else {
		b.done[it] = b.add(s, it, in)
	}
	if it.name == anchor && b.aliases {
		b.providers = append(b.providers,
			infra.Alias(s, "east", rec.Provider{Dir: b.dir, Host: infra.Str(hosts[1])}),
			infra.Alias(s, "anchored", rec.Provider{Dir: b.dir, Host: b.seed(it)}))
	}
}

// seed is a text of the item's that is never empty, and that only rounds can plan with.
func (b *builder) seed(it *item) infra.String {
	if b.rounds {
		return b.done[it].id
	}
	return b.done[it].name
}

// result is what a repeated module returns of its last item.
type result struct{ ID, Output, Name, Password infra.String }

func (b *builder) repeat(s *infra.Scope, level int, suffixes []infra.String) {
	m, inside, source := b.modules[level], b.within(level), b.keySource(level)
	fill := func(s *infra.Scope, suffix infra.String) result {
		b.declare(s, level, append(slices.Clip(suffixes), suffix))
		if len(inside) == 0 {
			return result{suffix, suffix, suffix, suffix}
		}
		last := b.done[inside[len(inside)-1]]
		return result{last.id, last.output, last.name, last.password}
	}
	var all infra.List[result]
	var first func() result
	var dependsOn infra.Option
	if m.repetition == counted {
		count := infra.Num(m.size)
		if source != nil {
			count = infra.If(b.seed(source).Is(""), infra.Num(0), count)
		}
		all = infra.CountModule(s, m.name, count, func(s *infra.Scope, i infra.Number) result {
			return fill(s, infra.If(i.Is(0), infra.Str(""), infra.Format(strings.Repeat("@", level)+"%d", i)))
		})
		first, dependsOn = func() result { return all.At(0) }, infra.DependsOn(all)
	} else {
		byKey := map[string]string{}
		for i := range m.size {
			byKey[fmt.Sprint(i)] = suffix(level, i)
		}
		elements := infra.StrMap(byKey)
		if source != nil {
			elements = infra.If(b.seed(source).Is(""), infra.StrMap(map[string]string{}), elements)
		}
		results := infra.ForEachModule(s, m.name, elements, func(s *infra.Scope, _, suffix infra.String) result { return fill(s, suffix) })
		all, first, dependsOn = infra.Values(results), func() result { return results.Get("0") }, infra.DependsOn(results)
	}
	each := func(field func(result) infra.String) infra.String {
		return infra.Join(",", infra.Transform(all, field))
	}
	for _, it := range inside {
		if b.picks(level, it) {
			one := first()
			b.done[it] = declared{one.ID, one.Output, one.Name, one.Password, dependsOn, nil}
			continue
		}
		b.done[it] = declared{
			id:        each(func(r result) infra.String { return r.ID }),
			output:    each(func(r result) infra.String { return r.Output }),
			name:      each(func(r result) infra.String { return r.Name }),
			password:  each(func(r result) infra.String { return r.Password }),
			dependsOn: dependsOn,
		}
	}
}
