package hcl_test

import (
	"slices"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
)

const (
	stepsInModule = 3
	deepestModule = 2
)

type randomResult struct {
	Text, Maybe infra.String
	Texts       infra.List[infra.String]
	Rules       infra.List[rec.Object_Rule]
	Dynamic     infra.Any
}

// forget returns what takes the sources that are added from now on out of scope again.
func (k *kind[V]) forget() func() {
	before := len(k.sources)
	return func() { k.sources = k.sources[:before] }
}

// within fills a repeated module, and then forgets all that must not leave it.
func (a *author) within(s *infra.Scope, bind func()) randomResult {
	g, outside := a.generator, *a
	forgets := []func(){
		g.text.forget(), g.maybe.forget(), g.number.forget(), g.flag.forget(), g.texts.forget(),
		g.numbers.forget(), g.tags.forget(), g.rules.forget(), g.dynamic.forget(),
	}
	a.modules, a.declared, a.nesting = []*randomModule{{scope: s}}, slices.Clip(a.declared), a.nesting+1
	bind()
	for range stepsInModule {
		pick(g, a.module, a.object, a.object, a.data, a.counted, a.lookups, a.local, a.repeated)()
	}
	result := randomResult{g.text.next(), g.maybe.next(), g.texts.next(), g.rules.next(), g.dynamic.next()}
	for _, forget := range forgets {
		forget()
	}
	a.modules, a.declared, a.nesting = outside.modules, outside.declared, outside.nesting
	return result
}

func (a *author) repeated() {
	if a.nesting == deepestModule {
		a.object()
		return
	}
	g := a.generator
	m, using, dependsOn := a.place()
	if a.IntN(2) == 0 {
		count := planned(g, func() infra.Number { return a.below(3) })
		texts := infra.CountModule(m.scope, a.name(), count, func(s *infra.Scope, i infra.Number) infra.String {
			return a.within(s, func() { g.number.bind(i) }).Text
		}, using, dependsOn)
		a.declared = append(a.declared, texts)
		g.texts.offer(texts)
		g.text.offer(infra.Try(texts.At(1), infra.Str("none")))
		return
	}
	elements := planned(g, func() infra.Map[infra.String] { return infra.With(g.tags.next(), "sure", g.text.next()) })
	results := infra.ForEachModule(m.scope, a.name(), elements, func(s *infra.Scope, key, element infra.String) randomResult {
		return a.within(s, func() {
			g.text.bind(key)
			g.text.bind(element)
		})
	}, using, dependsOn)
	a.declared = append(a.declared, results)
	sure := results.Get("sure")
	g.tags.offer(infra.TransformMap(results, func(_ infra.String, r randomResult) infra.String { return r.Text }))
	g.text.offer(sure.Text)
	g.maybe.offer(sure.Maybe)
	g.texts.offer(sure.Texts, infra.Keys(results))
	g.rules.offer(sure.Rules)
	g.dynamic.offer(sure.Dynamic)
}

func (a *author) local() {
	m, _, _ := a.place()
	g := a.generator
	g.text.offer(infra.Local(m.scope, a.name(), g.text.next()))
	g.texts.offer(infra.Local(m.scope, a.name(), g.texts.next()))
	g.rules.offer(infra.Local(m.scope, a.name(), g.rules.next()))
	// The export names this one by itself.
	g.text.offer(rename(g.text.next(), 5))
}
