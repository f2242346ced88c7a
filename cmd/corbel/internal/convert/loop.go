package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// parameter is one of a callback.
type parameter struct {
	// symbol is a *expr.Symbol of a loop, or else a role.
	symbol any
	wish   string
	t      *goType
}

// callback writes a function literal whose body returns what results gives.
func (p *printer) callback(parameters []parameter, results func() []code) (text string, types []*goType) {
	given := make([]string, len(parameters))
	for i, each := range parameters {
		wish := camel(wordsOf(each.wish)...)
		given[i] = p.taken.claim(wish, "each"+exported(wish))
		p.symbols[each.symbol] = code{text: given[i], t: each.t, sure: true}
	}
	var values, spelled, declared []string
	for _, result := range results() {
		values, spelled, types = append(values, result.text), append(spelled, p.spell(result.t)), append(types, result.t)
	}
	body, result := strings.Join(values, ", "), strings.Join(spelled, ", ")
	used := identifiers(body)
	for i, each := range parameters {
		delete(p.symbols, each.symbol)
		if delete(p.taken, given[i]); !used[given[i]] {
			given[i] = "_"
		}
		if declared = append(declared, given[i]+" "+p.spell(each.t)); i+1 < len(parameters) && each.t.is(parameters[i+1].t) {
			declared[i] = given[i]
		}
	}
	if len(parameters) == 1 && given[0] == "_" {
		declared[0] = p.spell(parameters[0].t)
	}
	if len(spelled) > 1 {
		result = "(" + result + ")"
	}
	head := "func(" + strings.Join(declared, ", ") + ") " + result
	if len(head)+len(body) <= width*3/4 && !strings.Contains(body, "\n") {
		return head + " { return " + body + " }", types
	}
	return head + " {\nreturn " + body + "\n}", types
}

// iteration is a loop whose collection has been written.
type iteration struct {
	*printer
	expr.Loop
	over         code
	key, element parameter
}

func (p *printer) iterate(loop expr.Loop, names [2]string, u proof.Use) iteration {
	it := iteration{printer: p, Loop: loop, over: p.expression(loop.Over, want{Use: u.Iterated()})}
	key, element := anyType, anyType
	switch form := p.forms.Of(loop.Over); {
	case it.over.t.kind == mapKind:
		key, element = stringType, it.over.t.element
	case it.over.t.kind == listKind && form.Kind == proof.Set:
		key, element = it.over.t.element, it.over.t.element
	case it.over.t.kind == listKind:
		key, element = numberType, it.over.t.element
	case form.Kind == proof.Mapping:
		key = stringType
	}
	it.key, it.element = parameter{loop.Key, cmp.Or(names[0], "key"), key}, parameter{loop.Value, cmp.Or(names[1], "element"), element}
	return it
}

// with writes a call of a function that takes a collection and a callback. Those on lists have no key.
func (it iteration) with(function, over string, keyed bool, results func() []code) (string, []*goType) {
	parameters := []parameter{it.key, it.element}
	if !keyed {
		parameters = parameters[1:]
	}
	callback, types := it.callback(parameters, results)
	return apply(function, over, callback), types
}

// plain reports whether the functions of infra give the same loop. They join one with a filter that it ranges over.
func (it iteration) plain() bool {
	filter := proof.Filter(it.behind(it.Over))
	return (it.over.t.kind == listKind || it.over.t.kind == mapKind) && (filter == nil || it.forms.Joins(filter))
}

