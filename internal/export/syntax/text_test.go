package syntax_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/corbel-iac/corbel/internal/export/syntax"
)

// write puts e into a block, where it is indented.
func write(e syntax.Expr) string {
	var page syntax.Page
	page.Block("block", nil, func() { page.Attribute("value", e) })
	return page.String() + "\n"
}

// parse reads back what write wrote, which must be formatted.
func parse(t testing.TB, text string) hclsyntax.Expression {
	t.Helper()
	file, problems := hclsyntax.ParseConfig([]byte(text), "test.tf", hcl.InitialPos)
	require.Empty(t, problems, text)
	require.Equal(t, string(hclwrite.Format([]byte(text))), text)
	return file.Body.(*hclsyntax.Body).Blocks[0].Body.Attributes["value"].Expr
}

// requireValue evaluates e with the variable hole set to "<hole>".
func requireValue(t testing.TB, want cty.Value, e syntax.Expr) {
	t.Helper()
	text := write(e)
	got, problems := parse(t, text).Value(&hcl.EvalContext{
		Variables: map[string]cty.Value{"hole": cty.StringVal("<hole>")},
		Functions: map[string]function.Function{"coalesce": stdlib.CoalesceFunc},
	})
	require.Empty(t, problems, text)
	require.True(t, want.RawEquals(got), "want %#v\ngot  %#v\nfrom %s", want, got, text)
}

// requireTemplate checks texts with a hole between each two, in every place that has a layout of its own.
func requireTemplate(t testing.TB, texts ...string) {
	t.Helper()
	var template syntax.Template
	for i, text := range texts {
		if i > 0 {
			template.Interpolate(syntax.Raw("hole"))
		}
		template.Text(cty.NormalizeString(text))
	}
	e, want := template.Expr(), cty.StringVal(strings.Join(texts, "<hole>"))
	requireValue(t, want, e)
	requireValue(t, want, syntax.Call("coalesce", []syntax.Expr{e}, false))
	requireValue(t, cty.TupleVal([]cty.Value{want}), syntax.List(e))
	key := cty.NormalizeString(texts[0])
	requireValue(t, cty.ObjectVal(map[string]cty.Value{key: want}), syntax.Object(syntax.Member{Key: syntax.Key(key), Value: e}))
}

var textPieces = []string{
	"$", "$", "%", "{", "{", "}", "${", "%{", "~", `"`, `\`, "\n", "\n", "\n", "a\n", "b\n", "\r", "\r\n", "\t", " ", "  ",
	"EOT", "EOT\n", "EOT2\n", "<<", "#", "//", "/*", "a", "n", "u0041", "for", "null", "-", "1", ".",
	"é", "\u0301", "\u00a0", "\u2028", "\u0085", "\ufeff", "\u200d", "\x00", "\x7f", "日本", "😀", "\U000e0001", "\u0600", "\ufffd",
}

func TestRandomTextSurvives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 4000 {
		// Half of the rounds leave out the rarer pieces, most of which rule out a heredoc.
		pieces := textPieces[:len(textPieces)-round%2*14]
		texts := make([]string, 1+random.IntN(3))
		for i := range texts {
			for range random.IntN(8) {
				texts[i] += pieces[random.IntN(len(pieces))]
			}
		}
		texts[len(texts)-1] += []string{"", "\n", "x\n"}[random.IntN(3)]
		requireTemplate(t, texts...)
	}
}

func FuzzText(f *testing.F) {
	f.Add("$${a}\n  %%{b}$", "\nEOT\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		before, after = strings.ToValidUTF8(before, ""), strings.ToValidUTF8(after, "")
		requireTemplate(t, before+after)
		requireTemplate(t, before, after)
	})
}

func TestTextLayout(t *testing.T) {
	for text, want := range map[string]string{
		"one line\n":         `"one line\n"`,
		"no\nfinal newline":  `"no\nfinal newline"`,
		"crlf\r\nlines\r\n":  `"crlf\r\nlines\r\n"`,
		"trailing \nspace\n": `"trailing \nspace\n"`,
		"${a} %{b}":          `"$${a} %%{b}"`,
		"a\n\n  \"b\"\n":     "<<-EOT\n    a\n\n      \"b\"\n  EOT",
		"  all\n  in\n":      "<<EOT\n  all\n  in\nEOT",
		"a\nEOT\n":           "<<-EOT2\n    a\n    EOT\n  EOT2",
	} {
		assert.Equal(t, "block {\n  value = "+want+"\n}\n", write(syntax.String(text)))
	}
}

func TestLoneInterpolationYieldsAString(t *testing.T) {
	var template syntax.Template
	template.Interpolate(syntax.Raw("1"))
	requireValue(t, cty.StringVal("1"), template.Expr())
}
