package hcl_test

import (
	. "github.com/corbel-iac/corbel/infra" // Nearly every word here is one of its functions.
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
)

// randomFiles are in the directory where a random program runs.
var randomFiles = map[string]string{"files/a.txt": "${a}\r\né\n", "files/sub/b.txt": "", "files/c.json": "{}", "files/t.tftpl": randomTemplate}

const randomTemplate = "$${x} ${upper(text)}\r\n%{ for i, e in list ~}\n${i}: ${e}\n%{ endfor ~}%{ if maybe != null }${maybe}%{ endif }"

func common[V Value](g *generator, k *kind[V]) []func() V {
	return []func() V{
		func() V { return If(g.flag.next(), k.next(), k.next()) },
		func() V { return Try(k.next(), k.next()) },
		func() V { return Sensitive(k.next()) },
		func() V { return Nonsensitive(k.next()) },
		func() V { return As[V](JSONDecode(JSONEncode(k.next()))) },
		func() V { return As[V](AnyOf(map[string]any{"in": []any{1, k.next()}}).Get("in").At(1)) },
	}
}

func listRecipes[E Value](g *generator, k *kind[List[E]], element *kind[E]) []func() List[E] {
	list := k.next
	return append(common(g, k),
		func() List[E] { return ListOf(several(g, 3, element.next)...) },
		func() List[E] { return Concat(list(), several(g, 2, list)...) },
		func() List[E] { return Concat(List[E]{}, When(g.flag.next(), list()), list()) },
		func() List[E] { return Pluck(g.tags.next(), given(&g.text, element)) },
		func() List[E] { return Flatten(ListOf(list(), list())) },
		func() List[E] { return Flatten(Chunk(filled(k, element), Plus(g.below(3), 1))) },
		func() List[E] { return Slice(filled(k, element), g.below(2), 1) },
		func() List[E] { return Reverse(list()) },
		func() List[E] { return Distinct(list()) },
		func() List[E] { return CoalesceList(list(), filled(k, element)) },
		func() List[E] { return ToSet(list()) },
		func() List[E] { return SetUnion(list(), list()) },
		func() List[E] { return SetIntersection(list(), list()) },
		func() List[E] { return SetSubtract(list(), list()) },
		func() List[E] { return Filter(list(), given(element, &g.flag)) },
		func() List[E] { return Transform(g.texts.next(), given(&g.text, element)) },
		func() List[E] { return Transform(Filter(list(), given(element, &g.flag)), given(element, element)) },
		func() List[E] { return Enumerate(list(), givenBoth(&g.number, element, element)) },
		func() List[E] { return Collect(g.tags.next(), givenBoth(&g.text, &g.text, element)) },
	)
}

