package engine_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// Data is terraform_data, whose provider costs next to nothing.
type (
	BuiltIn struct {
		infra.IsProvider `corbel:"v1" source:"terraform.io/builtin/terraform"`
	}
	Data struct {
		infra.IsResource[BuiltIn] `corbel:"terraform_data"`
		ID                        infra.String `corbel:"id,computed"`
		Input                     infra.Any    `corbel:"input,optional"`
	}
)

// tree is a chain if its fan-out is 1.
func tree(size, fanOut int) declarations {
	return func(s *infra.Scope) {
		ids := []infra.String{infra.Add(s, "n0", Data{}).ID}
		for i := 1; i < size; i++ {
			ids = append(ids, infra.Add(s, "n"+strconv.Itoa(i), Data{Input: infra.AnyOf(ids[(i-1)/fanOut])}).ID)
		}
	}
}

func BenchmarkEngine(b *testing.B) {
	for _, shape := range []struct{ size, fanOut int }{{10_000, 10}, {100_000, 10}, {2000, 1}} {
		b.Run(fmt.Sprintf("size=%d/fanout=%d", shape.size, shape.fanOut), func(b *testing.B) {
			session := engine.New(graphOf(b, tree(shape.size, shape.fanOut)), engine.Options{Dir: b.TempDir()})
			apply := func(b *testing.B, mode plan.Mode) {
				_, err := session.Apply(b.Context(), engine.Request{Mode: mode}, func(*plan.Plan) error { return nil })
				require.NoError(b, err)
			}
			between := func(timed, untimed plan.Mode) func(*testing.B) {
				return func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						b.StopTimer()
						apply(b, untimed)
						b.StartTimer()
						apply(b, timed)
					}
				}
			}
			b.Run("apply", between(plan.Normal, plan.Destroy))
			b.Run("unchanged", between(plan.Normal, plan.Normal))
			b.Run("destroy", between(plan.Destroy, plan.Normal))
		})
	}
}
