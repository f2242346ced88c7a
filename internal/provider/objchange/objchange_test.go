package objchange

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/zclconf/go-cty/cty"
)

func TestProposedNew(t *testing.T) {
	for _, c := range []struct{ prior, config, want string }{
		{`absent`, `name = "a"`, `name = "a"`},
		{`id = 1`, `absent`, `absent`},
		{`id = 1, name = "a", size = 2`, ``, `id = 1, size = 2`},
		{`id = 1, size = 2`, `size = 3`, `id = 1, size = 3`},
		{`size = 2`, `size = later`, `size = later`},
		{`any = 1`, `any = ["a"]`, `any = ["a"]`},
		{`settings = {id = 1, size = 2}`, ``, `settings = {id = 1, size = 2}`},
		{`settings = {id = 1, name = "a"}`, ``, ``},
		{`settings = {id = 1, name = "a"}`, `settings = {}`, `settings = {id = 1}`},
		{`single = {id = 1}`, ``, ``},
		{``, `single = {name = "a"}`, `single = {name = "a"}`},
		{`list = [{id = 1, name = "a"}]`, `list = [{name = "b"}, {name = "a"}]`, `list = [{id = 1, name = "b"}, {name = "a"}]`},
		{`list = [{id = 1}]`, `list = later`, `list = later`},
		{`byname = {a = {id = 1}, b = {id = 2}}`, `byname = {b = {}, c = {}}`, `byname = {b = {id = 2}, c = {}}`},
		{`set = [{id = 1, name = "a"}, {id = 2, name = "b"}]`, `set = [{name = "b"}, {name = "c"}]`, `set = [{id = 2, name = "b"}, {name = "c"}]`},
		{`set = [{id = 1, name = "a", size = 1}]`, `set = [{name = "a", size = 2}]`, `set = [{name = "a", size = 2}]`},
		{`set = [{id = 1, size = 1}]`, `set = [{size = 1}, {}]`, `set = [{id = 1, size = 1}, {}]`},
		{`set = [{id = 1, name = "a"}]`, `set = [{name = later}]`, `set = [{name = later}]`},
	} {
		assertObject(t, c.want, ProposedNew(thing, object(t, c.prior), object(t, c.config)), c)
	}
}

func TestPlannedDataLeavesUnsetComputedAttributesUnknown(t *testing.T) {
	assertObject(t, `id = later, size = 1, settings = later, list = [{id = later, size = later}]`,
		PlannedData(thing, object(t, `size = 1, list = [{}]`)), nil)
}

func TestIgnoreChanges(t *testing.T) {
	for _, c := range []struct{ path, prior, config, want string }{
		{`name`, `absent`, `name = "b"`, `name = "b"`},
		{`name`, `name = "a", size = 1`, `name = later, size = 2`, `name = "a", size = 2`},
		{`name`, ``, `name = "b"`, ``},
		{`tags["k"]`, `tags = {k = 1, o = 1}`, `tags = {k = 2, o = 2}`, `tags = {k = 1, o = 2}`},
		{`tags.k`, `tags = {k = 1}`, `tags = {o = 2}`, `tags = {k = 1, o = 2}`},
		{`tags["k"]`, `tags = {o = 1}`, `tags = {k = 2, o = 1}`, `tags = {o = 1}`},
		{`tags["k"]`, `tags = {k = 1}`, ``, `tags = {k = 1}`},
		{`tags["k"]`, `tags = {o = 1}`, ``, ``},
		{`tags["k"]`, ``, ``, ``},
		{`tags["k"]`, `tags = {k = 1}`, `tags = later`, `tags = later`},
		{`list[0].name`, `list = [{name = 1}, {name = 1}]`, `list = [{name = 2}, {name = 2}]`, `list = [{name = 1}, {name = 2}]`},
		{`list[1].name`, `list = [{name = 1}]`, `list = [{}, {name = 2}]`, `list = [{}, {name = 2}]`},
		{`single.name`, `single = {name = 1}`, ``, ``},
		{`any.a.b`, `any = {a = {b = 1}}`, `any = {a = {b = "x", c = 2}}`, `any = {a = {b = 1, c = 2}}`},
	} {
		assertObject(t, c.want, IgnoreChanges(object(t, c.prior), object(t, c.config), paths(t, c.path)), c)
	}
}

