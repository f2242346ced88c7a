package cli

import (
	"errors"
	"io/fs"

	"github.com/alecthomas/kong"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/vars"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/synth"
)

// invocation is what every command works with.
type invocation struct {
	*console
	program func(*infra.Scope)
	parsed  *kong.Context
	flags   placeFlags
	// runsIn is the workspace that the program is run for, if that is not the current one.
	runsIn string
	// saved, if not nil, is a plan whose settings the program is run with.
	saved *plan.Plan
	// given is nil until a value is needed.
	given *vars.Given
	// modules is nil unless the command fetches them.
	modules modules.Locator
	// graph is nil until the program has run.
	graph *synth.Graph
}

// config runs the program, unless that has succeeded already. After a cycle, in.graph is set along with the error.
func (in *invocation) config() (*program.Config, error) {
	if in.graph == nil {
		inputs, err := in.inputs()
		if err != nil {
			return nil, err
		}
		inputs.Modules = in.modules
		if in.graph, err = synth.Synth(in.program, synth.Option(golang.Set(func(into *golang.Inputs) { *into = inputs }))); err != nil {
			return nil, err
		}
		if err := in.checkArguments(); err != nil {
			in.graph = nil
			return nil, err
		}
	}
	return (*program.Sealed)(in.graph).Config(), nil
}

// checkedConfig is config for the commands that are about the program, and so show its warnings.
func (in *invocation) checkedConfig() (*program.Config, error) {
	prog, err := in.config()
	if err == nil {
		in.warn((*program.Sealed)(in.graph).Warnings()...)
	}
	return prog, err
}

// session completes the options. A workspace that is already among them stays.
func (in *invocation) session(options engine.Options) (*engine.Session, error) {
	prog, err := in.config()
	if err == nil && options.Workspace == "" {
		options.Workspace, err = in.workspace()
	}
	if err != nil {
		return nil, err
	}
	options.PluginDir, options.DataDir = in.flags.PluginDir, dataDir()
	options.Event, options.Notice = in.event, in.notice
	options.Warn = func(warning diag.Diagnostic) { in.warn(warning) }
	return engine.New(prog, options), nil
}

// fileProblem names the file once, in the user's spelling.
func fileProblem(what, path string, err error) diag.Diagnostic {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return diag.Errorf(diag.Pos{}, "%s %s: %v", what, path, err)
}
