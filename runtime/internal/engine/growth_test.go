package engine_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/render/human"
)

// readers declares some instances, and as many that each read from the first ones.
func readers(read func(all infra.List[Data], byKey infra.Map[Data], i infra.Number) any) func(int) declarations {
	return func(size int) declarations {
		return func(s *infra.Scope) {
			all := infra.Count(s, "first", size, func(i infra.Number) Data { return Data{Input: infra.AnyOf(infra.Format("key%d", i))} })
			byKey := infra.KeyBy(all, func(d Data) infra.String { return infra.As[infra.String](d.Input) })
			infra.Count(s, "second", size, func(i infra.Number) Data { return Data{Input: infra.AnyOf(read(all, byKey, i))} })
		}
	}
}

func secretsInOneMap(size int) declarations {
	return func(s *infra.Scope) {
		secrets := map[string]infra.String{}
		for i := range size {
			secrets["key"+strconv.Itoa(i)] = infra.Sensitive(infra.Format("the secret number %d", i))
		}
		infra.Add(s, "vault", Data{Input: infra.AnyOf(secrets)})
	}
}

// BenchmarkGrowth applies a program and plans it again. Ten times the size should cost about ten times as much.
func BenchmarkGrowth(b *testing.B) {
	id := func(d Data) infra.String { return d.ID }
	for _, c := range []struct {
		name    string
		program func(size int) declarations
	}{
		{"LookupOr", readers(func(_ infra.List[Data], byKey infra.Map[Data], i infra.Number) any {
			return infra.LookupOr(byKey, infra.Format("key%d", i), Data{}).ID
		})},
		{"Element", readers(func(all infra.List[Data], _ infra.Map[Data], i infra.Number) any {
			return []any{infra.Element(all, i).ID, infra.Element(infra.Transform(all, id), i)}
		})},
		{"Distinct", readers(func(all infra.List[Data], _ infra.Map[Data], i infra.Number) any {
			return infra.Index(infra.Distinct(infra.Transform(all, id)), i)
		})},
		{"HasKey", readers(func(_ infra.List[Data], byKey infra.Map[Data], i infra.Number) any {
			return infra.HasKey(byKey, infra.Format("key%d", i))
		})},
		{"secrets", secretsInOneMap},
	} {
		for _, size := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%s/size=%d", c.name, size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					session := engine.New(graphOf(b, c.program(size)), engine.Options{Dir: b.TempDir()})
					for range 2 {
						_, err := session.Apply(b.Context(), engine.Request{}, func(*plan.Plan) error { return nil })
						require.NoError(b, err)
					}
				}
			})
		}
	}
}

// BenchmarkKnockOns plans and prints the replacement of everything. Twice the size should cost about twice as much.
func BenchmarkKnockOns(b *testing.B) {
	for name, program := range map[string]func(s *infra.Scope, size int, edited infra.String){
		"chain": func(s *infra.Scope, size int, last infra.String) {
			for i := range size {
				last = infra.Add(s, fmt.Sprint("d", i), terraform.Data{TriggersReplace: infra.AnyOf(last)}).ID
			}
		},
		"locals": func(s *infra.Scope, size int, edited infra.String) {
			last := infra.Add(s, "first", terraform.Data{TriggersReplace: infra.AnyOf(edited)}).ID
			for i := range size {
				last = infra.Local(s, fmt.Sprint("l", i), last)
				infra.Add(s, fmt.Sprint("d", i), terraform.Data{TriggersReplace: infra.AnyOf(last)})
			}
		},
		"instances": func(s *infra.Scope, size int, edited infra.String) {
			all := infra.Count(s, "first", size, func(infra.Number) terraform.Data { return terraform.Data{TriggersReplace: infra.AnyOf(edited)} })
			ids := infra.Transform(all, func(d terraform.Data) infra.String { return d.ID })
			infra.Count(s, "second", size, func(i infra.Number) terraform.Data {
				return terraform.Data{TriggersReplace: infra.AnyOf(infra.Element(ids, i))}
			})
		},
	} {
		for _, size := range []int{1000, 2000} {
			b.Run(fmt.Sprintf("%s/size=%d", name, size), func(b *testing.B) {
				options := engine.Options{Dir: b.TempDir()}
				session := func(edit string) *engine.Session {
					return engine.New(graphOf(b, func(s *infra.Scope) { program(s, size, infra.Str(edit)) }), options)
				}
				_, err := session("old").Apply(b.Context(), engine.Request{}, func(*plan.Plan) error { return nil })
				require.NoError(b, err)
				b.ReportAllocs()
				for edited := session("new"); b.Loop(); {
					planned, err := edited.Plan(b.Context(), engine.Request{})
					require.NoError(b, err)
					b.ReportMetric(float64(len(human.PlanText(planned)))/float64(len(planned.Changes)), "text-B/change")
				}
			})
		}
	}
}
