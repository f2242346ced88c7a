package cli

import (
	"errors"
	"io/fs"

	"github.com/alecthomas/kong"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/config"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/engine"
	"github.com/corbel-iac/corbel/synth"
)

// invocation is what every command works with.
type invocation struct {
	*console
	program func(*infra.Scope)
	parsed  *kong.Context
	flags   placeFlags
	// graph is nil until the program has run.
	graph *synth.Graph
}

// config runs the program, unless that has succeeded already. After a cycle, in.graph is set along with the error.
func (in *invocation) config() (*config.Config, error) {
	if in.graph == nil {
		var err error
		if in.graph, err = synth.Synth(in.program); err != nil {
			return nil, err
		}
	}
	return (*config.Sealed)(in.graph).Config(), nil
}

// checkedConfig is config for the commands that are about the program, and so show its warnings.
func (in *invocation) checkedConfig() (*config.Config, error) {
	program, err := in.config()
	if err == nil {
		in.warn((*config.Sealed)(in.graph).Warnings()...)
	}
	return program, err
}

// session completes the options. A workspace that is already among them stays.
func (in *invocation) session(options engine.Options) (*engine.Session, error) {
	program, err := in.config()
	if err == nil && options.Workspace == "" {
		options.Workspace, err = in.workspace()
	}
	if err != nil {
		return nil, err
	}
	options.PluginDir = in.flags.PluginDir
	options.Event, options.Notice = in.event, in.notice
	options.Warn = func(warning diag.Diagnostic) { in.warn(warning) }
	return engine.New(program, options), nil
}

// fileProblem names the file once, in the user's spelling.
func fileProblem(what, path string, err error) diag.Diagnostic {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return diag.Errorf(diag.Pos{}, "%s %s: %v", what, path, err)
}
