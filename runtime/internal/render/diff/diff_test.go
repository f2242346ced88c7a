package diff

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

type attrs = map[string]cty.Value

var str = cty.StringVal

func strs(texts ...string) []cty.Value {
	var values []cty.Value
	for _, text := range texts {
		values = append(values, str(text))
	}
	return values
}

func secret(text string) cty.Value { return str(text).Mark(marks.Sensitive) }

func printed(t *testing.T, o Object) string {
	t.Helper()
	var text strings.Builder
	w := style.NewWriter(&text, false)
	o.Header = "r"
	PrintChange(w, o)
	require.NoError(t, w.Flush())
	return "\n" + text.String()
}

func update(t *testing.T, before, after attrs, forced ...cty.Path) string {
	t.Helper()
	return printed(t, Object{Symbol: Update, Before: cty.ObjectVal(before), After: cty.ObjectVal(after), ReplacePaths: forced})
}

func TestScalars(t *testing.T) {
	null := cty.NullVal(cty.String)
	assert.Equal(t, `
  ~ r {
      + added = ""
      ~ arn   = "a" -> (known after apply)
      - gone  = "x" -> null
        id    = "i"
      ~ size  = 1 -> 0.5 # forces replacement
        # (1 unchanged attribute hidden)
    }
`, update(t,
		attrs{"id": str("i"), "same": cty.True, "unset": null, "added": null, "gone": str("x"), "size": cty.NumberIntVal(1), "arn": str("a")},
		attrs{"id": str("i"), "same": cty.True, "unset": null, "added": str(""), "gone": null, "size": cty.NumberFloatVal(0.5), "arn": cty.UnknownVal(cty.String)},
		cty.GetAttrPath("size")))
}

func TestCollections(t *testing.T) {
	assert.Equal(t, `
  ~ r {
      ~ list = [
            # (1 unchanged element hidden)
            "b",
          + "x",
            "c",
            # (1 unchanged element hidden)
        ]
      ~ map  = {
          ~ "k 1" = "a" -> "b"
            # (1 unchanged element hidden)
        }
      ~ set  = [
          - "a",
          + "c",
            # (1 unchanged element hidden)
        ]
    }
`, update(t,
		attrs{"list": cty.ListVal(strs("a", "b", "c", "d")), "set": cty.SetVal(strs("a", "b")), "map": cty.MapVal(attrs{"k 1": str("a"), "z": str("z")})},
		attrs{"list": cty.ListVal(strs("a", "b", "x", "c", "d")), "set": cty.SetVal(strs("b", "c")), "map": cty.MapVal(attrs{"k 1": str("b"), "z": str("z")})}))
}

func TestTextAndJSON(t *testing.T) {
	assert.Equal(t, `
  ~ r {
      ~ policy = jsonencode(
          ~ {
              ~ Effect = "Deny" -> "Allow"
                # (1 unchanged attribute hidden)
            }
        )
      ~ script = <<-EOT
            one
          - two
          + \x1b[2Jtwo
        EOT # final newline removed
    }
`, update(t,
		attrs{"script": str("one\ntwo\n"), "policy": str(`{"Effect":"Deny","Sid":1}`)},
		attrs{"script": str("one\n\x1b[2Jtwo"), "policy": str(`{"Sid":1,"Effect":"Allow"}`)}))
}

func TestNestedBlocks(t *testing.T) {
	rule := &schema.Block{Attributes: map[string]*schema.Attribute{"port": {Type: cty.Number}}}
	block := &schema.Block{Blocks: map[string]*schema.NestedBlock{"rule": {Block: rule, Nesting: schema.List}}}
	rules := func(ports ...int64) cty.Value {
		var list []cty.Value
		for _, port := range ports {
			list = append(list, cty.ObjectVal(attrs{"port": cty.NumberIntVal(port)}))
		}
		return cty.ObjectVal(attrs{"rule": cty.ListVal(list)})
	}
	assert.Equal(t, `
-/+ r {
      ~ rule {
          ~ port = 80 -> 81 # forces replacement
        }
      + rule {
          + port = 443
        }

        # (1 unchanged block hidden)
    }
`, printed(t, Object{
		Symbol: DeleteThenCreate, Schema: block, Before: rules(22, 80), After: rules(22, 81, 443),
		ReplacePaths: []cty.Path{cty.GetAttrPath("rule").IndexInt(1).GetAttr("port")},
	}))
}

