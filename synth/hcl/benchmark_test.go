package hcl_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/null"
)

// BenchmarkSynthAndExport runs a program and writes its HCL to disk. The time
// for each resource should not grow with their number, whatever the shape.
func BenchmarkSynthAndExport(b *testing.B) {
	for _, shape := range []struct {
		name      string
		parent    func(i int) int
		perModule int
	}{
		{name: "chain", parent: func(i int) int { return i - 1 }},
		{name: "wide", parent: func(int) int { return 0 }},
		{name: "modules", parent: func(i int) int { return i / 10 }, perModule: 100},
	} {
		for _, size := range []int{10_000, 100_000} {
			program := func(root *infra.Scope) {
				s, ids := root, []infra.String{infra.Add(root, "first", null.Resource{}).ID}
				for i := 1; i < size; i++ {
					name := "r" + strconv.Itoa(i)
					if shape.perModule > 0 && i%shape.perModule == 0 {
						s = root.Module(name)
					}
					triggers := infra.MapOf(map[string]infra.String{"name": infra.Str(name), "parent": ids[shape.parent(i)]})
					ids = append(ids, infra.Add(s, name, null.Resource{Triggers: triggers}).ID)
				}
			}
			b.Run(fmt.Sprintf("%s/%d", shape.name, size), func(b *testing.B) {
				for b.Loop() {
					require.NoError(b, render(b, program).WriteDir(b.TempDir()))
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size), "µs/resource")
			})
		}
	}
}
