package lab

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// TofuPath returns OpenTofu's executable.
func TofuPath(t T) string {
	t.Helper()
	return tool(t, "tools/bin/tofu")
}

// Tofu runs OpenTofu in a directory, with a clean environment and with
// filesystem mirrors as its only source of providers. Sources must spell the
// mirror's host: registry.terraform.io/hashicorp/random.
type Tofu struct {
	Dir string
	// Mirrors are searched besides the lab's own.
	Mirrors []string
	// Env holds further NAME=VALUE entries, which win over the defaults.
	Env []string
}

// Result is what a command printed and how it ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run returns the standard output, and fails the test unless the exit code is 0.
func (tofu Tofu) Run(t T, args ...string) string {
	t.Helper()
	result := tofu.Try(t, args...)
	if result.Code != 0 {
		t.Fatalf("tofu %s: exit code %d\n%s%s", strings.Join(args, " "), result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// Try is Run for a command that may fail.
func (tofu Tofu) Try(t T, args ...string) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.Command(TofuPath(t), args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = tofu.Dir, tofu.Environ(t), &stdout, &stderr
	done, err := startBound(cmd)
	check(t, err)
	err = <-done
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		check(t, err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Environ is the environment that Run uses, for tests that start OpenTofu themselves.
func (tofu Tofu) Environ(t T) []string {
	t.Helper()
	var mirrors strings.Builder
	for _, mirror := range append([]string{Mirror(t)}, tofu.Mirrors...) {
		fmt.Fprintf(&mirrors, "  filesystem_mirror {\n    path = %q\n  }\n", mirror)
	}
	home := tempDir(t)
	settings := writeFile(t, home, "tofurc", "provider_installation {\n"+mirrors.String()+"}\n")
	environ := append(bareEnviron(home), "TF_CLI_CONFIG_FILE="+settings,
		"TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color", "TF_LOG_SDK=off")
	return append(environ, tofu.Env...)
}
