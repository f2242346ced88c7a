package hcl_test

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

var update = flag.Bool("update", false, "rewrite the exports in testdata")

func render(t testing.TB, program func(*infra.Scope), options ...hcl.Option) *hcl.Export {
	t.Helper()
	graph, err := synth.Synth(program)
	require.NoError(t, err)
	export, err := hcl.Render(graph, options...)
	require.NoError(t, err)
	return export
}

// archive is all of an export as one text.
func archive(export *hcl.Export) string {
	var all txtar.Archive
	files := export.Files()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		all.Files = append(all.Files, txtar.File{Name: name, Data: []byte(files[name])})
	}
	return string(txtar.Format(&all))
}

func TestGoldenExports(t *testing.T) {
	programs := maps.Clone(goldenPrograms)
	programs["refactoring"], programs["reshaping"] = refactoring, reshaping
	for name, program := range programs {
		t.Run(name, func(t *testing.T) {
			path, got := filepath.Join("testdata", name+".txtar"), archive(render(t, program))
			if *update {
				require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
			}
			want, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, string(want), got, "run the test with -update to accept the change")
		})
	}
}
