package hcl_test

import (
	"math/rand/v2"
	"strings"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
)

// generator makes a random program. None of its expressions fails, whatever its operands come to.
type generator struct {
	*rand.Rand
	// depth is how many more levels an expression may have.
	depth int
	// early keeps resources' attributes out, so that OpenTofu can plan instance keys.
	early bool
	// rounds lets instance keys and provider settings come from resources.
	rounds bool
	// undrawn counts the recipes that have not been used yet.
	undrawn int

	text    kind[infra.String]
	maybe   kind[infra.String] // may be null
	number  kind[infra.Number]
	flag    kind[infra.Bool]
	texts   kind[infra.List[infra.String]]
	numbers kind[infra.List[infra.Number]]
	tags    kind[infra.Map[infra.String]]
	rules   kind[infra.List[rec.Object_Rule]]
	dynamic kind[infra.Any]
}

// kind makes values of one type.
type kind[V any] struct {
	g       *generator
	literal func() V
	recipes []func() V
	// deck deals every recipe once before it deals any again.
	deck []int
	// sources holds the references and the symbols that are in scope.
	sources []source[V]
}

type source[V any] struct {
	value V
	early bool
}

func (k *kind[V]) define(g *generator, literal func() V, recipes ...func() V) {
	k.g, k.literal, k.recipes, k.deck = g, literal, recipes, g.Perm(len(recipes))
	g.undrawn += len(recipes)
}

func (k *kind[V]) next() V {
	g := k.g
	if g.depth > 0 && g.IntN(4) > 0 {
		recipe := g.IntN(len(k.recipes))
		if len(k.deck) > 0 {
			recipe, k.deck = k.deck[0], k.deck[1:]
			g.undrawn--
		}
		g.depth--
		defer func() { g.depth++ }()
		return k.recipes[recipe]()
	}
	if len(k.sources) > 0 && g.IntN(3) > 0 {
		// The newest sources are the symbols of the enclosing loops, so they get half of the turns.
		among := pick(g, k.sources, k.sources[max(0, len(k.sources)-2):])
		if s := pick(g, among...); s.early || !g.early {
			return s.value
		}
	}
	return k.literal()
}

// offer adds values that are known only once a resource exists.
func (k *kind[V]) offer(values ...V) {
	for _, value := range values {
		k.sources = append(k.sources, source[V]{value, false})
	}
}

// bind puts a variable or a symbol in scope, until the result is called.
func (k *kind[V]) bind(value V) (unbind func()) {
	k.sources = append(k.sources, source[V]{value, true})
	return func() { k.sources = k.sources[:len(k.sources)-1] }
}

// given makes a callback whose result may use its parameter.
func given[P, R any](parameter *kind[P], result *kind[R]) func(P) R {
	return func(p P) R {
		defer parameter.bind(p)()
		return result.next()
	}
}

func givenBoth[P, Q, R any](first *kind[P], second *kind[Q], result *kind[R]) func(P, Q) R {
	return func(p P, q Q) R {
		defer first.bind(p)()
		return given(second, result)(q)
	}
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func several[T any](g *generator, most int, one func() T) []T {
	items := make([]T, g.IntN(most+1))
	for i := range items {
		items[i] = one()
	}
	return items
}

var awkwardPieces = []string{
	"a", "Bc", "d e", "7", "-1", "1e3", "true", "null", "for", "${x}", "$${x}", "%{if}", "%%{", "$", "%", "{", "}", "~", `"`, `\`, `\n`,
	"\n", "one\n  two\n", "\r\n", "\t", " ", "EOT\n", "#", "//", "/*", ".", ",", ":", "/", "<&>", "'", "é", "e\u0301", "ß", "日本", "😀",
	"\u00a0", "\u2028", "\x01",
}

func (g *generator) awkward() string {
	return strings.Join(several(g, 4, func() string { return pick(g, awkwardPieces...) }), "")
}

// secretWord is in every secret literal, and in nothing else.
const secretWord = "hush"

func (g *generator) secret() infra.String { return infra.Str(secretWord + g.awkward()) }

// below returns a whole number from 0 up to, and without, limit.
func (g *generator) below(limit int) infra.Number {
	return infra.Mod(infra.Abs(infra.Floor(g.number.next())), limit)
}

// filled returns a list with at least one element, which may be a set.
func filled[V infra.Value](list *kind[infra.List[V]], element *kind[V]) infra.List[V] {
	result := infra.Concat(list.next(), infra.ListOf(element.next()))
	if list.g.IntN(3) == 0 {
		return infra.ToSet(result)
	}
	return result
}

func (g *generator) rule() rec.Object_Rule {
	return rec.Object_Rule{Port: g.below(1000), Note: pick(g, infra.String{}, g.maybe.next())}
}

func (g *generator) tagsLiteral(value func() infra.String) infra.Map[infra.String] {
	members := map[string]infra.String{}
	for range g.IntN(4) {
		// Two spellings of one letter would be one key twice.
		members[strings.ReplaceAll(g.awkward(), "e\u0301", "é")] = value()
	}
	return infra.MapOf(members)
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), rounds: seed%4 == 0}
	text := func() infra.String { return infra.Str(g.awkward()) }
	number := func() infra.Number { return infra.Num(pick(g, 0, 1, 2, 3, 10, -1, -7, 0.5, 0.1, -2.25, 1e6, 1e-7)) }
	rule := func() rec.Object_Rule { return rec.Object_Rule{Port: infra.Num(g.IntN(100)), Note: text()} }

	g.text.define(g, text, append(g.textRecipes(), common(g, &g.text)...)...)
	g.maybe.define(g, func() infra.String { return g.text.next() }, g.maybeRecipes()...)
	g.number.define(g, number, append(g.numberRecipes(), common(g, &g.number)...)...)
	g.flag.define(g, func() infra.Bool { return infra.BoolOf(g.IntN(2) == 0) }, append(g.flagRecipes(), common(g, &g.flag)...)...)
	g.texts.define(g, func() infra.List[infra.String] { return infra.Strs(several(g, 3, g.awkward)...) },
		append(g.textsRecipes(), listRecipes(g, &g.texts, &g.text)...)...)
	g.numbers.define(g, func() infra.List[infra.Number] { return infra.Nums(several(g, 3, func() int { return g.IntN(20) })...) },
		append(g.numbersRecipes(), listRecipes(g, &g.numbers, &g.number)...)...)
	g.tags.define(g, func() infra.Map[infra.String] { return g.tagsLiteral(text) }, append(g.tagsRecipes(), common(g, &g.tags)...)...)
	g.rules.define(g, func() infra.List[rec.Object_Rule] { return infra.ListOf(several(g, 2, rule)...) }, g.rulesRecipes()...)
	g.dynamic.define(g, func() infra.Any { return infra.AnyOf(g.text.next()) }, g.dynamicRecipes()...)
	return g
}