func (g *generator) textRecipes() []func() String {
	text, texts := g.text.next, g.texts.next
	file := func() string { return pick(g, "files/a.txt", "./files/sub/b.txt") }
	values := func() map[string]any { return map[string]any{"text": text(), "list": texts(), "maybe": g.maybe.next()} }
	recipes := []func() String{
		func() String {
			return Format("%s%s$%s%%{%v}%d", g.awkward(), text(), text(), g.flag.next(), g.number.next())
		},
		func() String { return Format("#!/bin/sh\n  echo \"%s\" ${HOME}\n\n%s\nEOT\n", text(), text()) },
		func() String { return Format("%v", g.number.next()) },
		func() String { return Sensitive(g.secret()) },
		func() String { return Trim(text(), g.awkward()) },
		func() String { return TrimPrefix(text(), text()) },
		func() String { return TrimSuffix(text(), text()) },
		func() String { return Indent(g.below(4), text()) },
		func() String { return Join(text(), texts()) },
		func() String { return Replace(text(), pick(g, "a", "\n", "//", "/a/", "${"), text()) },
		func() String { return Replace(text(), Chomp(pick(g, text(), Format("/%s/", text()))), text()) },
		func() String { return ReplaceRegex(text(), `[a-z]+`, text()) },
		func() String { return ReplaceRegex(text(), Format("(.{%d})", g.below(3)), "<$1>") },
		func() String { return Template(randomTemplate, values()) },
		func() String { return Template("${n}", map[string]any{"n": g.number.next()}) },
		func() String { return TemplateFile("files/t.tftpl", values()) },
		func() String { return Regex[String](`(?s).?`, text()) },
		func() String { return Regex[Map[String]](`(?P<first>\w*)`, text()).Get("first") },
		func() String { return Substr(text(), Minus(g.below(3), 1), Minus(g.below(5), 1)) },
		func() String { return FormatNumber(pick(g, "%.2f", "%08.3f", "%e"), g.number.next()) },
		func() String { return FormatDate("YYYY-MM-DD hh:mm", g.timestamp()) },
		func() String { return ToString(g.number.next()) },
		func() String { return ToString(g.flag.next()) },
		func() String { return Coalesce(g.maybe.next(), text(), Str("last")) },
		func() String { return Try(Merge(g.tags.next()).Get("missing"), text()) },
		func() String { return filled(&g.texts, &g.text).At(0) },
		func() String { return Index(Concat(texts(), ListOf(text(), text())), g.below(2)) },
		func() String { return Element(filled(&g.texts, &g.text), g.below(9)) },
		func() String { return LookupOr(g.tags.next(), text(), text()) },
		func() String {
			key := text()
			return Lookup(Merge(g.tags.next(), ZipMap(ListOf(key), ListOf(text()))), key)
		},
		func() String {
			key := g.awkward()
			return Merge(g.tags.next(), MapOf(map[string]String{key: text()})).Get(key)
		},
		func() String { return JSONEncode(g.dynamic.next()) },
		func() String { return YAMLEncode(g.dynamic.next()) },
		func() String { return Base64Decode(Base64Encode(text())) },
		func() String { return CSVDecode(Format("a,b\n%s,2\n", MD5(text()))).At(0).Get("a") },
		func() String { return UUIDv5("dns", text()) },
		func() String { return CIDRSubnet("10.0.0.0/16", 8, g.below(256)) },
		func() String { return CIDRHost(CIDRSubnet("fd00::/56", 8, g.below(9)), Minus(g.below(9), 3)) },
		func() String { return CIDRNetmask(Format("10.0.0.0/%d", g.below(33))) },
		func() String { return Basename(PathExpand(Format("~/x%s", MD5(text())))) },
	}
	for _, f := range []func(String) String{
		Lower, Upper, Title, TrimSpace, Chomp, StrRev, Base64Gzip[String], URLEncode[String], SHA1[String], SHA256[String], SHA512[String],
		Base64SHA256[String], Base64SHA512[String], Basename[String], Dirname[String],
	} {
		recipes = append(recipes, func() String { return f(text()) })
	}
	for _, f := range []func(string) String{File[string], FileBase64[string], FileMD5[string], FileSHA1[string], FileSHA256[string], FileBase64SHA256[string]} {
		recipes = append(recipes, func() String { return f(file()) })
	}
	return recipes
}

func (g *generator) timestamp() String {
	return TimeAdd("2024-02-28T23:00:00+01:00", Format("%dm", g.below(5000)))
}

func (g *generator) maybeRecipes() []func() String {
	return []func() String{
		func() String { return When(g.flag.next(), g.text.next()) },
		func() String { return If(g.flag.next(), g.maybe.next(), g.maybe.next()) },
		func() String { return LookupOr(g.tags.next(), g.text.next(), String{}) },
		func() String { return One(Slice(filled(&g.texts, &g.text), 0, g.below(2))) },
		func() String { return When(g.flag.next(), &rec.Object_Settings{Mode: g.text.next()}).Mode },
	}
}

