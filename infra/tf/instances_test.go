package tf_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/synth"
)

const (
	requireRec = "terraform {\nrequired_providers {\nrec = { source = \"corbel-iac/rec\" }\n}\n}\n"
	byHost     = `
variable "hosts" { default = ["a", "b"] }
provider "rec" {
  alias    = "by"
  for_each = toset(var.hosts)
  host     = each.key
}
`
	onEachHost = `
resource "rec_object" "x" {
  for_each = toset(var.hosts)
  provider = rec.by[each.key]
  name     = each.key
}
`
)

func oneObject(provider string) string {
	return "resource \"rec_object\" \"one\" {\nname = \"one\"\nprovider = " + provider + "\n}\n"
}

// hosted is a directory whose objects can each be reached through one host only.
type hosted struct {
	*testing.T
	dir string
}

func (h hosted) with(text string, hosts ...string) *runtime.Stack {
	h.Helper()
	write(h, h.dir, "main.tf", requireRec+text)
	options := runtime.Options{Dir: h.dir}
	if hosts != nil {
		options.Vars = map[string]any{"hosts": hosts}
	}
	stack, err := runtime.New(includeHere, options)
	require.NoError(h, err)
	return stack
}

func (h hosted) must(_ *runtime.Result, err error) {
	h.Helper()
	require.NoError(h, err)
}

// has compares the hosts of the objects that exist, by their IDs.
func (h hosted) has(want map[string]string) {
	h.Helper()
	objects, err := recorder.In(h.dir).Objects()
	require.NoError(h, err)
	got := map[string]string{}
	for id, object := range objects {
		got[id] = object.Host
	}
	assert.Equal(h, want, got)
}

func (h hosted) state() string {
	text, err := os.ReadFile(filepath.Join(h.dir, "terraform.tfstate"))
	require.NoError(h, err)
	return string(text)
}

func TestEveryCommandKeepsToAnObjectsProviderInstance(t *testing.T) {
	t.Setenv("CORBEL_PROVIDER_PROCESSES", "1")
	h, ctx := hosted{t, t.TempDir()}, t.Context()
	stack, file := h.with(byHost+onEachHost), filepath.Join(h.dir, "saved")
	require.NoError(t, stack.Validate(ctx))
	p, err := stack.Plan(ctx)
	require.NoError(t, err)
	require.NoError(t, p.Save(file))
	p, err = stack.LoadPlan(file)
	require.NoError(t, err)
	h.must(stack.ApplyPlan(ctx, p))
	h.has(map[string]string{"a-1": "a", "b-1": "b"})

	before := h.state()
	require.Contains(t, before, `.by[\"b\"]`)
	h.must(stack.Refresh(ctx))
	for _, option := range []runtime.Option{runtime.SkipRefresh(), runtime.RefreshChanged(), runtime.RefreshBulk(), runtime.Target(`rec_object.x["a"]`)} {
		h.must(stack.Apply(ctx, option))
	}
	assert.Equal(t, before, h.state())

	// An instance can go together with its objects, since the state remembers its settings.
	stack = h.with(byHost+onEachHost, "a", "c", "d")
	require.NoError(t, recorder.In(h.dir).Put(recorder.Object{ID: "found", Host: "d", Name: "d"}))
	require.NoError(t, stack.Import(ctx, `rec_object.x["d"]`, "found"))
	h.must(stack.Apply(ctx))
	h.has(map[string]string{"a-1": "a", "c-1": "c", "found": "d"})
	h.must(stack.Destroy(ctx, runtime.Target(`rec_object.x["c"]`)))
	h.has(map[string]string{"a-1": "a", "found": "d"})
	h.must(h.with("").Apply(ctx))
	h.has(map[string]string{})
}

func TestAnotherProviderInstanceDoesNotLoseTheObject(t *testing.T) {
	h, ctx := hosted{t, t.TempDir()}, t.Context()
	h.must(h.with(byHost + oneObject(`rec.by["a"]`)).Apply(ctx))
	before := h.state()
	for refusal, text := range map[string]string{
		`provider rec.by["b"] does not find rec_object.one`: byHost + oneObject(`rec.by["b"]`),
		`provider rec.by does not find rec_object.one`:      "provider \"rec\" { alias = \"by\" }\n" + oneObject("rec.by"),
		`the provider rec.by has no instance "c"`:           byHost + oneObject(`rec.by["c"]`),
		"cannot be sensitive":                               byHost + oneObject(`rec.by[sensitive("a")]`),
		"must be a string":                                  byHost + oneObject(`rec.by[null]`),
	} {
		_, err := h.with(text).Apply(ctx, runtime.SkipRefresh())
		assert.ErrorContains(t, err, refusal)
		assert.Equal(t, before, h.state())
	}
	h.has(map[string]string{"one-1": "a"})

	_, err := synth.Synth(func(s *infra.Scope) {
		write(t, h.dir, "main.tf", requireRec+byHost)
		includeHere(s)
		tf.Provider[rec.Provider](s, "by")
	}, synth.Dir(h.dir))
	assert.ErrorContains(t, err, "Go cannot pick one of its instances")
}

func TestProviderInstancesWaitForTheirSettingsAndKeys(t *testing.T) {
	h, ctx := hosted{t, t.TempDir()}, t.Context()
	const text = `
variable "hosts" { default = ["a", "b"] }
resource "terraform_data" "host" {
  for_each = toset(var.hosts)
  input    = "host-${each.key}"
}
resource "terraform_data" "key" { input = rec_object.x["b"].name }
provider "rec" {
  alias    = "by"
  for_each = { for key in var.hosts : key => { name = key } }
  host     = terraform_data.host[each.value.name].output
}
check "there" {
  data "rec_lookup" "one" {
    provider = rec.by["b"]
    name     = "one"
    id       = rec_object.one.id
  }
  assert {
    condition     = data.rec_lookup.one.found
    error_message = "It is elsewhere."
  }
}
` + onEachHost
	h.must(h.with(text + oneObject("rec.by[terraform_data.key.output]")).Apply(ctx))
	h.has(map[string]string{"a-1": "host-a", "b-1": "host-b", "one-1": "host-b"})
	assert.Contains(t, h.state(), `"found": true`)
	h.must(h.with(text+oneObject(`rec.by["b"]`), "b", "c").Apply(ctx))
	h.has(map[string]string{"b-1": "host-b", "c-1": "host-c", "one-1": "host-b"})
	h.must(h.with(text+oneObject(`rec.by["b"]`), "b", "c").Destroy(ctx))
	h.has(map[string]string{})
}
