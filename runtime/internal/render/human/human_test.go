package human_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

func instance(name string) addrs.Instance {
	return addrs.Resource{Type: "x", Name: name}.Instance(addrs.NoKey)
}

func object(id string) cty.Value { return cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal(id)}) }

func TestRefactoringsAndDeferredWork(t *testing.T) {
	gone := cty.NullVal(object("").Type())
	p := &plan.Plan{
		Round: 1,
		Changes: []*plan.Change{
			{Addr: instance("adopted").Current(), Before: object("1"), After: object("1"), Import: &plan.Import{ID: "1"}},
			{Addr: instance("forgotten").Current(), Action: plan.Forget, Before: object("2"), After: gone},
			{Addr: instance("new").Current(), MovedFrom: instance("old"), Before: object("3"), After: object("3")},
			{Addr: addrs.Object{Instance: instance("new"), Deposed: "0000abcd"}, Action: plan.Delete, Before: object("4"), After: gone},
			{Addr: instance("same").Current(), Before: object("5"), After: object("5")},
		},
		Deferred: []*plan.Deferred{
			{Addr: instance("later").Declaration(), Reason: plan.InstancesUnknown, WaitsFor: []addrs.Declaration{instance("new").Declaration()}},
			{Addr: instance("next").Declaration(), Reason: plan.InstancesUnknown, WaitsFor: []addrs.Declaration{instance("new").Declaration()}},
		},
		Outputs: []*plan.OutputChange{
			{Name: "key", Action: plan.Update, Before: cty.StringVal("a").Mark(marks.Sensitive), After: cty.StringVal("b").Mark(marks.Sensitive)},
		},
	}
	assert.Equal(t, `Actions are shown with these symbols:
  - destroy
  . forget

Corbel will perform the following actions:

  # x.adopted will be imported
  # (imported from "1")
    resource "x" "adopted" {
        id = "1"
    }

  # x.forgotten will be removed from the state, but not destroyed
  . resource "x" "forgotten" {
        id = "2"
    }

  # x.old has moved to x.new
    resource "x" "new" {
        id = "3"
    }

  # x.new (deposed object 0000abcd) will be destroyed
  # (left over from a replacement that did not finish)
  - resource "x" "new" {
      - id = "4" -> null
    }

These will be planned in a later round, once this one is applied:

  # x.later is deferred
  # x.next is deferred
  # (because its ForEach keys or its Count are not known yet)
  # (waits for x.new)

Plan: 1 to import, 0 to add, 0 to change, 1 to destroy, 1 to move, 1 to forget. 2 resources deferred.

Changes to Outputs:
  ~ key = (sensitive value)
`, human.PlanText(p))
}

func TestRepeatedWarningsAreOneAndErrorsComeLast(t *testing.T) {
	problems := diag.List{diag.Errorf(diag.Pos{File: "a.go", Line: 1}, "too \x1b[2Jlong").On("x.a", "name").Mend("Shorten it.")}
	for i := range 12 {
		problems = append(problems, diag.Warnf(diag.Pos{File: "b.go", Line: 10 + i}, "deprecated").On("x.b"+strconv.Itoa(i), ""))
	}
	var text strings.Builder
	w := style.NewWriter(&text, false)
	human.Diagnostics(w, problems)
	require.NoError(t, w.Flush())

	first, rest, _ := strings.Cut(text.String(), "  at b.go:19, in x.b9\n")
	assert.Equal(t, 1, strings.Count(first, "Warning: deprecated\n"))
	assert.Equal(t, `  and in 2 more places

Error: too \x1b[2Jlong
  at a.go:1, in x.a, attribute name
  Shorten it.

`, rest)
}
