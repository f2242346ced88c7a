//go:build acceptance

package hcl_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/twin"
)

var (
	firstSeed = flag.Uint64("first-seed", 2, "the seed of the first random program")
	seeds     = flag.Uint64("seeds", 16, "how many random programs to run")
	keep      = flag.String("keep", "", "a directory in which to leave each random program's export and state")
)

func TestAcceptanceGoldenPrograms(t *testing.T) {
	for name, program := range goldenPrograms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			twin.Check(t, twin.Stack{Program: program})
		})
	}
}

func TestAcceptanceRandomPrograms(t *testing.T) {
	t.Run("every-recipe", func(t *testing.T) { checkRandom(t, everyRecipe) })
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { checkRandom(t, randomProgram(seed)) })
	}
}

func checkRandom(t *testing.T, program func(*infra.Scope)) {
	t.Parallel()
	dir := t.TempDir()
	if *keep != "" {
		dir = filepath.Join(*keep, filepath.Base(t.Name()))
	}
	for name, text := range randomFiles {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "other.tfstate"), []byte(otherStack), 0o600))
	stack := twin.Stack{Program: program, Dir: dir}
	tw := twin.New(t, stack)
	tw.LoadedPlanIsTheSame()
	if len(tw.Export.Notes) == 0 {
		tw.Check()
		return
	}
	tw.Validate()
	tw.CorbelApply()
	tw.HandOver()
	tw.CorbelDestroy()
}

// otherStack is the state in which randomOutputs are read.
const otherStack = `{"version": 4, "terraform_version": "1.11.0", "serial": 1, "lineage": "other", "resources": [], "outputs": {
	"title": {"value": "${a}", "type": "string"}, "ports": {"value": [22, 80], "type": ["set", "number"]}}}`
