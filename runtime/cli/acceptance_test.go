//go:build acceptance

package cli_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// comparison runs Corbel and OpenTofu on one program, in one directory and on one state.
type comparison struct {
	*testing.T
	tofu lab.Tofu
	env  []string
}

func (c *comparison) stack(args ...string) string {
	c.Helper()
	var stderr strings.Builder
	cmd := exec.Command("stack", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = c.tofu.Dir, c.env, &stderr
	stdout, err := cmd.Output()
	require.NoError(c, err, "%v: %s%s", args, stdout, &stderr)
	return string(stdout)
}

// same compares two documents leaf by leaf. The leaves that match one of the exceptions may differ.
func (c *comparison) same(what, theirs, ours string, exceptions ...string) {
	c.Helper()
	excepted := regexp.MustCompile(strings.Join(append(exceptions, alwaysExcepted...), "|"))
	leavesOf := func(text string) []string {
		var document any
		require.NoError(c, json.Unmarshal([]byte(text), &document))
		return slices.DeleteFunc(leaves("", document), excepted.MatchString)
	}
	want, got := leavesOf(theirs), leavesOf(ours)
	require.NotEmpty(c, want, what)
	without := func(all, some []string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(all), func(leaf string) bool { return slices.Contains(some, leaf) }), "\n")
	}
	assert.Empty(c, without(want, got), "%s: only OpenTofu has these", what)
	assert.Empty(c, without(got, want), "%s: only Corbel has these", what)
}

var alwaysExcepted = []string{
	`terraform_version`, `^\.timestamp`,
	// Terraform has these, and OpenTofu does not.
	`^\.applyable`, `^\.complete`, `identity\.(id|path)`,
	// The export pins bundled providers to their version.
	`version_constraint`,
}

// leaves spells a document as PATH = VALUE lines. Relevant attributes have no order, so they get no index,
// and the values of the root module go by address, so that an exception can name one.
func leaves(path string, value any) []string {
	var all []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = append(all, leaves(path+"."+key, value[key])...)
		}
	case []any:
		for i, element := range value {
			switch {
			case path == ".relevant_attributes":
				all = append(all, fmt.Sprint(path, " has ", element))
			case strings.HasSuffix(path, "values.root_module.resources"):
				all = append(all, leaves(fmt.Sprintf("%s[%s]", path, element.(map[string]any)["address"]), element)...)
			default:
				all = append(all, leaves(fmt.Sprintf("%s[%d]", path, i), element)...)
			}
		}
	}
	if all == nil {
		all = append(all, fmt.Sprintf("%s = %#v", path, value))
	}
	return all
}

func (c *comparison) samePlan(what string, flags []string, exceptions ...string) {
	c.Helper()
	c.tofu.Run(c, append([]string{"plan", "-out=theirs"}, flags...)...)
	ours := c.stack(append([]string{"plan", "-json", "-out=ours"}, flags...)...)
	require.NoError(c, json.Unmarshal([]byte(ours), new(tfjson.Plan)))
	c.same(what, c.tofu.Run(c, "show", "-json", "theirs"), ours, exceptions...)
	assert.JSONEq(c, ours, c.stack("show", "-json", "ours"), "%s: the saved plan", what)
}

func TestAcceptanceJSONMatchesOpenTofu(t *testing.T) {
	dir := t.TempDir()
	c := &comparison{t, lab.Tofu{Dir: dir, Mirrors: []string{filepath.Join(dir, "mirror")}}, append(lab.Environ(t), "PROGRAM=formats")}
	c.stack("synth", "--out", ".", "--mirror", "mirror")
	c.tofu.Run(t, "init")
	c.same("validation", c.tofu.Run(t, "validate", "-json"), c.stack("validate", "-json"))
	// OpenTofu puts the outputs that it has only planned into the prior state.
	c.samePlan("first plan", nil, `^\.prior_state`)

	c.stack("apply", "ours")
	state := c.stack("show", "-json")
	require.NoError(t, json.Unmarshal([]byte(state), new(tfjson.State)))
	c.same("state", c.tofu.Run(t, "show", "-json"), state)
	c.same("outputs", c.tofu.Run(t, "output", "-json"), c.stack("output", "-json"))
	assert.Equal(t, c.tofu.Run(t, "state", "list"), c.stack("state", "list"))
	c.samePlan("empty plan", nil)

	c.env = append(c.env, "EDITED=1")
	c.stack("synth", "--out", ".")
	require.NoError(t, os.Remove(filepath.Join(dir, "site", "note.txt")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "site", "found.txt"), []byte("found"), 0o600))
	c.samePlan("changes", []string{"-var=size=1"},
		// OpenTofu gives a variable before its conversion,
		`^\.variables`,
		// flags the secrets of a replacement only among the changes,
		`^\.planned_values.*\[rec_object\.(each.*|replaced)\]\.sensitive_values\.(password|secret)`,
		// and keeps an empty entry for a forgotten object.
		`^\.planned_values.*\[rec_object\.forgotten\]`)
	c.samePlan("destroy", []string{"-destroy"},
		// OpenTofu reports neither drift nor moves, leaves every check unknown, reads unused data sources,
		`^\.resource_drift`, `previous_address`, `^\.checks`, `^\.prior_state.*\[data\.`,
		// and deletes the object that the program says to forget.
		`^\.resource_changes\[3\]\.change\.actions`)
}

func TestAcceptanceJSONOfRepeatedModulesMatchesOpenTofu(t *testing.T) {
	dir := t.TempDir()
	c := &comparison{t, lab.Tofu{Dir: dir, Mirrors: []string{filepath.Join(dir, "mirror")}}, append(lab.Environ(t), "PROGRAM=repeated")}
	c.stack("synth", "--out", ".", "--mirror", "mirror")
	c.tofu.Run(t, "init")
	c.samePlan("first plan", nil, `^\.prior_state`,
		// OpenTofu lists the changes of all instances of a module before those of the modules in them,
		`^\.resource_changes\[[34]\]`,
		// and takes what feeds a module's output as relevant, although nothing reads the output.
		`^\.relevant_attributes has map\[attribute:\[id\] resource:(module.site\["a"\]|.*module.page)`)
}