func TestIgnoreAll(t *testing.T) {
	config := object(t, `name = "b"`)
	assertObject(t, `name = "b"`, IgnoreAll(thing, object(t, "absent"), config), nil)
	assertObject(t, `name = "a", size = 1, set = [{name = "a"}]`,
		IgnoreAll(thing, object(t, `id = 1, name = "a", size = 1, set = [{id = 1, name = "a"}]`), config), nil)
}

func TestCheckPlan(t *testing.T) {
	for _, c := range []struct{ prior, config, planned, blamed string }{
		{`absent`, `name = "a"`, `name = "a", id = later, size = 3, settings = later`, ""},
		{`name = "A"`, `name = "a"`, `name = "A"`, ""},
		{`absent`, `token = "t"`, ``, ""},
		{`absent`, `name = later`, `name = later`, ""},
		{`absent`, `list = later`, `list = later`, ""},
		{`absent`, `set = [{name = 1}]`, `set = [{name = 1, id = later}]`, ""},
		{`absent`, `name = "a"`, `name = "b"`, "name"},
		{`absent`, `name = "a"`, `name = later`, "name"},
		{`absent`, `name = later`, `name = "a"`, "name"},
		{`name = "a"`, ``, `name = "a"`, "name"},
		{`absent`, `size = 1`, `size = 2`, "size"},
		{`absent`, ``, `tags = {}`, "tags"},
		{`absent`, `settings = {name = 1}`, `settings = {name = 2}`, "settings.name"},
		{`absent`, `list = [{}]`, `list = [{}, {}]`, "list"},
		{`absent`, `list = [{}]`, `list = later`, "list"},
		{`absent`, `list = [{}, {name = 1}]`, `list = [{}, {}]`, "list[1].name"},
		{`absent`, `byname = {a = {}}`, `byname = {b = {}}`, `byname["a"]`},
		{`absent`, `set = [{}]`, `set = [later]`, "set"},
		{`absent`, ``, `single = {}`, "single"},
	} {
		assertBlames(t, c.blamed, CheckPlan(thing, object(t, c.prior), object(t, c.config), object(t, c.planned)), c)
	}
}

func withName(v, name cty.Value) cty.Value {
	members := v.AsValueMap()
	members["name"] = name
	return cty.ObjectVal(members)
}

func TestRefinements(t *testing.T) {
	refined := withName(thing.Empty(), cty.UnknownVal(cty.String).Refine().NotNull().StringPrefixFull("a-").NewValue())
	assert.Empty(t, CheckPlan(thing, object(t, "absent"), refined, object(t, `name = later`)), "a provider may drop them")
	assert.Empty(t, CheckCompatible(thing, refined, object(t, `name = "a-1"`)))
	assertBlames(t, "name", CheckCompatible(thing, refined, object(t, `name = "b-1"`)), nil)
	assertBlames(t, "name", CheckCompatible(thing, refined, object(t, ``)), nil)
}

