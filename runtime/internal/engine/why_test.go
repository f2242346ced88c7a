package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
)

var (
	ownPosition = regexp.MustCompile(`stack_test\.go:\d+`)
	folders     = regexp.MustCompile(`[^ (]*/(\w+\.tf)`)
)

// reasons gives the explanations of a plan by address, without backticks and with short positions.
func reasons(p *plan.Plan) map[string]string {
	all := map[string]string{}
	for _, c := range p.Changes {
		if text := strings.Join(human.Terminal.Reasons(c), "; "); text != "" {
			text = strings.NewReplacer("`", "", "fake_thing.", "").Replace(folders.ReplaceAllString(text, "$1"))
			all[strings.ReplaceAll(c.Addr.String(), "fake_thing.", "")] = ownPosition.ReplaceAllString(text, "HERE")
		}
	}
	return all
}

// loaded declares a root and the module ./m in HCL, with EDIT replaced.
func loaded(t *testing.T, root, module, edit string) declarations {
	const requirements = "\nterraform {\n required_providers {\n fake = { source = \"example.com/test/fake\" }\n }\n}\n"
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "m"), 0o755))
	for name, text := range map[string]string{"main.tf": root, "m/m.tf": module} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "EDIT", edit)+requirements), 0o644))
	}
	return func(s *infra.Scope) { tf.Include(s, dir) }
}

func TestAKnockOnChangeNamesItsChain(t *testing.T) {
	s := newStack(t)
	p := func(key, tag string) declarations {
		return func(s *infra.Scope) {
			a := thing(s, "a", Thing{Key: str(key), Value: str(tag)})
			b := thing(s, "b", Thing{Key: a.ID})
			thing(s, "c", Thing{Value: b.ID}, infra.CreateBeforeDestroy())
			thing(s, "d", Thing{Value: a.Value})
			thing(s, "e", Thing{Key: a.Name, Value: infra.Format("%s-%s", a.Name, tag)})
			thing(s, "f", Thing{}, infra.ReplaceTriggeredBy(a.Name, b.ID))
		}
	}
	s.apply(p("1", "x"))
	planned := s.plan(p("2", "y"))
	const a = "a, which is replaced because key changed (HERE)"
	want := map[string]string{
		"a": "because key changed (HERE)",
		"b": "because key comes from " + a,
		"c": "because value comes from b, which is replaced because key comes from " + a,
		"d": "because value comes from a, whose value changed (HERE)",
		"e": "because value changed (HERE, from a)",
		"f": "because its replace trigger watches b, which is replaced because key comes from " + a,
	}
	assert.Equal(t, want, reasons(planned))
	text := human.PlanText(planned)
	assert.Equal(t, 2, strings.Count(text, "the new object is made first, because `fake_thing.c` depends on it and has CreateBeforeDestroy (stack_test.go:"))

	file := filepath.Join(t.TempDir(), "tfplan")
	require.NoError(t, plan.Save(file, planned))
	saved, err := plan.Load(t.Context(), file, nil)
	require.NoError(t, err)
	assert.Equal(t, text, human.PlanText(saved))
}

func TestAChainLeadsThroughNamedValuesToTheRightInstance(t *testing.T) {
	s := newStack(t)
	const root = `resource "fake_thing" "a" {
  for_each = { x = "1", y = "EDIT", z = "${"EDIT"}!" }
  name     = "a${each.key}"
  key      = each.value
}
locals {
  ids    = { for k, a in fake_thing.a : k => a.id }
  config = merge({ fixed = "f" }, local.ids)
}
module "m" {
  source   = "./m"
  for_each = toset(["x", "z"])
  name     = each.key
  parent   = local.config[each.key]
  size     = each.key == "x" ? "EDIT" : "0"
}
resource "fake_thing" "last" {
  name  = "last"
  key   = local.config.fixed
  value = module.m["z"].id
}
data "fake_look" "l" { name = fake_thing.a["y"].id }
resource "fake_thing" "reader" {
  name  = "reader"
  value = data.fake_look.l.output
}`
	const module = `variable "name" {}
variable "parent" {}
variable "size" {}
resource "fake_thing" "in" {
  name  = "in${var.name}"
  key   = var.parent
  value = var.size
}
output "id" { value = fake_thing.in.id }`
	s.apply(loaded(t, root, module, "1"))
	const edited = ", which is replaced because key changed (main.tf:4)"
	const inner = `because key comes from a["z"] (through module.m["z"].var.parent, local.config, local.ids)` + edited
	assert.Equal(t, map[string]string{
		`a["y"]`:           "because key changed (main.tf:4)",
		`a["z"]`:           "because key changed (main.tf:4)",
		`module.m["x"].in`: `because value changed (m.tf:7, from module.m["x"].var.size at main.tf:15)`,
		`module.m["z"].in`: inner,
		"last":             `because value comes from module.m["z"].in (through module.m["z"].output.id), which is replaced ` + inner,
		"data.fake_look.l": `because name comes from a["y"]` + edited,
		"reader":           `because value comes from data.fake_look.l, which is read during apply because name comes from a["y"]` + edited,
	}, reasons(s.plan(loaded(t, root, module, "2"))))
}

