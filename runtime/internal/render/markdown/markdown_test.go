package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// change edits the attribute "value", or takes it over from another change.
func change(name, key string, action plan.Action, after cty.Value, from *plan.Change) *plan.Change {
	addr := addrs.Resource{Type: "x_thing", Name: name}.Instance(addrs.NoKey)
	if key != "" {
		addr.Key = addrs.StringKey(key)
	}
	object := func(value cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"value": value}) }
	c := &plan.Change{Addr: addr.Current(), Action: action, Before: object(cty.StringVal("old")), After: object(after)}
	link := &plan.Link{Addr: addr, Action: action, Ground: plan.Edited, Attribute: "value", Decides: true, Pos: "main.go:7"}
	switch {
	case action == plan.Create:
		c.Before, link.Ground = cty.NullVal(c.Before.Type()), plan.Added
	case action == plan.Delete:
		c.After, link.Ground, link.Pos = cty.NullVal(c.Before.Type()), plan.Dropped, ""
	case from != nil:
		link.Ground = plan.Follows
		link.Follow(from.Why.Links[0])
	}
	c.Why = plan.Why{Pos: link.Pos, Links: []*plan.Link{link}}
	return c
}

func render(changes ...*plan.Change) string {
	return Plan(&plan.Plan{Changes: changes, State: state.New()})
}

func TestCountsComeFirstAndLossesOnTop(t *testing.T) {
	value := cty.StringVal("new")
	replaced := change("c", "", plan.DeleteThenCreate, value, nil)
	text := render(change("a", "", plan.Create, value, nil), change("b", "", plan.Update, value, replaced), replaced, change("d", "", plan.Delete, value, nil))
	table, rest, _ := strings.Cut(text, "```mermaid")
	assert.Equal(t, strings.ReplaceAll(`### Plan: 1 to destroy, 1 to replace, 1 to update, 1 to create

| Action | Resource |
|---|---|
| **destroy** | 'x_thing.d'<br>because it is no longer in the program |
| **replace** | 'x_thing.c' at 'main.go:7'<br>because 'value' changed ('main.go:7') |
| update | 'x_thing.b' at 'main.go:7'<br>because 'value' comes from 'x_thing.c', which is replaced because 'value' changed ('main.go:7') |
| create | 'x_thing.a' at 'main.go:7' |

`, "'", "`"), table)
	assert.Contains(t, rest, `n1 -->|"value"| n2`)
	assert.Contains(t, rest, "<details><summary>update <code>x_thing.b</code></summary>\n\n```diff\n!   resource \"x_thing\" \"b\" {\n!       value = \"old\" -> \"new\"\n")
	assert.Equal(t, "### No changes\n\n", render())
}

func TestUsersTextStaysText(t *testing.T) {
	const text = "a|b\\|c `` @octocat #1 <b>x</b>\n```\n- y\n</details>"
	source := change("a", text, plan.DeleteThenCreate, cty.StringVal(text), nil)
	rendered := render(source, change(`b"]-->x`, "", plan.Update, cty.StringVal("hunter2").Mark(marks.Sensitive), source))
	assert.Contains(t, rendered, "| ```` x_thing.a[\"a\\|b\\\\\\u007cc `` @octocat #1 <b>x</b>\\n```\\n- y\\n</details>\"] ```` at ")
	assert.Contains(t, rendered, "&lt;b&gt;x&lt;/b&gt;\\n```\\n- y\\n&lt;/details&gt;&#34;]</code></summary>\n\n````diff\n")
	assert.Contains(t, rendered, `n1["x_thing.b#34;#93;#45;#45;#62;x<br>`)
	assert.NotContains(t, rendered, "hunter2")
	assert.NotRegexp(t, `(?m)^- +y`, rendered, "text is not taken for a sign")
}

func TestALargePlanFitsAndSaysWhatWasCut(t *testing.T) {
	many := func(n int, action plan.Action, value string) (changes []*plan.Change) {
		for i := range n {
			changes = append(changes, change(fmt.Sprint(action, i), "", action, cty.StringVal(value), nil))
		}
		return changes
	}
	long := strings.Repeat("línea\n", 20_000)
	for cut, changes := range map[string][]*plan.Change{
		`rows and diffs of \d+ changes \(\d+ to create\)`:               slices.Concat(many(3000, plan.Create, "v"), many(300, plan.Delete, "v")),
		`rows and diffs of \d+ changes \(\d+ to destroy, 5 to update\)`: slices.Concat(many(5, plan.Update, "v"), many(3000, plan.Delete, "v")),
		`\*\* part of 2 diffs\.`:                                        slices.Concat(many(2, plan.Create, long), many(2, plan.Delete, "v")),
		`\*\* part of 1 diff\.`:                                         {change("a", long, plan.Create, cty.StringVal(strings.Repeat("é", 100_000)), nil)},
		`\*\* \d+ diffs\.`:                                              many(400, plan.Create, "v"),
	} {
		text := render(changes...)
		require.LessOrEqual(t, len(text), MaxSize, cut)
		assert.True(t, utf8.ValidString(text), cut)
		assert.Regexp(t, cut, strings.SplitN(text, "\n", 4)[2])
		assert.Equal(t, strings.Count(text, "<details>"), strings.Count(text, "</details>"), cut)
	}
	assert.NotContains(t, render(many(100, plan.Create, "v")...), "Cut to fit")
}
