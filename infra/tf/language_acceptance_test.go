//go:build acceptance

package tf_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

// Each archive is a configuration. Its files below "2/", "3/" and so on are laid over it, one step after another.
func TestAcceptanceLoadedHCLMeansWhatItDoesToOpenTofu(t *testing.T) {
	archives, err := filepath.Glob("testdata/language/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, file := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			require.NoError(t, err)
			ours, theirs := t.TempDir(), t.TempDir()
			for step := 1; writeStep(t, archive, step, ours) && writeStep(t, archive, step, theirs); step++ {
				compareStep(t, newPeers(t, ours, includeHere), newPeers(t, theirs, includeHere))
			}
			checkExport(t, newPeers(t, ours, includeHere))
		})
	}
}

// describedOtherwise lists the archives that meet a difference in the plan's "configuration" that docs/hcl.md gives.
var describedOtherwise = []string{"expressions", "idioms", "json", "modules", "overrides", "paths", "providers", "unreached"}

// compareStep has both engines plan on OpenTofu's state, and each apply on a state of its own making.
func compareStep(t *testing.T, ours, theirs *peers) {
	theirs.tofu.Run(t, "init")
	expected, got := theirs.tofuPlan(), theirs.corbelPlan()
	require.NotEmpty(t, expected.pending(), "the step changes nothing")
	same(t, "the plans differ", expected.changes(), got.changes())
	if !slices.Contains(describedOtherwise, path.Base(t.Name())) {
		same(t, "the configurations differ", expected.Configuration, got.Configuration)
	}
	theirs.tofu.Run(t, "apply", "planned")
	ours.corbelApply()
	same(t, "the states differ", stored(t, theirs.dir), stored(t, ours.dir))
	same(t, "the commands that ran differ", logged(theirs.dir), logged(ours.dir))
	assert.Empty(t, theirs.corbelPlan().pending(), "Corbel's plan on OpenTofu's state")
}

// checkExport gives OpenTofu the export, in another directory, with Corbel's state.
func checkExport(t *testing.T, p *peers) {
	graph, err := synth.Synth(p.declare, synth.Dir(p.dir))
	require.NoError(t, err)
	export, err := hcl.Render(graph)
	require.NoError(t, err)
	tofu := lab.Tofu{Dir: t.TempDir(), Mirrors: p.tofu.Mirrors}
	require.NoError(t, export.WriteDir(tofu.Dir))
	for _, name := range []string{"terraform.tfstate", "rec", "stacks"} {
		if _, err := os.Stat(filepath.Join(p.dir, name)); err == nil {
			require.NoError(t, os.Symlink(filepath.Join(p.dir, name), filepath.Join(tofu.Dir, name)))
		}
	}
	tofu.Run(t, "init")
	tofu.Run(t, "plan", "-detailed-exitcode")
}

func writeStep(t *testing.T, archive *txtar.Archive, step int, dir string) (found bool) {
	t.Helper()
	for _, file := range archive.Files {
		name, inStep := strings.CutPrefix(file.Name, fmt.Sprintf("%d/", step))
		if inStep || step == 1 && (name[0] < '0' || name[0] > '9') {
			found = true
			write(t, dir, name, string(file.Data))
		}
	}
	return found
}

// stored is a state's outputs, and its instances by their addresses.
func stored(t *testing.T, dir string) map[string]any {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "terraform.tfstate"))
	require.NoError(t, err)
	state := decode[struct {
		Outputs   map[string]struct{ Value, Type, Sensitive any }
		Resources []struct {
			Module, Mode, Type, Name, Provider string
			Instances                          []struct {
				Key          any `json:"index_key"`
				Provider     string
				Attributes   map[string]any
				Dependencies []string
				Early        bool `json:"create_before_destroy"`
			}
		}
	}](t, text)
	all := map[string]any{"outputs": state.Outputs}
	for _, r := range state.Resources {
		for _, instance := range r.Instances {
			if r.Type == "terraform_data" || r.Type == "null_resource" {
				delete(instance.Attributes, "id") // It is random.
			}
			all[fmt.Sprint(r.Module, " ", r.Mode, " ", r.Type, " ", r.Name, " ", instance.Key, " ", r.Provider)] = instance
		}
	}
	return all
}

// logged is what provisioners have written.
func logged(dir string) string {
	text, _ := os.ReadFile(filepath.Join(dir, "commands.log")) // Most configurations run none.
	return string(text)
}
