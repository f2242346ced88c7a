package cli_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/corbel-iac/corbel/runtime/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"stack": func() { cli.Main(programs[cmp.Or(os.Getenv("PROGRAM"), "site")]) },
	})
}

// TestScripts runs the sessions in testdata. In them, stack is the program that $PROGRAM names.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("CORBEL_CACHE_DIR", env.WorkDir+"/.cache")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			testdata, err := filepath.Abs("testdata")
			env.Setenv("TESTDATA", testdata)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "await": await, "signal": signal, "private": private, "summarize": summarize, "unread": unread,
		},
	})
}

// exits CODE ARG... runs stack and expects that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("stack", args[1:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = failure.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// await PATTERN FILE waits until the file matches.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[0])
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if content, _ := os.ReadFile(ts.MkAbs(args[1])); pattern.Match(content) {
			return
		}
	}
	ts.Fatalf("%s never matched %s", args[1], args[0])
}

// signal NAME signals the first background command.
func signal(ts *testscript.TestScript, _ bool, args []string) {
	signals := map[string]os.Signal{"INT": os.Interrupt, "TERM": syscall.SIGTERM}
	ts.Check(ts.BackgroundCmds()[0].Process.Signal(signals[args[0]]))
}

// private FILE expects that only the owner can read the file.
func private(ts *testscript.TestScript, _ bool, args []string) {
	info, err := os.Stat(ts.MkAbs(args[0]))
	ts.Check(err)
	if info.Mode().Perm() != 0o600 && os.PathSeparator == '/' {
		ts.Fatalf("%s has mode %v", args[0], info.Mode())
	}
}

// unread ARG... expects stack to succeed although its output goes to a pipe that is closed.
func unread(ts *testscript.TestScript, _ bool, args []string) {
	reader, writer, err := os.Pipe()
	ts.Check(errors.Join(err, reader.Close()))
	defer writer.Close()
	cmd := exec.Command("stack", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = ts.MkAbs("."), writer, writer
	for _, name := range []string{"PROGRAM", "CORBEL_CACHE_DIR", "GORACE"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	ts.Check(cmd.Run())
}

// summarize plan|state|events reads the last standard output strictly, and prints a line for each item in it.
func summarize(ts *testscript.TestScript, _ bool, args []string) {
	document := ts.ReadFile("stdout")
	switch args[0] {
	case "plan":
		var plan tfjson.Plan
		ts.Check(json.Unmarshal([]byte(document), &plan))
		for _, c := range plan.ResourceChanges {
			fmt.Fprintln(ts.Stdout(), c.Address, c.Change.Actions)
		}
		for _, d := range plan.DeferredChanges {
			fmt.Fprintln(ts.Stdout(), d.ResourceChange.Address, d.Reason)
		}
		fmt.Fprintln(ts.Stdout(), "complete:", *plan.Complete, "configuration:", plan.Config != nil)
	case "state":
		var state tfjson.State
		ts.Check(json.Unmarshal([]byte(document), &state))
		for modules := []*tfjson.StateModule{state.Values.RootModule}; len(modules) > 0; modules = append(modules[1:], modules[0].ChildModules...) {
			for _, r := range modules[0].Resources {
				fmt.Fprintln(ts.Stdout(), r.Address, r.AttributeValues["id"])
			}
		}
	case "events":
		for line := range strings.Lines(document) {
			var event struct{ Type, Phase, Address string }
			ts.Check(json.Unmarshal([]byte(line), &event))
			fmt.Fprintln(ts.Stdout(), strings.Join(strings.Fields(event.Type+" "+event.Phase+" "+event.Address), " "))
		}
	default:
		ts.Fatalf("cannot summarize %s", args[0])
	}
}
