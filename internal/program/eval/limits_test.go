package eval

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/pack"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// input gives every variable one text.
type input struct {
	Unknowns
	text string
}

func (i input) Variable(string) cty.Value { return cty.StringVal(i.text) }

// laughs is YAML in which each level holds the one before ten times.
func laughs(levels int, leaf string) string {
	text := "l0: &l0 " + leaf + "\n"
	for i := range levels {
		text += fmt.Sprintf("l%d: &l%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*l%d,", i), 10))
	}
	return text
}

type excess struct{ name, expression, input, want string }

func excesses() []excess {
	const long = "longer than the limit of 32 MiB"
	// Gzip streams may follow one another.
	bomb := strings.Repeat(string(pack.Gzip(make([]byte, 1<<20))), 1000)
	return []excess{
		{"division", `1 / 0`, "", "infinite"},
		{"modulo", `tonumber("Inf") % 7`, "", "infinite"},
		{"power", `pow(10, 1000)`, "", "infinite"},
		{"product", `1e1000 * 1e1000`, "", "out of range"},
		{"exponent", `tonumber("1e-99999999")`, "", "out of range"},
		{"digits", `tonumber(local.in)`, strings.Repeat("1", 4<<20), "more than 10000 digits"},
		{"parseint", `parseint(local.in, 16)`, strings.Repeat("f", 4<<20), "more than 10000 digits"},
		{"indent", `indent(1e12, "a\nb")`, "", long},
		{"format", `format("%99999999999d", 1)`, "", long},
		{"formatlist", `formatlist("%999999s", range(1000))`, "", long},
		{"replace", `replace(local.in, "a", local.in)`, strings.Repeat("a", 100_000), long},
		{"pattern", `replace(local.in, "/./", local.in)`, strings.Repeat("a", 100_000), long},
		{"join", `join(local.in, range(1000))`, strings.Repeat("a", 100_000), long},
		{"text", `"` + strings.Repeat("${local.in}", 1000) + `"`, strings.Repeat("a", 1<<20), long},
		{"gzip", `base64gunzip(local.in)`, base64.StdEncoding.EncodeToString([]byte(bomb)), long},
		{"setproduct", `setproduct(range(1000), range(1000), range(1000))`, "", "more than 1000000 elements"},
		{"json number", `jsondecode("[1e999999]")`, "", "out of range"},
		{"json depth", `jsondecode(local.in)`, strings.Repeat("[", 4<<20), "nested more than 200"},
		{"yaml number", `yamldecode("a: .inf")`, "", "infinite"},
		{"yaml depth", `yamldecode(local.in)`, strings.Repeat("[", 4<<20), "nested more than 200"},
		{"yaml aliases", `yamldecode(local.in)`, laughs(30, "a"), "aliases add more than"},
		{"yaml bytes", `yamldecode(local.in)`, laughs(4, strings.Repeat("a", 10_000)), "aliases add more than"},
		{"template number", `templatestring("a$${1e99999999}", {})`, "", "out of range"},
		{"template call", `templatestring("\n$${indent(1e12, a)}", {a = sensitive("a")})`, "", "line 2 of the template: the text would be"},
		{"template depth", `templatefile("templates/self.tftpl", {})`, "", "more than 1024 levels"},
	}
}

// OpenTofu has no such limits, so a fallback would be a value that the export does not give.
func TestWhatIsPastALimitIsRefusedEvenUnderTry(t *testing.T) {
	for _, c := range excesses() {
		for _, form := range []string{"%s", "try([%s], 1)", "can(%s)"} {
			_, problems := evaluator.Scope(input{text: c.input}).Value(parse(t, fmt.Sprintf(form, c.expression)))
			assert.ErrorContains(t, problems.Err(), c.want, c.name)
		}
	}
}

func TestWhatIsWithinTheLimitsIsWorkedOut(t *testing.T) {
	for text, in := range map[string]string{
		`(true ? 1 : 1 / 0) == 1`:               "",
		`try(1, 1 / 0) == 1`:                    "",
		`1e600 * 1e600 > 1e1199`:                "",
		`length(yamldecode(local.in).l3) == 10`: laughs(3, "a"),
		`length(jsondecode(local.in)) == 1`:     strings.Repeat("[", 200) + strings.Repeat("]", 200),
		`length(yamldecode(local.in)) == 1`:     strings.Repeat("[", 200) + strings.Repeat("]", 200),
		`replace(local.in, "aa", "") == ""`:     strings.Repeat("a", funcs.MaxText+2),
		`format("%%99999999999d") != ""`:        "",
	} {
		value, problems := evaluator.Scope(input{text: in}).Value(parse(t, text))
		require.Empty(t, problems, text)
		assert.Equal(t, cty.True, value, text)
	}
}

func BenchmarkRefusal(b *testing.B) {
	for _, c := range excesses() {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			e := parse(b, c.expression)
			for b.Loop() {
				_, problems := evaluator.Scope(input{text: c.input}).Value(e)
				require.NotEmpty(b, problems)
			}
		})
	}
}