func TestCheckCompatible(t *testing.T) {
	for _, c := range []struct{ planned, actual, blamed string }{
		{`id = later, any = later, list = later`, `id = 1, any = [1], list = [{}]`, ""},
		{`id = later`, `id = later`, ""},
		{`id = later`, ``, ""},
		{`zones = ["a", later]`, `zones = ["a"]`, ""},
		{`zones = ["a", later]`, `zones = ["a", "b"]`, ""},
		{`set = [{name = 1, id = later}, {name = 2, id = later}]`, `set = [{name = 1, id = 9}, {name = 2, id = 8}]`, ""},
		{`zones = ["a", later]`, `zones = ["a", "b", "c"]`, "zones"},
		{`zones = ["a", later]`, `zones = ["b", "c"]`, "zones"},
		{`name = "hunter2"`, `name = "hunter3"`, "name"},
		{`name = "a"`, `name = later`, "name"},
		{`name = "a"`, ``, "name"},
		{``, `tags = {}`, "tags"},
		{`tags = {hunter2 = 1}`, `tags = {b = 1}`, "tags"},
		{`tags = {a = 1}`, `tags = {a = 1, b = 1}`, "tags"},
		{`any = 1`, `any = "1"`, "any"},
		{`list = [{}]`, `list = [{}, {}]`, "list"},
		{`list = [{name = 1}]`, `list = [{name = 2}]`, "list[0].name"},
		{`set = [{name = 1, id = later}]`, `set = [{name = 2, id = 1}]`, "set"},
		{`single = {}`, ``, "single"},
	} {
		problems := CheckCompatible(thing, object(t, c.planned), object(t, c.actual))
		assertBlames(t, c.blamed, problems, c)
		assert.NotContains(t, problems.Error(), "hunter")
	}
}

func TestRequiresReplace(t *testing.T) {
	candidates := paths(t, "id", "name", "name", "size", "token", `tags.k`, `single["name"]`, "list[0].name")
	prior := object(t, `id = 1, name = "a", size = 1, tags = {k = 1}, single = {name = 1}`)
	planned := object(t, `id = later, name = "b", size = 1, single = {name = 1}, list = [{}]`)
	kept, problems := RequiresReplace(thing, prior, planned, candidates)
	assert.Empty(t, problems)
	assert.Equal(t, []string{"id", "name", "token", "tags.k"}, spelled(kept))

	kept, problems = RequiresReplace(thing, object(t, "absent"), planned, candidates)
	assert.Empty(t, problems)
	assert.Empty(t, kept)

	_, problems = RequiresReplace(thing, prior, planned, paths(t, "list[3]"))
	assertBlames(t, "list[3]", problems, nil)
}

func TestEqual(t *testing.T) {
	assert.True(t, Equal(object(t, `size = 1.0`), object(t, `size = 1`)))
	assert.True(t, Equal(cty.NullVal(cty.String), cty.NullVal(cty.DynamicPseudoType)))
	assert.False(t, Equal(object(t, `id = later`), object(t, `id = later`)))
	assert.False(t, Equal(object(t, `tags = {}`), object(t, ``)))
}

func TestSensitivePathsSurviveMarking(t *testing.T) {
	v := object(t, `logins = [{password = "a"}, {}], keys = [{password = "b"}]`)
	sensitive := SensitivePaths(thing, v)
	assert.Equal(t, []string{"keys", "logins[0].password", "logins[1].password"}, spelled(sensitive))

	bare, marked := Unmark(Mark(v, append(paths(t, "list[4].name"), sensitive...)))
	assert.True(t, v.RawEquals(bare))
	assert.True(t, SamePaths(sensitive, marked))
	assert.False(t, SamePaths(sensitive, marked[1:]))
}

func TestWriteOnly(t *testing.T) {
	v := object(t, `token = "a", logins = [{token = "b", password = "c"}]`)
	assert.Len(t, CheckWriteOnly(thing, v), 2)
	assertObject(t, `logins = [{password = "c"}]`, NullWriteOnly(thing, v), nil)
	assert.Empty(t, CheckWriteOnly(thing, NullWriteOnly(thing, v)))
}

func BenchmarkProposedNewWithALargeSet(b *testing.B) {
	for _, size := range []int{100, 1000} {
		var prior, config strings.Builder
		for i := range size {
			fmt.Fprintf(&prior, "{id = %d, name = %[1]d},", i)
			fmt.Fprintf(&config, "{name = %d},", i)
		}
		before, written := object(b, "set = ["+prior.String()+"]"), object(b, "set = ["+config.String()+"]")
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				ProposedNew(thing, before, written)
			}
		})
	}
}
