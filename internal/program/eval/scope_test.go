package eval

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// things serves resources by name, and counts how often a whole one is asked for.
type things struct {
	Unknowns
	resources  map[string]cty.Value
	wholeReads int
}

func (v *things) Resource(addr addrs.Resource) cty.Value {
	v.wholeReads++
	return v.resources[addr.Name]
}

func (v *things) Instance(addr addrs.Instance) (cty.Value, bool) {
	whole := v.resources[addr.Resource.Name]
	if !whole.Type().IsTupleType() || whole.HasIndex(addr.Key.Value()).False() {
		return cty.NilVal, false
	}
	return whole.Index(addr.Key.Value()), true
}

func TestInstancesShareWhatDoesNotDependOnThem(t *testing.T) {
	values := &things{resources: map[string]cty.Value{"a": valueOf(t, `[{id = "x"}, {id = "y"}]`)}}
	e := parse(t, `[thing.a[count_index].id, [for o in thing.a : o.id][count_index], [for n in [5] : n + count_index][0]]`)
	scope := evaluator.Scope(values)
	for i, want := range []string{`["x", "x", 5]`, `["y", "y", 6]`} {
		got, problems := scope.Instance(Instance{Key: addrs.IntKey(i)}).Value(e)
		require.Empty(t, problems)
		assert.True(t, valueOf(t, want).RawEquals(got), "%#v", got)
	}
	assert.Equal(t, 1, values.wholeReads)

	_, problems := scope.Instance(Instance{Key: addrs.IntKey(2)}).Value(e)
	assert.ErrorContains(t, problems.Err(), "main.go:1: invalid index [2]")
}

func TestSymbols(t *testing.T) {
	e, scope := parse(t, `"${each_key}/${each_value}/${self.id}"`), evaluator.Scope(Unknowns{})
	got, problems := scope.Value(e)
	require.Empty(t, problems)
	assert.False(t, got.IsKnown())
	for _, id := range []string{"1", "2"} {
		self := cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal(id)})
		got, problems = scope.Instance(Instance{addrs.StringKey("k"), cty.True}).Self(self).Value(e)
		require.Empty(t, problems)
		assert.Equal(t, "k/true/"+id, got.AsString())
	}
}

func TestMissingAttributeBlamesTheBindings(t *testing.T) {
	_, problems := evaluator.Scope(&things{resources: map[string]cty.Value{"a": cty.EmptyObjectVal}}).Value(parse(t, "thing.a.id"))
	assert.ErrorContains(t, problems.Err(), `thing.a has no attribute "id"`)
	assert.ErrorContains(t, problems.Err(), "corbel gen")
}

func TestSecretsAreMarked(t *testing.T) {
	got, _ := evaluator.Scope(Unknowns{}).Value(&expr.Secret{Value: cty.True})
	assert.True(t, got.HasMark(marks.Sensitive))
}

func TestExpand(t *testing.T) {
	const later = "later"
	for _, c := range []struct{ forEach, count, keys, problem string }{
		{forEach: `{b = 1, a = local.unknown, c = sensitive(1)}`, keys: `["a"]["b"]["c"]`},
		{forEach: `toset(["b", "a"])`, keys: `["a"]["b"]`},
		{forEach: `toset([])`},
		{forEach: `local.unknown`, keys: later},
		{forEach: `toset(["a", local.unknown])`, keys: later},
		{forEach: `sensitive({a = 1})`, problem: "cannot be sensitive"},
		{forEach: `toset([sensitive("a")])`, problem: "cannot be sensitive"},
		{forEach: `null`, problem: "is null"},
		{forEach: `["a"]`, problem: "a map or a set of strings"},
		{forEach: `toset([1])`, problem: "must hold strings"},
		{forEach: `toset(["a", null])`, problem: "no null"},
		{count: `2`, keys: `[0][1]`},
		{count: `sensitive("1")`, keys: `[0]`},
		{count: `0`},
		{count: `local.unknown`, keys: later},
		{count: `-1`, problem: "whole number"},
		{count: `1.5`, problem: "whole number"},
		{count: `null`, problem: "whole number"},
		{count: `1e30`, problem: "at most 1000000"},
	} {
		r, text := program.Repetition{}, c.forEach+c.count
		if c.count != "" {
			r.Count = parse(t, text)
		} else {
			r.ForEach = parse(t, text)
		}
		instances, known, problems := evaluator.Scope(Unknowns{}).Expand(r)
		if c.problem != "" {
			assert.ErrorContains(t, problems.Err(), c.problem, text)
			continue
		}
		keys := ""
		for _, instance := range instances {
			keys += instance.Key.String()
		}
		if !known {
			keys = later
		}
		assert.Empty(t, problems, text)
		assert.Equal(t, c.keys, keys, text)
	}
}

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		holds, message, problem string
		known                   bool
	}{
		{`true`, `"no"`, "", true},
		{`local.unknown`, `"no"`, "", false},
		{`sensitive(false)`, `"too small"`, "main.go:9: a condition does not hold: too small", true},
		{`false`, `local.unknown`, "main.go:9: a condition does not hold", true},
		{`false`, `"is ${sensitive("x")}"`, "main.go:9: a condition does not hold\n  Its message is withheld because it holds a sensitive value.", true},
		{`null`, `"no"`, "main.go:9: a condition must be true or false", false},
	} {
		condition := program.Condition{Holds: parse(t, c.holds), Message: parse(t, c.message), Pos: diag.Pos{File: "main.go", Line: 9}}
		known, problems := evaluator.Scope(Unknowns{}).Check([]program.Condition{condition})
		assert.Equal(t, c.known, known, c.holds)
		assert.Equal(t, c.problem, problems.Error(), c.holds)
	}
}

func TestVariable(t *testing.T) {
	scope, v := evaluator.Scope(Unknowns{}), &program.Variable{Name: "ports", Type: cty.Map(cty.Number), Sensitive: true}
	_, problems := scope.Variable(v, cty.NilVal)
	assert.ErrorContains(t, problems.Err(), "--var ports=VALUE")

	_, problems = scope.Variable(v, valueOf(t, `{hunter2 = "x"}`))
	assert.ErrorContains(t, problems.Err(), "var.ports: the value is not a valid map of number")
	assert.NotContains(t, problems.Error(), "hunter2")

	v.Default = parse(t, `{a = sensitive(1)}`)
	for want, given := range map[string]cty.Value{`{a = 1}`: cty.NilVal, `{b = 2}`: valueOf(t, `{b = "2"}`)} {
		got, problems := scope.Variable(v, given)
		require.Empty(t, problems)
		assert.True(t, valueOf(t, "sensitive(tomap("+want+"))").RawEquals(got), "%#v", got)
	}
}