func (g *generator) numberRecipes() []func() Number {
	number := g.number.next
	recipes := []func() Number{
		func() Number { return Div(number(), Plus(g.below(7), 1)) },
		func() Number { return Mod(number(), Plus(g.below(7), 1)) },
		func() Number { return Signum(Minus(g.below(3), 1)) },
		func() Number { return Pow(Plus(g.below(5), 1), Minus(g.below(5), 1)) },
		func() Number { return Log(Plus(g.below(100), 1), 2) },
		func() Number { return ParseInt(Substr(MD5(g.text.next()), 0, 4), 16) },
		func() Number { return ToNumber(ToString(number())) },
		func() Number { return Sum(filled(&g.numbers, &g.number)) },
		func() Number { return filled(&g.numbers, &g.number).At(0) },
		func() Number { return Length(g.text.next()) },
		func() Number { return Len(g.texts.next()) },
		func() Number { return LenMap(g.tags.next()) },
		func() Number { return TimeCmp(g.timestamp(), g.timestamp()) },
		func() Number {
			text := g.text.next()
			return IndexOf(Concat(g.texts.next(), ListOf(text)), text)
		},
	}
	for _, f := range []func(x, y Number) Number{Plus[Number, Number], Minus[Number, Number], Times[Number, Number], Max[Number, Number], Min[Number, Number]} {
		recipes = append(recipes, func() Number { return f(number(), number()) })
	}
	for _, f := range []func(Number) Number{Neg, Abs, Ceil, Floor} {
		recipes = append(recipes, func() Number { return f(number()) })
	}
	return recipes
}

func (g *generator) flagRecipes() []func() Bool {
	flag, text := g.flag.next, g.text.next
	recipes := []func() Bool{
		func() Bool { return Not(flag()) },
		func() Bool { return And(flag(), flag(), flag()) },
		func() Bool { return Or(flag(), flag()) },
		func() Bool { return Equal(flag(), flag()) },
		func() Bool { return text().Is("a") },
		func() Bool { return IsNull(g.maybe.next()) },
		func() Bool { return Can(ToNumber(text())) },
		func() Bool { return ToBool(ToString(flag())) },
		func() Bool { return AllTrue(Transform(g.texts.next(), given(&g.text, &g.flag))) },
		func() Bool { return AnyTrue(ListOf(several(g, 3, flag)...)) },
		func() Bool { return Contains(g.texts.next(), text()) },
		func() Bool { return HasKey(g.tags.next(), text()) },
		func() Bool { return Matches(`\d|\$\{`, text()) },
		func() Bool { return FileExists(pick(g, "files/a.txt", "files/none")) },
		func() Bool { return Present(When(flag(), &rec.Object_Settings{Mode: text()})) },
	}
	for _, f := range []func(x, y String) Bool{Equal[string], NotEqual[string], StartsWith[String], EndsWith[String], StrContains[String]} {
		recipes = append(recipes, func() Bool { return f(text(), text()) })
	}
	for _, f := range []func(x, y Number) Bool{Less[Number, Number], AtMost[Number, Number], Greater[Number, Number], AtLeast[Number, Number], Equal[float64]} {
		recipes = append(recipes, func() Bool { return f(g.number.next(), g.number.next()) })
	}
	return recipes
}

func (g *generator) textsRecipes() []func() List[String] {
	groups := func() Map[List[String]] { return GroupBy(g.texts.next(), given(&g.text, &g.text)) }
	return []func() List[String]{
		func() List[String] { return Split(pick(g, ",", "\n", "$"), g.text.next()) },
		func() List[String] { return Regex[List[String]](`(\w*)(.?)`, g.text.next()) },
		func() List[String] { return RegexAll[String](`\w+`, g.text.next()) },
		func() List[String] { return Compact(Transform(g.texts.next(), given(&g.text, &g.maybe))) },
		func() List[String] { return Sort(g.texts.next()) },
		func() List[String] { return Keys(g.tags.next()) },
		func() List[String] { return Values(g.tags.next()) },
		func() List[String] { return Flatten(Values(groups())) },
		func() List[String] { return Keys(Transpose(groups())) },
		func() List[String] { return CIDRSubnets("10.0.0.0/8", Plus(g.below(4), 2), Num(4)) },
		func() List[String] { return FileSet("files", "**/*.txt") },
	}
}

func (g *generator) numbersRecipes() []func() List[Number] {
	return []func() List[Number]{
		func() List[Number] { return Range(g.below(2), g.below(4)) },
		func() List[Number] {
			return Transform(g.rules.next(), func(rule rec.Object_Rule) Number { return rule.Port })
		},
	}
}

