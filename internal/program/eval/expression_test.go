package eval

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program/funcs"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

type sample struct{ text, want string }

func samples(t testing.TB) []sample {
	content, err := os.ReadFile("testdata/expressions.txt")
	require.NoError(t, err)
	var all []sample
	for line := range strings.Lines(string(content)) {
		if at := strings.LastIndex(line, " => "); at >= 0 {
			all = append(all, sample{line[:at], strings.TrimSpace(line[at+len(" => "):])})
		}
	}
	return all
}

// variants rewrites each part of an expression, in turn, in each of the forms, where X stands for the part.
func variants(t testing.TB, text string, forms func(hclsyntax.Node) []string) []string {
	var all []string
	root := syntaxOf(t, text)
	// The text within quotes and the steps of a splat are not expressions of their own.
	inner := map[hclsyntax.Node]bool{root: true}
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		switch n := node.(type) {
		case *hclsyntax.TemplateExpr:
			for _, part := range n.Parts {
				literal, ok := part.(*hclsyntax.LiteralValueExpr)
				inner[part] = ok && literal.Val.Type() == cty.String
			}
		case *hclsyntax.ObjectConsKeyExpr:
			inner[n], inner[n.Wrapped] = true, true
			if quoted, ok := n.Wrapped.(*hclsyntax.TemplateExpr); ok {
				inner[quoted.Parts[0]] = true
			}
			return nil
		case *hclsyntax.SplatExpr:
			inner[n.Each], inner[n.Item] = true, true
		case hclsyntax.ChildScope, *hclsyntax.ParenthesesExpr:
			return nil
		}
		if at := node.Range(); !inner[node] {
			for _, form := range forms(node) {
				all = append(all, text[:at.Start.Byte]+strings.ReplaceAll(form, "X", text[at.Start.Byte:at.End.Byte])+text[at.End.Byte:])
			}
		}
		return nil
	})
	return all
}

func always(forms ...string) func(hclsyntax.Node) []string {
	return func(hclsyntax.Node) []string { return forms }
}

const typedUnknown = "tolist([X])[tonumber(local.unknown)]"

func TestExpressions(t *testing.T) {
	for _, s := range samples(t) {
		got, problems := evaluator.Scope(Unknowns{}).Value(parse(t, s.text))
		if s.want == "error" {
			assert.True(t, problems.HasErrors(), "%s gave %#v", s.text, got)
			assert.False(t, got.IsKnown(), s.text)
		} else if assert.Empty(t, problems, s.text) {
			assert.True(t, valueOf(t, s.want).RawEquals(got), "%s gave %#v", s.text, got)
		}
	}
}

func TestEveryFunctionAndOperatorHasASample(t *testing.T) {
	all := fmt.Sprint(samples(t))
	for name := range funcs.Names() {
		assert.Regexp(t, `\b`+name+`\(`, all)
	}
	for _, operator := range slices.Collect(maps.Keys(binaryOperators)) {
		assert.Contains(t, all, " "+operator+" ")
	}
}

func TestErrorsNeverQuoteASecret(t *testing.T) {
	const secret = "hunter2"
	forms := always(`sensitive("hunter2")`, `sensitive(["hunter2", "hunter2"])`, `[sensitive("hunter2")]`,
		`sensitive({hunter2 = "hunter2"})`, `sensitive([{hunter2 = 1}])`, `sensitive("%hunter2(")`, `sensitive("/hunter2(/")`)
	failed := 0
	for _, s := range samples(t) {
		if strings.Contains(s.text, "nonsensitive") {
			continue
		}
		for _, text := range variants(t, s.text, forms) {
			if _, problems := evaluator.Scope(Unknowns{}).Value(parse(t, text)); problems != nil {
				failed++
				assert.NotContains(t, problems.Error(), secret, text)
			}
		}
	}
	assert.Greater(t, failed, 1000)
}

// What is known at plan must still hold at apply, or the engine would blame a provider for the difference.
func TestUnknownsPromiseNothingFalse(t *testing.T) {
	holder := &schema.Block{Attributes: map[string]*schema.Attribute{"v": {Type: cty.DynamicPseudoType}}}
	object := func(text string) (cty.Value, bool) {
		v, problems := evaluator.Scope(Unknowns{}).Value(parse(t, "{v = "+text+"}"))
		v, _ = v.UnmarkDeep()
		return v, problems == nil
	}
	for _, s := range samples(t) {
		applied, ok := object(s.text)
		if !ok {
			continue
		}
		for _, text := range variants(t, s.text, always(typedUnknown)) {
			if planned, ok := object(text); ok {
				assert.Empty(t, objchange.CheckCompatible(holder, planned, applied), "%s gave %#v", text, planned)
			}
		}
	}
}

func TestWhereOpenTofuIsWrong(t *testing.T) {
	assert.False(t, valueOf(t, `matchkeys(["a"], ["x"], [local.unknown])`).IsKnown())
	assert.Equal(t, valueOf(t, `sensitive("1!")`), valueOf(t, `templatestring("$${a}!", sensitive({a = 1}))`))
}
