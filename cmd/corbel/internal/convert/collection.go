package convert

import (
	"slices"
	"strconv"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

func (in invocation) onList() code {
	t, count := in.natural(in.Args[0]), len(in.Args)
	if in.Name == "concat" || in.Name == "coalescelist" || strings.HasPrefix(in.Name, "set") && in.Name != "setproduct" {
		t = in.either(want{in.listWanted(), in.use(0)}, in.Args...)
	}
	if t.kind != listKind {
		return code{}
	}
	ordered := func(i int) bool { return in.ordered(in.Args[i], t, in.use(i)) }
	allOrdered := true
	for i := 0; i < count && (in.Name == "concat" || in.Name == "coalescelist"); i++ {
		allOrdered = allOrdered && ordered(i)
	}
	list := func() string { return in.argument(0, t).text }
	switch name := in.Name + strconv.Itoa(count); {
	case in.Name == "concat" && allOrdered && !t.mixed(), name == "coalescelist2" && allOrdered:
		return in.all(map[bool]string{true: "Concat", false: "CoalesceList"}[in.Name == "concat"], t, t)
	case name == "element2" && ordered(0):
		return in.infra("Element", t.element, list(), in.argument(1, numberType).bare())
	case name == "slice3" && ordered(0):
		return in.infra("Slice", t, list(), in.argument(1, numberType).bare(), in.argument(2, numberType).bare())
	case name == "reverse1" && ordered(0):
		return in.all("Reverse", t, t)
	case name == "one1":
		return in.all("One", t, t.element)
	case name == "flatten1" && t.element.kind == listKind && t.element.element.kind != listKind:
		return in.all("Flatten", t, t.element)
	case name == "contains2" && argumentsOf(in.Args[0], "keys", 1) != nil && in.natural(argumentsOf(in.Args[0], "keys", 1)[0]).kind == mapKind:
		keyed := argumentsOf(in.Args[0], "keys", 1)[0]
		return in.infra("HasKey", boolType, in.expression(keyed, want{Use: in.want.Plain()}).text, in.argument(1, stringType).bare())
	case name == "contains2" && t.element.scalar():
		return in.infra("Contains", boolType, list(), in.argument(1, t.element).text)
	case name == "index2" && t.element.scalar() && ordered(0):
		return in.infra("IndexOf", numberType, list(), in.argument(1, t.element).text)
	case !t.mixed() && comparing[name] != "":
		return in.all(comparing[name], t, t)
	case slices.Contains([]string{"concat", "coalescelist", "slice", "reverse", "tolist", "toset", "distinct"}, in.Name):
		return in.byName(t)
	case in.Name == "element":
		return in.byName(t.element)
	default:
		return code{}
	}
}

var comparing = map[string]string{
	"toset1": "ToSet", "distinct1": "Distinct", "setunion2": "SetUnion", "setintersection2": "SetIntersection", "setsubtract2": "SetSubtract",
}

func (in invocation) listWanted() *goType {
	if in.want.elementOf(listKind) == nil || in.Name != "concat" {
		return nil
	}
	return in.want.t
}

func (in invocation) onMap() code {
	t := in.natural(in.Args[0])
	switch name := in.Name + strconv.Itoa(len(in.Args)); {
	case in.Name == "merge" && !slices.ContainsFunc(in.Args, proof.IsNull):
		if t = in.commonOf(in.Args...); in.want.elementOf(mapKind) != nil {
			t = in.want.t
		} else if t.kind != mapKind {
			t = mapOf(anyType)
		}
		if t.element.kind == anyKind && slices.ContainsFunc(in.Args, func(e expr.Expr) bool { return !in.natural(e).is(t) }) {
			return in.byName(t)
		}
		return in.all("Merge", t, t)
	case name == "zipmap2" && in.natural(in.Args[1]).kind == listKind && in.ordered(in.Args[1], in.natural(in.Args[1]), in.use(1)):
		values := in.natural(in.Args[1])
		return in.infra("ZipMap", mapOf(values.element), in.argument(0, listOf(stringType)).text, in.argument(1, values).text)
	case name == "lookup2":
		return in.traversal(&expr.Index{X: in.Args[0], Key: in.Args[1]}, in.want)
	case t.kind != mapKind:
		return code{}
	case name == "keys1":
		return in.all("Keys", t, listOf(stringType))
	case name == "values1":
		return in.all("Values", t, listOf(t.element))
	case name == "lookup3" && !t.mixed():
		fallback := in.argument(2, t.element).text
		if proof.IsNull(in.Args[2]) && t.element.structure == nil {
			fallback = in.spell(t.element) + "{}"
		}
		return in.infra("LookupOr", t.element, in.argument(0, t).text, in.argument(1, stringType).bare(), fallback)
	case name == "tomap1":
		return in.byName(t)
	default:
		return code{}
	}
}