func (p *printer) loop(e *expr.For, w want) code {
	var names [2]string
	if f := p.fileAt(e.Pos); f != nil {
		names = f.loops[place(e.Pos)]
	}
	it := p.iterate(e.Loop, names, w.Use)
	if e.Group && (!it.plain() || it.over.t.kind != listKind || e.Result != expr.Expr(e.Value) || expr.Uses(e, e.Key)) {
		return p.verbatim(e, p.guess(e, w))
	}
	wanted, collection := w.elementOf(listKind), listOf
	if e.ResultKey != nil {
		wanted, collection = w.elementOf(mapKind), mapOf
	}
	result := func() code {
		if wanted != nil {
			return p.as(e.Result, wanted, w.Result(e))
		}
		outer := p.subject
		defer func() { p.subject = outer }()
		p.subject = singular(outer)
		return p.as(e.Result, p.elementType([]expr.Expr{e.Result}), w.Result(e))
	}
	name := func() code { return p.as(e.ResultKey, stringType, w.As(cty.String)) }
	keep := func() code {
		if e.If == nil {
			return code{text: "infra.True", t: boolType}
		}
		return p.as(e.If, boolType, w.As(cty.Bool))
	}
	if text, t := it.idiomatic(e, w, result, name, keep); t != nil {
		return code{text: text, t: collection(t)}
	}
	if e.ResultKey == nil {
		text, types := it.with("tf.For", it.over.text, true, func() []code { return []code{result(), keep()} })
		return code{text: text, t: listOf(types[0])}
	}
	text, types := it.with("tf.ForKeyed", it.over.text, true, func() []code { return []code{name(), result(), keep()} })
	return code{text: text, t: mapOf(types[1])}
}

// idiomatic writes a loop with the functions of infra, and returns the type of its elements, or else nil.
func (it iteration) idiomatic(e *expr.For, w want, result, name, keep func() code) (string, *goType) {
	only := func(part func() code) func() []code { return func() []code { return []code{part()} } }
	keyed, usesKey, same := it.over.t.kind == mapKind, expr.Uses(e, e.Key), e.Result == expr.Expr(e.Value)
	renames := e.ResultKey != nil && e.ResultKey != expr.Expr(e.Key)
	if !it.plain() || keyed && renames || !keyed && usesKey && (e.ResultKey != nil || e.If != nil || !it.ordered(e.Over, it.over.t, w.Iterated())) {
		return "", nil
	}
	if start, _ := stepsOf(e.Result); !keyed && !usesKey && !same && e.ResultKey == nil && e.If == nil && start == expr.Expr(e.Value) {
		// Transform may give a splat.
		if form := it.forms.Of(e.Over); it.element.t.structure != nil && form.Kind != proof.Tuple && (!w.Loose() || w.Caught || !form.Ordered() && form.Kind != proof.Set) {
			return "", nil
		}
	}
	over := it.over.text
	if e.If != nil {
		if over, _ = it.with(map[bool]string{false: "infra.Filter", true: "infra.FilterMap"}[keyed], over, keyed, only(keep)); same && keyed == (e.ResultKey != nil) {
			return over, it.element.t
		}
	}
	function, results := "infra.Transform", only(result)
	switch {
	case keyed && e.ResultKey != nil:
		function = "infra.TransformMap"
	case keyed:
		function = "infra.Collect"
	case usesKey:
		function = "infra.Enumerate"
	case e.Group:
		text, _ := it.with("infra.GroupBy", over, false, only(name))
		return text, listOf(it.element.t)
	case e.ResultKey != nil && same:
		text, _ := it.with("infra.KeyBy", over, false, only(name))
		return text, it.element.t
	case e.ResultKey != nil:
		function, results = "infra.ToMap", func() []code { return []code{name(), result()} }
	}
	text, types := it.with(function, over, keyed || usesKey, results)
	return text, types[len(types)-1]
}

// splat is a Transform where that reads fields which are always there.
func (p *printer) splat(e *expr.Splat, w want) code {
	over := p.natural(e.X)
	t, fields := over, []string{}
	if t.kind == listKind {
		t = t.element
	}
	for i, name := range e.Names {
		if t.structure != nil && (i > 0 || t.kind == structKind) {
			if f, ok := t.field(name); ok && !f.asList && (f.t.structure == nil || f.always && i < len(e.Names)-1) {
				fields = append(fields, f.name)
			}
		}
		t = t.after(step{key: stringLiteral(name)})
	}
	if over.kind != listKind || len(fields) == 0 || len(fields) < len(e.Names) {
		if t.kind == anyKind {
			return p.verbatim(e, or(w.t, listOf(t)))
		}
		return p.verbatim(e, listOf(t))
	}
	element := &expr.Symbol{Role: expr.LoopValue}
	it := p.iterate(expr.Loop{Over: e.X, Value: element}, [2]string{1: over.element.noun()}, w.Use)
	text, _ := it.with("infra.Transform", it.over.text, false, func() []code {
		return []code{{text: strings.Join(slices.Insert(fields, 0, p.symbols[element].text), "."), t: t}}
	})
	return code{text: text, t: listOf(t)}
}
