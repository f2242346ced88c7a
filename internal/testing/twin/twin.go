// Package twin has OpenTofu judge a program's HCL export, and hands state back
// and forth between the two engines. It is for acceptance tests.
package twin

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/export"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/bundled"
	"github.com/corbel-iac/corbel/internal/provider/install"
	"github.com/corbel-iac/corbel/internal/provider/resolve"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime"
	"github.com/corbel-iac/corbel/synth"
)

// Stack is a program and the place where both engines run it.
type Stack struct {
	Program func(*infra.Scope)
	// Dir is the working directory, and receives the export. Empty makes a temporary one.
	Dir  string
	Vars map[string]any
	// Workspace is empty for the default one.
	Workspace string
	// Env holds NAME=VALUE entries for OpenTofu. Corbel runs in the test's own process.
	Env []string
}

// Twin is a stack that has been exported, with OpenTofu initialised beside it.
// Its methods end the test when a step fails.
type Twin struct {
	// Tofu runs further commands in the stack's directory, with its variables and secrets.
	Tofu   lab.Tofu
	Export *export.Result

	t       testing.TB
	program *program.Config
	options runtime.Options
	corbel  *runtime.Stack
}

// Check is the whole proof, on a directory without state. The export is valid;
// each engine in turn creates everything, and the other finds nothing to do and
// destroys it. A program that OpenTofu cannot apply in one run needs [Twin.HandOver].
func Check(t testing.TB, stack Stack) {
	t.Helper()
	New(t, stack).Check()
}

// Check is [Check] for a stack that has been exported.
func (tw *Twin) Check() {
	tw.t.Helper()
	tw.Validate()
	tw.CorbelApply()
	tw.TofuPlanIsEmpty()
	tw.TofuDestroy()
	tw.TofuApply()
	tw.CorbelPlanIsEmpty()
	tw.CorbelDestroy()
}

// Apply has Corbel alone apply a stack, such as an earlier version of the one to check.
func Apply(t testing.TB, stack Stack) *runtime.Result {
	t.Helper()
	return open(t, stack).CorbelApply()
}

// New exports the program and installs its providers for both engines. The
// directory may hold state, or the export of an earlier version of the program.
func New(t testing.TB, stack Stack) *Twin {
	t.Helper()
	tw := open(t, stack)
	var err error
	tw.Export, err = export.Render(tw.program, tw.install())
	require.NoError(t, err, "export")
	require.NoError(t, tw.Export.WriteDir(tw.Tofu.Dir))
	tw.writeVariables(stack.Vars)
	tw.Tofu.Run(t, "init")
	if stack.Workspace != "" {
		tw.Tofu.Run(t, "workspace", "select", "-or-create", stack.Workspace)
	}
	return tw
}

func open(t testing.TB, stack Stack) *Twin {
	t.Helper()
	if stack.Dir == "" {
		stack.Dir = t.TempDir()
	}
	graph, err := synth.Synth(stack.Program, synth.Dir(stack.Dir), synth.Workspace(stack.Workspace), synth.Settings(stack.Vars))
	require.NoError(t, err, "synth")
	// These are the same for every test, so parallel ones can share them.
	require.NoError(t, os.Setenv("CORBEL_CACHE_DIR", lab.CacheDir(t)))
	require.NoError(t, os.Setenv("CORBEL_PROVIDER_START_TIMEOUT", "5m"))
	require.NoError(t, os.Setenv("AWS_EC2_METADATA_DISABLED", "true"))

	options := runtime.Options{Dir: stack.Dir, PluginDir: lab.Mirror(t), Workspace: stack.Workspace, Vars: stack.Vars, AllowRealState: true}
	corbel, err := runtime.New(stack.Program, options)
	require.NoError(t, err)
	return &Twin{
		Tofu:    lab.Tofu{Dir: stack.Dir, Env: stack.Env},
		t:       t,
		program: (*program.Sealed)(graph).Config(),
		options: options,
		corbel:  corbel,
	}
}

// install resolves the providers with Corbel, and mirrors the bundled ones for OpenTofu.
func (tw *Twin) install() []export.Resolved {
	tw.t.Helper()
	options := install.Options{Dir: tw.Tofu.Dir, PluginDir: lab.Mirror(tw.t)}
	_, err := install.Providers(tw.t.Context(), resolve.Published(tw.program.Requirements), options)
	require.NoError(tw.t, err, "installing providers")
	resolved, own, err := resolve.ForExport(tw.program.Requirements, options)
	require.NoError(tw.t, err, "resolving providers")
	if len(own) > 0 {
		tw.Tofu.Mirrors = []string{tw.t.TempDir()}
		require.NoError(tw.t, bundled.WriteMirror(tw.Tofu.Mirrors[0], own))
	}
	return resolved
}

// writeVariables writes files that OpenTofu loads by itself, the later name winning.
func (tw *Twin) writeVariables(vars map[string]any) {
	tw.t.Helper()
	require.NoError(tw.t, tw.Export.WriteSecrets(filepath.Join(tw.Tofu.Dir, "secrets.auto.tfvars")))
	if len(vars) == 0 {
		return
	}
	text, err := json.Marshal(vars)
	require.NoError(tw.t, err)
	require.NoError(tw.t, os.WriteFile(filepath.Join(tw.Tofu.Dir, "variables.auto.tfvars.json"), text, 0o600))
}
