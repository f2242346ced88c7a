//go:build acceptance

package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/lab"
)

// document is JSON of any shape.
type document = map[string]any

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

// same compares two documents key by key, apart from what names the tool or the moment.
func (c *comparison) same(what, theirs, ours string) {
	c.Helper()
	want, got := comparable(c.T, theirs), comparable(c.T, ours)
	for key := range got {
		assert.Contains(c, want, key, what)
	}
	for key := range want {
		assert.Equal(c, indented(c.T, want[key]), indented(c.T, got[key]), "%s: %s", what, key)
	}
}

func comparable(t *testing.T, text string) document {
	t.Helper()
	var d document
	require.NoError(t, json.Unmarshal([]byte(text), &d))
	// The last two are Terraform's, and OpenTofu has neither.
	for _, key := range []string{"terraform_version", "timestamp", "applyable", "complete"} {
		delete(d, key)
	}
	if prior, ok := d["prior_state"].(document); ok {
		delete(prior, "terraform_version")
	}
	return d
}

func indented(t *testing.T, value any) string {
	t.Helper()
	text, err := json.MarshalIndent(value, "", " ")
	require.NoError(t, err)
	return string(text)
}

func (c *comparison) samePlan(what string, flags ...string) {
	c.Helper()
	c.tofu.Run(c, append([]string{"plan", "-out=theirs"}, flags...)...)
	ours := c.stack(append([]string{"plan", "-json", "-out=ours"}, flags...)...)
	require.NoError(c, json.Unmarshal([]byte(ours), new(tfjson.Plan)))
	c.same(what, c.tofu.Run(c, "show", "-json", "theirs"), ours)
	assert.JSONEq(c, ours, c.stack("show", "-json", "ours"), "%s: the saved plan", what)
}

func TestAcceptanceJSONMatchesOpenTofu(t *testing.T) {
	dir := t.TempDir()
	c := &comparison{t, lab.Tofu{Dir: dir, Mirrors: []string{filepath.Join(dir, "mirror")}}, append(lab.Environ(t), "PROGRAM=formats")}
	c.stack("synth", "--out", ".", "--mirror", "mirror")
	c.tofu.Run(t, "init")
	c.same("validation", c.tofu.Run(t, "validate", "-json"), c.stack("validate", "-json"))
	c.samePlan("first plan")

	c.stack("apply", "ours")
	state := c.stack("show", "-json")
	require.NoError(t, json.Unmarshal([]byte(state), new(tfjson.State)))
	c.same("state", c.tofu.Run(t, "show", "-json"), state)
	c.same("outputs", c.tofu.Run(t, "output", "-json"), c.stack("output", "-json"))
	assert.Equal(t, c.tofu.Run(t, "state", "list"), c.stack("state", "list"))
	c.samePlan("empty plan")

	c.env = append(c.env, "EDITED=1")
	c.stack("synth", "--out", ".")
	require.NoError(t, os.Remove(filepath.Join(dir, "site", "note.txt")))
	c.samePlan("changes", "-var=size=1")
	c.samePlan("destroy", "-destroy")
}
