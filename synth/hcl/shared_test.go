package hcl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/providers/terraform"
)

// rename uses its text twice in each step.
func rename(text infra.String, steps int) infra.String {
	for i := range steps {
		text = infra.If(text.Is(fmt.Sprint("v", i)), infra.Str(fmt.Sprint("v", i+1)), text)
	}
	return text
}

func shared(s *infra.Scope) {
	start := infra.Variable(s, "start", infra.Var[infra.String]{Default: infra.Str("v0")})
	absent := infra.Variable(s, "absent", infra.Var[infra.String]{Optional: true})
	source := infra.Add(s, "source", rec.Object{Name: infra.Str("source")})

	common := rename(start, 6)
	infra.Add(s.Module("left"), "this", terraform.Data{Input: infra.AnyOf(common)})
	infra.Add(s.Module("right"), "this", terraform.Data{Input: infra.AnyOf(common)})
	infra.ForEach(s, "each", infra.StrMap(map[string]string{"a": "v0", "b": "v2"}), func(_, text infra.String) terraform.Data {
		return terraform.Data{Input: infra.AnyOf(rename(text, 6))}
	})

	// These would fail if they were evaluated.
	infra.Export(s, "skipped", infra.If(infra.IsNull(absent), infra.Str("none"), rename(infra.Upper(absent), 6)))
	failing := rename(infra.Lower(absent), 10)
	infra.Export(s, "caught", infra.Try(failing, infra.Str("first")))
	infra.Export(s, "caught_again", infra.Try(failing, infra.Str("second")))

	// These would find nothing if they did not wait.
	name := rename(source.Name, 5)
	infra.Export(s, "name", name)
	infra.Export(s, "found", infra.Read(s, "hoisted", rec.DataLookup{Name: name}).ID)
	infra.Export(s, "found_again", infra.Read(s, "named", rec.DataLookup{Name: infra.Local(s, "source_name", source.Name)}).ID)

	infra.Add(s, "secret", rec.Object{Name: infra.Str("secret"), Secret: infra.Local(s, "password", infra.Str("hush"))})
}

// chains put a value into its own next step twice, in each kind of place.
var chains = map[string]func(s *infra.Scope, name string, start infra.String, steps int){
	"variable": func(s *infra.Scope, name string, start infra.String, steps int) {
		infra.Export(s, name, rename(start, steps))
	},
	"element": func(s *infra.Scope, name string, start infra.String, steps int) {
		infra.ForEach(s, name, infra.KeySet(infra.ListOf(start)), func(key, _ infra.String) rec.Object {
			return rec.Object{Name: infra.Str(name), Value: rename(key, steps)}
		})
	},
	"module": func(s *infra.Scope, name string, start infra.String, steps int) {
		infra.ForEachModule(s, name, infra.KeySet(infra.ListOf(start)), func(_ *infra.Scope, key, _ infra.String) infra.String { return rename(key, steps) })
	},
	"keys": func(s *infra.Scope, name string, start infra.String, steps int) {
		infra.ForEach(s, name, infra.KeySet(infra.ListOf(rename(start, steps))), func(key, _ infra.String) rec.Object { return rec.Object{Name: infra.Str(name), Value: key} })
	},
	"filter": func(s *infra.Scope, name string, start infra.String, steps int) {
		kept := infra.Filter(infra.ListOf(start), func(text infra.String) infra.Bool { return rename(text, steps).Is("v0") })
		infra.Export(s, name, infra.Transform(kept, func(text infra.String) infra.String { return rename(text, steps) }))
	},
	"loop": func(s *infra.Scope, name string, start infra.String, steps int) {
		infra.Export(s, name, infra.ToMap(infra.ListOf(start), func(text infra.String) (infra.String, infra.String) {
			text = rename(infra.Lower(text), steps)
			return text, text
		}))
	},
	"secret": func(s *infra.Scope, name string, start infra.String, steps int) {
		infra.Export(s, name, infra.Add(s, name, rec.Object{Name: infra.Str(name), Secret: rename(start, steps), Value: infra.Sensitive(rename(start, steps))}).Value)
	},
	"conditions": func(s *infra.Scope, name string, start infra.String, steps int) {
		holds := infra.Not(rename(start, steps).Is(""))
		infra.Validate(s, start, holds, "It is empty.")
		infra.Add(s, name, terraform.Data{}, infra.Precondition(holds, "It is empty."))
	},
	"unsure": func(s *infra.Scope, name string, start infra.String, steps int) {
		text := infra.Lower(start)
		for range steps {
			text = infra.If(start.Is("a"), infra.Upper(text), infra.If(start.Is("v0"), infra.Lower(text), start))
		}
		infra.Export(s, name, text)
	},
	"blocks": func(s *infra.Scope, name string, start infra.String, steps int) {
		rules := infra.ListOf(rec.Object_Rule{Port: infra.Num(1)})
		for i := range steps {
			rules = infra.If(start.Is(fmt.Sprint("v", i)), infra.Concat(rules, infra.ListOf(rec.Object_Rule{Port: infra.Num(i + 2)})), rules)
		}
		infra.Add(s, name, rec.Object{Name: infra.Str(name), Rule: rules})
	},
}

func chained(name string, steps int) func(*infra.Scope) {
	return func(s *infra.Scope) {
		chains[name](s, name, infra.Variable(s, "start", infra.Var[infra.String]{Default: infra.Str("v0")}), steps)
	}
}

func TestChainsExportInLinearSize(t *testing.T) {
	for name := range chains {
		t.Run(name, func(t *testing.T) {
			short, long := len(archive(render(t, chained(name, 100)))), len(archive(render(t, chained(name, 200))))
			assert.Less(t, long, 200_000)
			assert.Less(t, long, short*9/4)
		})
	}
}

func readers(count int) func(*infra.Scope) {
	return func(s *infra.Scope) {
		settings := infra.JSONDecode(infra.File("settings.json"))
		for i := range count {
			name := fmt.Sprint("r", i)
			infra.Add(s, name, terraform.Data{Input: settings.Get(name)})
		}
	}
}

func TestAFileWithManyReadersIsReadOnce(t *testing.T) {
	assert.NotContains(t, archive(render(t, readers(3))), "locals")
	many := archive(render(t, readers(600)))
	assert.Equal(t, 1, strings.Count(many, "file("))
	assert.Contains(t, many, `input = local.settings_json["r599"]`)
}

func TestRepeatedAndNamedValuesKeepSecrets(t *testing.T) {
	for _, program := range []func(*infra.Scope){repeated, shared} {
		assert.NotContains(t, archive(render(t, program)), "hush")
	}
}

func BenchmarkSharedValues(b *testing.B) {
	programs := map[string]func(*infra.Scope){"readers/600": readers(600), "readers/6000": readers(6000)}
	for _, steps := range []int{16, 200, 2000} {
		programs[fmt.Sprint("variable/", steps)], programs[fmt.Sprint("element/", steps)] = chained("variable", steps), chained("element", steps)
	}
	for name, program := range programs {
		b.Run(name, func(b *testing.B) {
			size := 0
			for b.Loop() {
				size = len(archive(render(b, program)))
			}
			require.Positive(b, size)
			b.ReportMetric(float64(size), "bytes")
		})
	}
}
