package tf_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

const pairModule = `terraform {
  required_providers {
    rec = { source = "corbel-iac/rec", configuration_aliases = [rec.peer] }
  }
}
variable "name" { type = string }
variable "note" { default = "none" }
variable "password" { default = null }
resource "rec_object" "here" {
  name   = var.name
  secret = var.password
}
resource "rec_object" "there" {
  provider = rec.peer
  name     = "${var.name}-peer"
}
output "hosts" { value = [rec_object.here.host, rec_object.there.host] }
output "note" { value = var.note }
`

// These are as corbel gen writes them for pairModule.
type (
	pairInputs struct {
		infra.Object
		Name     infra.String   `corbel:"name,required"`
		Note     infra.String   `corbel:"note,optional"`
		Password infra.String   `corbel:"password,optional,sensitive"`
		Peer     infra.Provider `corbel:"-" provider:"rec.peer"`
	}
	pairOutputs struct {
		infra.Object
		Hosts infra.List[infra.String] `corbel:"hosts,output"`
		Note  infra.String             `corbel:"note,output"`
	}
)

func pair() *tf.Package { return &tf.Package{Format: "v1", Dir: "pair"} }

func pairs(s *infra.Scope) {
	east, west := infra.Alias(s, "east", rec.Provider{Host: infra.Str("east")}), infra.Alias(s, "west", rec.Provider{Host: infra.Str("west")})
	one := tf.New[pairOutputs](pair(), s, "one", pairInputs{Name: infra.Str("one"), Peer: west, Password: infra.Str("hunter2")}, infra.Using(east))
	each := tf.ForEach[pairOutputs](pair(), s, "each", infra.StrMap(map[string]string{"a": "first"}), func(key, note infra.String) pairInputs {
		return pairInputs{Name: key, Note: note, Peer: east}
	}, infra.Using(west), infra.DependsOn(one))
	counted := tf.Count[pairOutputs](pair(), s, "counted", 1, func(i infra.Number) pairInputs {
		return pairInputs{Name: infra.Format("n%d", i), Note: tf.Null[infra.String](), Peer: east}
	}, infra.Using(east))
	infra.Export(s, "all", []any{one.Hosts, one.Note, each.Get("a").Hosts, each.Get("a").Note, counted.At(0).Note})
}

func TestACallTakesProvidersAndRepeats(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "pair/main.tf", pairModule)
	stack, err := runtime.New(pairs, runtime.Options{Dir: dir})
	require.NoError(t, err)
	_, err = stack.Apply(t.Context())
	require.NoError(t, err)

	stored, err := stack.Resources(t.Context())
	require.NoError(t, err)
	assert.Subset(t, stored, []string{"module.one.rec_object.here", `module.each["a"].rec_object.there`, "module.counted[0].rec_object.here"})
	outputs, err := stack.Outputs(t.Context())
	require.NoError(t, err)
	var all any
	require.NoError(t, outputs.Get("all", &all))
	assert.Equal(t, []any{[]any{"east", "west"}, "none", []any{"west", "east"}, "first", nil}, all)

	graph, err := synth.Synth(pairs, synth.Dir(dir))
	require.NoError(t, err)
	export, err := hcl.Render(graph)
	require.NoError(t, err)
	text := strings.Join(strings.Fields(strings.Join(slices.Collect(maps.Values(export.Files())), "\n")), " ")
	assert.NotContains(t, text, "hunter2")
	assert.Contains(t, text, `for_each = { a = "first" }`)
	assert.Contains(t, text, `providers = { rec = rec.west rec.peer = rec.east }`)
	assert.Contains(t, text, `depends_on = [module.one]`)
}

func TestMistakesInACallNameItsLine(t *testing.T) {
	for want, c := range map[string]struct {
		module string
		inputs func(peer infra.Provider) pairInputs
	}{
		"needs the provider rec.peer": {pairModule, func(infra.Provider) pairInputs { return pairInputs{Name: infra.Str("a")} }},
		"required":                    {pairModule, func(peer infra.Provider) pairInputs { return pairInputs{Peer: peer} }},
		`no longer has the output "note"`: {
			strings.Replace(pairModule, `output "note"`, `output "memo"`, 1),
			func(peer infra.Provider) pairInputs { return pairInputs{Name: infra.Str("a"), Peer: peer} },
		},
		`"password"`: {
			strings.ReplaceAll(pairModule, "password", "passwd"),
			func(peer infra.Provider) pairInputs {
				return pairInputs{Name: infra.Str("a"), Peer: peer, Password: infra.Str("x")}
			},
		},
		"main.tf:10: var.nmae is not declared": {
			strings.Replace(pairModule, "= var.name", "= var.nmae", 1),
			func(peer infra.Provider) pairInputs { return pairInputs{Name: infra.Str("a"), Peer: peer} },
		},
	} {
		dir := t.TempDir()
		write(t, dir, "pair/main.tf", c.module)
		_, err := synth.Synth(func(s *infra.Scope) {
			tf.New[pairOutputs](pair(), s, "a", c.inputs(infra.Configure(s, rec.Provider{})))
		}, synth.Dir(dir))
		require.ErrorContains(t, err, want)
		assert.Regexp(t, `call_test.go:\d+`, err.Error(), want)
	}
}

func TestEphemeralValuesPassThroughACall(t *testing.T) {
	type tokens struct {
		infra.Object
		Token infra.String `corbel:"token,optional,sensitive"`
	}
	dir := t.TempDir()
	write(t, dir, "pair/main.tf", `variable "token" { ephemeral = true }
		output "token" {
		  value     = "Bearer ${var.token}"
		  ephemeral = true
		}`)
	passing := func(use func(token infra.String) rec.Object) (*runtime.Stack, error) {
		return runtime.New(func(s *infra.Scope) {
			token := infra.Variable(s, "token", infra.Var[infra.String]{Ephemeral: true})
			infra.Add(s, "a", use(tf.New[tokens](pair(), s, "m", tokens{Token: token}).Token))
		}, runtime.Options{Dir: dir, Vars: map[string]any{"token": "hunter2"}})
	}
	_, err := passing(func(token infra.String) rec.Object { return rec.Object{Name: token} })
	require.ErrorContains(t, err, "ephemeral")

	stack, err := passing(func(token infra.String) rec.Object { return rec.Object{Name: infra.Str("a"), Token: token} })
	require.NoError(t, err)
	_, err = stack.Apply(t.Context())
	require.NoError(t, err)
	state, err := os.ReadFile(filepath.Join(dir, "terraform.tfstate"))
	require.NoError(t, err)
	assert.NotContains(t, string(state), "hunter2")
}