func (g *generator) tagsRecipes() []func() Map[String] {
	tags, text := g.tags.next, &g.text
	return []func() Map[String]{
		func() Map[String] { return g.tagsLiteral(text.next) },
		func() Map[String] { return Merge(several(g, 3, tags)...) },
		func() Map[String] { return ZipMap(ListOf(text.next(), text.next()), ListOf(text.next(), text.next())) },
		func() Map[String] { return With(sometimes(g, tags), pick(g, Str("Name"), text.next()), text.next()) },
		func() Map[String] { return KeySet(g.texts.next()) },
		func() Map[String] { return KeyBy(Distinct(g.texts.next()), MD5[String]) },
		func() Map[String] {
			return ToMap(ToSet(g.texts.next()), func(key String) (String, String) { return key, given(text, text)(key) })
		},
		func() Map[String] { return TransformMap(tags(), givenBoth(text, text, text)) },
		func() Map[String] { return FilterMap(tags(), givenBoth(text, text, &g.flag)) },
		func() Map[String] {
			return TransformMap(FilterMap(tags(), givenBoth(text, text, &g.flag)), givenBoth(text, text, text))
		},
	}
}

func (g *generator) rulesRecipes() []func() List[rec.Object_Rule] {
	type rules = List[rec.Object_Rule]
	noted := func(note String) rec.Object_Rule {
		defer g.text.bind(note)()
		return g.rule()
	}
	keep := func(rule rec.Object_Rule) Bool { return given(&g.number, &g.flag)(rule.Port) }
	return []func() rules{
		func() rules { return ListOf(several(g, 2, g.rule)...) },
		func() rules { return If(g.flag.next(), g.rules.next(), g.rules.next()) },
		func() rules { return Concat(g.rules.next(), g.rules.next()) },
		func() rules { return Reverse(g.rules.next()) },
		func() rules { return Filter(g.rules.next(), keep) },
		func() rules { return Transform(g.texts.next(), noted) },
		func() rules { return Transform(Filter(g.texts.next(), given(&g.text, &g.flag)), noted) },
		func() rules { return Collect(g.tags.next(), func(key, _ String) rec.Object_Rule { return noted(key) }) },
	}
}

func anyOf(n Number) Any { return AnyOf(n) }

func (g *generator) dynamicRecipes() []func() Any {
	type document struct {
		Name  String `json:"name,omitempty"`
		Inner Any    `json:"in.ner"`
		Big   uint64
	}
	mixed := func() List[Any] {
		return pick(g, func() List[Any] { return ListOf(several(g, 3, g.dynamic.next)...) }, func() List[Any] { return Transform(g.numbers.next(), anyOf) })()
	}
	return []func() Any{
		func() Any { return If(g.flag.next(), g.dynamic.next(), g.dynamic.next()) },
		func() Any { return Coalesce(AnyOf(g.maybe.next()), g.dynamic.next(), AnyOf(1)) },
		func() Any {
			return LookupOr(TransformMap(g.tags.next(), func(_, v String) Any { return AnyOf(v) }), "a", g.dynamic.next())
		},
		func() Any { return AnyOf(Concat(If(g.flag.next(), mixed(), mixed()), When(g.flag.next(), mixed()))) },
		func() Any { return AnyOf(Chunk(Distinct(mixed()), 2)) },
		func() Any { return AnyOf(SetUnion(ToSet(mixed()), mixed())) },
		func() Any { return AnyOf(g.maybe.next()) },
		func() Any { return AnyOf(g.number.next()) },
		func() Any { return AnyOf(g.flag.next()) },
		func() Any { return AnyOf(g.texts.next()) },
		func() Any { return AnyOf(g.numbers.next()) },
		func() Any { return AnyOf(g.tags.next()) },
		func() Any { return AnyOf(g.rules.next()) },
		func() Any { return AnyOf(append(several(g, 2, func() any { return g.dynamic.next() }), nil)) },
		func() Any { return AnyOf(document{g.maybe.next(), g.dynamic.next(), 1<<64 - 1}) },
		func() Any { return YAMLDecode(YAMLEncode(g.tags.next())) },
	}
}