func TestSecretsAreHiddenOnBothSides(t *testing.T) {
	list := func(values ...cty.Value) cty.Value { return cty.ListVal(values) }
	for name, c := range map[string]struct{ before, after attrs }{
		"was secret":        {attrs{"a": secret("hunter2")}, attrs{"a": str("plain")}},
		"becomes secret":    {attrs{"a": str("hunter2")}, attrs{"a": secret("other")}},
		"moves in a list":   {attrs{"a": list(secret("hunter2"), str("b"))}, attrs{"a": list(str("b"), str("c"), str("hunter2"))}},
		"copied":            {attrs{"a": secret("hunter2"), "b": str("hunter2")}, attrs{"a": str("x"), "b": str("x")}},
		"copied into text":  {attrs{"a": secret("hunter2-hunter3"), "b": str("db://me:hunter2-hunter3@host")}, attrs{"a": str("x"), "b": str("x")}},
		"copied into lines": {attrs{"a": secret("hunter2-hunter3"), "b": str("one\nhunter2-hunter3\n")}, attrs{"a": str("x"), "b": str("one\ntwo\n")}},
		"changes shape":     {attrs{"a": list(secret("hunter2"))}, attrs{"a": cty.ObjectVal(attrs{"b": str("c")})}},
		"becomes unknown":   {attrs{"a": list(secret("hunter2"))}, attrs{"a": cty.UnknownVal(cty.List(cty.String))}},
		"key of secret map": {attrs{"a": cty.MapVal(attrs{"hunter2": str("v")}).Mark(marks.Sensitive)}, attrs{"a": cty.MapValEmpty(cty.String)}},
	} {
		text := update(t, c.before, c.after)
		assert.NotContains(t, text, "hunter2", name)
		assert.Contains(t, text, "(sensitive value)", name)
	}
}

// randomValue puts the word "hunter2" only below a mark.
func randomValue(r *rand.Rand, depth int, marked bool) cty.Value {
	if !marked && r.IntN(6) == 0 {
		return randomValue(r, depth, true).Mark(marks.Sensitive)
	}
	text := func() string {
		if marked {
			return "hunter2"
		}
		return []string{"", "a", "b", "a\nb\n", "b\nc", `{"a":[1,null]}`, `{"a":[2]}`, "[1]"}[r.IntN(8)]
	}
	parts, members := []cty.Value{}, attrs{}
	for i := range r.IntN(4) * min(depth, 1) {
		parts = append(parts, randomValue(r, depth-1, marked))
		members["k"+strconv.Itoa(i)] = parts[i]
	}
	choices := []cty.Value{
		str(text()), str(text()), cty.NumberIntVal(r.Int64N(2)), cty.NullVal(cty.String), cty.NullVal(cty.DynamicPseudoType), cty.MapValEmpty(cty.String),
		cty.TupleVal(parts), cty.TupleVal(parts), cty.ObjectVal(members), cty.ObjectVal(members),
		cty.SetVal(strs(text(), text())), cty.ListVal(strs(text(), text())), cty.MapVal(attrs{"k0": str(text())}),
	}
	return choices[r.IntN(len(choices))]
}

func TestRandomChangesShowAndKeepTheirSecrets(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		before, after := randomValue(r, 3, false), randomValue(r, 3, false)
		if r.IntN(10) == 0 {
			after = cty.TupleVal([]cty.Value{after, cty.DynamicVal})
		}
		text := update(t, attrs{"a": before}, attrs{"a": after})
		require.NotContains(t, text, "hunter2", "%#v\n%#v", before, after)
		if changed := !before.RawEquals(after) && (!before.IsNull() || !after.IsNull()); changed {
			require.Regexp(t, `[-+~] a = `, text, "%#v\n%#v", before, after)
		}
	}
}

func TestLongListsAlign(t *testing.T) {
	var before, after []string
	for i := range 5000 {
		before = append(before, strconv.Itoa(i))
		if i%1000 != 1 {
			after = append(after, strconv.Itoa(i))
		}
	}
	text := update(t, attrs{"a": cty.ListVal(strs(before...))}, attrs{"a": cty.ListVal(strs(after...))})
	for i := 1; i < 5000; i += 1000 {
		assert.Contains(t, text, fmt.Sprintf(`- "%d",`, i))
	}
	assert.Equal(t, 5, strings.Count(text, `- "`))
	assert.NotContains(t, text, `+ "`)
}