func TestKeysAndLaterRoundsAreExplained(t *testing.T) {
	s := newStack(t)
	const root = `resource "fake_thing" "a" {
  for_each = toset(["x", "EDIT"])
  name     = "a${each.key}"
}
resource "fake_thing" "b" {
  for_each = fake_thing.a
  name     = "b${each.key}"
}
resource "fake_thing" "source" {
  name = "source"
  key  = "EDIT"
}
resource "fake_thing" "late" {
  for_each = toset([fake_thing.source.id])
  name     = "late${each.key}"
}`
	s.apply(loaded(t, root, "", "y"))
	s.apply(loaded(t, root, "", "z"))
	first := reasons(s.rounds[0])
	assert.Equal(t, `because its existence depends on a["y"], which is no longer in the program (main.tf:1)`, first[`b["y"]`])
	assert.Equal(t, `because its existence depends on a["z"], which is new (main.tf:1)`, first[`b["z"]`])
	const because = "because its existence depends on source, which is replaced because key changed (main.tf:11)"
	assert.Equal(t, map[string]string{`late["source-1"]`: because, `late["source-2"]`: because}, reasons(s.rounds[1]))
}

func TestAChainEndsAtDrift(t *testing.T) {
	s := newStack(t)
	p := func(s *infra.Scope) {
		thing(s, "b", Thing{Key: thing(s, "a", Thing{Value: str("v")}, infra.IgnoreChanges(func(t *Thing) infra.Fields { return infra.Fields{t.Tags} })).Output})
		thing(s, "c", Thing{Value: thing(s, "lost", Thing{}).ID})
		thing(s, "d", Thing{Value: infra.Read(s, "l", Look{Name: str("l")}).Output})
	}
	s.look = func(string) string { return "old" }
	s.apply(p)

	s.editA("tags", cty.MapVal(map[string]cty.Value{"by": cty.StringVal("someone")}))
	assert.Equal(t, "Objects have changed outside of Corbel:\n\n  # fake_thing.a has changed in `tags`, which calls for no action\n\n"+
		"No changes. Your infrastructure matches the program.\n", human.PlanText(s.plan(p)))
	s.request.Mode = plan.RefreshOnly
	assert.Contains(t, human.PlanText(s.plan(p)), `"someone"`, "a refresh shows what it records")
	s.request.Mode = plan.Normal

	s.editA("output", cty.StringVal("other"))
	delete(s.objects, "lost-1")
	s.look = func(string) string { return "new" }
	planned := s.plan(p)
	assert.Equal(t, map[string]string{
		"b":    "because key comes from a, whose output was changed outside of Corbel",
		"lost": "because it was deleted outside of Corbel",
		"c":    "because value comes from lost, which was deleted outside of Corbel",
		"d":    "because value comes from data.fake_look.l, which now reads another output",
	}, reasons(planned))
	assert.NotContains(t, human.PlanText(planned), "calls for no action")

	s.editA("value", cty.StringVal("other"))
	assert.Equal(t, "because value was changed outside of Corbel", reasons(s.plan(p))["a"])
}

func TestALongChainIsToldInFewWords(t *testing.T) {
	s := newStack(t)
	const length = 100
	p := func(key string) declarations {
		return func(s *infra.Scope) {
			last := str(key)
			for i := range length {
				last = thing(s, fmt.Sprintf("t%d", i), Thing{Key: last}).ID
			}
		}
	}
	s.apply(p("1"))
	all := reasons(s.plan(p("2")))
	assert.Equal(t, "because key comes from t98, which is replaced because key comes from t97, which is replaced because key comes from t96, "+
		"and so on through 95 more changes, back to t0, which is replaced because key changed (HERE)", all["t99"])
	for _, text := range all {
		require.Less(t, len(text), 300)
	}
}

func TestADeleteThatWaitsKeepsItsCause(t *testing.T) {
	s := newStack(t)
	p := func(key string) declarations {
		return func(s *infra.Scope) {
			a := thing(s, "a", Thing{Key: str(key)}, infra.CreateBeforeDestroy())
			infra.ForEach(s, "late", infra.KeySet(infra.ListOf(a.ID)), func(id, _ infra.String) Thing { return Thing{Name: id} })
		}
	}
	s.apply(p("1"))
	s.apply(p("2"))
	deposed := s.rounds[1].Changes[0]
	require.NotEmpty(t, deposed.Addr.Deposed)
	assert.Equal(t, "because key changed (HERE)", reasons(s.rounds[1])[strings.TrimPrefix(deposed.Addr.String(), "fake_thing.")])
}
