// Package cli gives a program its commands: plan, apply, destroy and the rest.
// Run the program with --help to see them all.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/provider/bundled"
)

// The exit codes, which are Terraform's.
const (
	exitOK      = 0
	exitFailed  = 1
	exitChanges = 2
)

// Main runs the command that the process's arguments name, and then ends the process:
// with status 0 on success, 1 on failure, and 2 when plan --detailed-exitcode finds changes.
//
// It calls program at most once, after it has changed to the directory named by --chdir.
func Main(program func(*infra.Scope)) {
	if bundled.IsChild() {
		fmt.Fprintln(os.Stderr, "Error: this program was started to serve a provider that none of its init functions registers")
		os.Exit(exitFailed)
	}
	os.Exit(run(program, os.Args[1:]))
}

func run(program func(*infra.Scope), args []string) int {
	survivePipes()
	var line commandLine
	parsed, err := parse(&line, args, helpFor(program, &line))
	console := newConsole(line.displayFlags)
	if err == nil {
		ctx, settle := watchSignals(console)
		err = execute(ctx, &invocation{console: console, program: program, parsed: parsed, flags: line.placeFlags})
		settle()
	}
	code := exitOK
	if status, ok := errors.AsType[exitStatus](err); ok {
		code, err = int(status), nil
	}
	if !console.finish(err) {
		return exitFailed
	}
	return code
}

func execute(ctx context.Context, in *invocation) error {
	if err := in.flags.changeDir(); err != nil {
		return err
	}
	in.parsed.BindTo(ctx, (*context.Context)(nil))
	return in.parsed.Run(in)
}

func (f placeFlags) changeDir() error {
	if f.Chdir != "" {
		if err := os.Chdir(f.Chdir); err != nil {
			return fileProblem("cannot work in", f.Chdir, err).Mend("Give --chdir a directory that exists.")
		}
	}
	return nil
}

// exitStatus is the error of a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }
