package main

import (
	"bytes"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// engine is one way to run a stack.
type engine struct {
	name string
	// prepare does what is not timed: building, exporting, installing providers and filling caches.
	prepare func(t lab.T, s scenario, env []string) place
	// optional, if set, reports whether the engine is installed.
	optional func() bool
}

// place is a directory in which an engine is ready to run.
type place struct {
	dir  string
	env  []string
	line func(command string, parallelism int) []string
	// edit, if set, changes the program before each run.
	edit func()
}

// logsOff is how Corbel silences the providers of these stacks.
var logsOff = []string{
	"TF_LOG_SDK=off", "TF_LOG_PROVIDER_NULL=off", "TF_LOG_PROVIDER_TIME=off", "TF_LOG_PROVIDER_AWS=off", "TF_LOG_PROVIDER_PROVIDER=off",
}

var (
	corbel = engine{name: "Corbel", prepare: prepareCorbel}
	// With GOGC set, providers run exactly as they do for quietTofu.
	plainCorbel = engine{name: "Corbel, GOGC=100", prepare: func(t lab.T, s scenario, env []string) place {
		return prepareCorbel(t, s, slices.Concat(env, []string{"GOGC=100"}))
	}}
	changedCorbel = corbelWith("--refresh=changed")
	bulkCorbel    = corbelWith("--refresh=bulk")
	baseline      = engine{
		name:     "Baseline",
		prepare:  func(t lab.T, _ scenario, env []string) place { return prepareProgram(t, *baselineProgram, env) },
		optional: func() bool { return *baselineProgram != "" },
	}
	floor = engine{name: "Floor", prepare: prepareFloor}
	goRun = engine{name: "go run", prepare: prepareQuickstart}
	tofu  = engine{name: "OpenTofu", prepare: func(t lab.T, _ scenario, env []string) place {
		return prepareExport(t, lab.TofuPath(t), env)
	}}
	quietTofu = engine{name: "OpenTofu, logs off", prepare: func(t lab.T, _ scenario, env []string) place {
		return prepareExport(t, lab.TofuPath(t), slices.Concat(env, logsOff))
	}}
	terraform = engine{
		name:    "Terraform",
		prepare: func(t lab.T, _ scenario, env []string) place { return prepareExport(t, "terraform", env) },
		optional: func() bool {
			_, err := exec.LookPath("terraform")
			return err == nil
		},
	}
)

// terraformLine spells a command as Corbel, OpenTofu and Terraform all take it.
func terraformLine(program ...string) func(string, int) []string {
	return func(command string, parallelism int) []string {
		line := append(slices.Clone(program), command, "-parallelism="+strconv.Itoa(parallelism))
		if command != "plan" {
			line = append(line, "-auto-approve")
		}
		return line
	}
}

func prepareCorbel(t lab.T, _ scenario, env []string) place {
	return prepareProgram(t, lab.Build(t, "./internal/testing/bench/stack"), env)
}

func corbelWith(flag string) engine {
	return engine{name: "Corbel " + flag, prepare: func(t lab.T, s scenario, env []string) place {
		p := prepareCorbel(t, s, env)
		plain := p.line
		p.line = func(command string, parallelism int) []string { return append(plain(command, parallelism), flag) }
		return p
	}}
}

func prepareProgram(t lab.T, program string, env []string) place {
	p := place{dir: tempDir(t), env: append(lab.Environ(t), env...), line: terraformLine(program)}
	p.run(t, program, "validate")
	return p
}

func prepareFloor(t lab.T, s scenario, env []string) place {
	program := lab.Build(t, "./internal/testing/bench/floor")
	p := place{dir: tempDir(t), env: append(lab.Environ(t), env...), line: func(command string, parallelism int) []string {
		return []string{program, command, strconv.Itoa(parallelism)}
	}}
	p.perform(t, s, firstPlan)
	return p
}

func prepareExport(t lab.T, program string, env []string) place {
	p := place{dir: tempDir(t), env: append(lab.Environ(t), env...), line: terraformLine(program)}
	p.run(t, lab.Build(t, "./internal/testing/bench/stack"), "synth", "--out", ".")
	// The lab silences providers, which OpenTofu by default does not.
	defaults := slices.DeleteFunc(lab.Tofu{}.Environ(t), func(entry string) bool { return strings.HasPrefix(entry, "TF_LOG") })
	p.env = slices.Concat(defaults, env)
	p.run(t, program, "init")
	return p
}

// prepareQuickstart copies the quickstart into a module of its own, as a user would.
func prepareQuickstart(t lab.T, s scenario, _ []string) place {
	const module = "github.com/corbel-iac/corbel"
	checkout := lab.Repository(t)
	// The go command needs the user's caches.
	p := place{dir: tempDir(t), env: os.Environ(), line: terraformLine("go", "run", ".")}
	bring := func(path string, change func([]byte) []byte) {
		content, err := os.ReadFile(filepath.Join(checkout, path))
		check(t, err)
		check(t, os.WriteFile(filepath.Join(p.dir, filepath.Base(path)), change(content), 0o600))
	}
	bring("go.mod", bytes.Clone)
	bring("go.sum", bytes.Clone)
	p.run(t, "go", "mod", "edit", "-module=example.com/quickstart", "-require="+module+"@v0.0.0", "-replace="+module+"="+checkout)
	p.edit = func() {
		bring("examples/quickstart/main.go", func(source []byte) []byte {
			before, after, found := bytes.Cut(source, []byte("Hello"))
			if !found {
				t.Fatalf("bench: the quickstart has no greeting to edit")
			}
			return slices.Concat(before, []byte(rand.Text()), after)
		})
	}
	p.edit()
	p.perform(t, s, firstPlan)
	return p
}
