package hcl_test

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	. "github.com/corbel-iac/corbel/infra" // Nearly every word here is one of its functions.
	"github.com/corbel-iac/corbel/synth/synthtest"
)

// These are values that HCL's own rules would change in silence. The test here
// works them out, and the acceptance test has both engines do so.

type meaning struct {
	value any
	// want is the value as JSON.
	want string
}

type stage int

func (s stage) String() string { return [...]string{"dev", "prod"}[s] }

func meanings(s *Scope) []meaning {
	on := Variable(s, "on", Var[Bool]{Default: True})
	texts := Variable(s, "texts", Var[List[String]]{Default: Strs("a", "3")})
	numbers := Variable(s, "numbers", Var[List[Number]]{Default: Nums(3, 3)})
	tags := Variable(s, "tags", Var[Map[String]]{Default: StrMap(map[string]string{"a": "x"})})
	given := func(text string) String { return If(on, Str(text), Str("other")) }
	type setting struct {
		Object
		Value Any
	}
	mixed, port := ListOf(AnyOf(3), AnyOf("3"), AnyOf(3), AnyOf(true)), AnyOf(8080)
	asList, asMap := func(v any) List[Any] { return As[List[Any]](AnyOf(v)) }, As[Map[Any]](AnyOf(tags))
	all := []meaning{
		{If(on, AnyOf(map[string]any{"n": 3, "s": "x"}), AnyOf(map[string]any{})), `{"n":3,"s":"x"}`},
		{If(on, port, AnyOf("http")), `8080`},
		{If(Not(on), AnyOf("http"), AnyOf(numbers)), `[3,3]`},
		{If(on, AnyOf(numbers), AnyOf(texts)), `[3,3]`},
		{If(Not(on), AnyOf(tags).Get("missing"), port), `8080`},
		{If(on, When(Not(on), port), AnyOf(texts)), `null`},
		{If(on, mixed, ListOf[Any]()).At(0), `3`},
		{If(on, MapOf(map[string]Any{"n": port, "s": AnyOf("x")}), MapOf[Any](nil)), `{"n":8080,"s":"x"}`},
		{If(on, setting{Value: port}, setting{Value: AnyOf("http")}).Value, `8080`},
		{If(on, &setting{Value: port}, &setting{Value: AnyOf(texts)}).Value, `8080`},
		{Coalesce(When(on, port), AnyOf("http")), `8080`},
		{Coalesce(When(Not(on), port), AnyOf(given("")), AnyOf(mixed), AnyOf(tags)), `[3,"3",3,true]`},
		{Concat(asList(numbers), asList(texts)), `[3,3,"a","3"]`},
		{Concat(When(on, mixed), When(Not(on), mixed)), `[3,"3",3,true]`},
		{Lookup(MapOf(map[string]List[Any]{"a": mixed}), given("a")).At(3), `true`},
		{LookupOr(asMap, "missing", port), `8080`},
		{Distinct(mixed), `[3,"3",true]`},
		{Len(ToSet(mixed)), `3`},
		{SetSubtract(mixed, ListOf(AnyOf("3"), AnyOf(true))), `[3]`},
		{Chunk(mixed, 3), `[[3,"3",3],[true]]`},

		{Format("%s %v %d", 90*time.Second, stage(1), stage(1)), `"1m30s prod 1"`},
		{Format("%s %v %v", netip.MustParsePrefix("10.0.0.0/8"), errors.New("no"), 0.00001), `"10.0.0.0/8 no 1e-05"`},
		{Template("${wait} ${stages[0]}", map[string]any{"wait": time.Minute, "stages": []stage{1}}), `"1m0s prod"`},

		{Template("%{ for t in texts }${upper(t)}${n};%{ endfor }$${HOME}", map[string]any{"texts": texts, "n": numbers.At(0)}), `"A3;33;${HOME}"`},
		{Template("${n}", map[string]any{"n": 3}), `"3"`},
		{Template("${text}.", map[string]any{"text": given("${x} %{y}")}), `"${x} %{y}."`},
		{With(tags, "b", Str("y")), `{"a":"x","b":"y"}`},
		{With(With(Map[String]{}, "a", Str("x")), given("a"), Str("y")), `{"a":"y"}`},
		{Pluck(MapOf(map[string]setting{"b": {Value: port}, "a": {Value: AnyOf("x")}}), func(s setting) Any { return s.Value }), `["x",8080]`},
		{Concat(List[String]{}, texts, When(Not(on), texts), When(on, Strs("z"))), `["a","3","z"]`},
		{Concat(List[String]{}), `[]`},
		{Concat(texts, Variable(s, "more", Var[List[String]]{Optional: true})), `["a","3"]`},
		{Variable(s, "loose", Var[List[Any]]{Default: mixed}), `[3,"3",3,true]`},
		{Concat(texts, LookupOr(MapOf(map[string]List[String]{"a": texts}), given("b"), List[String]{})), `["a","3"]`},

		{ReplaceRegex(given("ab12"), `(\d)`, "[$1]"), `"ab[1][2]"`},
		{ReplaceRegex(given("a/b"), given("/|b"), "-"), `"a--"`},
	}
	for _, c := range [][3]string{
		{"https://h/api/x/api", "/api/", "/v2/"}, {"a//b", "//", "/"}, {"a/v1.0/v1x0/", "/v1.0/", "$1"}, {"a/*/b", "/*/", "/"},
		{"ab", "", "-"}, {"", "", "-"}, {`a\E.b\Eb`, `\E.`, "$0"},
	} {
		want := fmt.Sprintf("%q", strings.ReplaceAll(c[0], c[1], c[2]))
		all = append(all, meaning{Replace(given(c[0]), c[1], c[2]), want}, meaning{Replace(given(c[0]), given(c[1]), given(c[2])), want})
	}
	return append(all, meaning{Replace(given("/a/ /[a]/"), given("/[a]/"), "x"), `"/a/ x"`})
}

func TestValuesMeanWhatTheyDoInGo(t *testing.T) {
	var all []meaning
	g := synthtest.Synth(t, func(s *Scope) { all = meanings(s) })
	for i, m := range all {
		assert.Equal(t, m.want, synthtest.Value(g, JSONEncode(m.value)), "case %d", i)
	}
}
