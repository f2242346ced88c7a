package cli

import (
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/vars"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

type lockFlags struct {
	LockTimeout time.Duration `placeholder:"DURATION" help:"Wait this long for a locked state, such as 30s or 5m."`
	Lock        bool          `hidden:"" default:"true"`
}

// options starts the engine's options of a command that takes the lock.
func (f lockFlags) options(in *invocation) engine.Options {
	if !f.Lock {
		in.warn(diag.Warnf(diag.Pos{}, "--lock=false has no effect: the state is always locked").
			Mend("Use --lock-timeout to wait for another run."))
	}
	return engine.Options{LockTimeout: f.LockTimeout}
}

type variableFlags struct {
	Var     []string `sep:"none" placeholder:"NAME=VALUE" help:"Set a variable. Repeatable."`
	VarFile []string `sep:"none" placeholder:"FILE" help:"Set variables from a .tfvars or JSON file. Repeatable. terraform.tfvars, *.auto.tfvars and TF_VAR_NAME are read without it."`
}

// arguments lists both flags in the order given, since the last one wins.
func (f *variableFlags) arguments(parsed *kong.Context) []vars.Argument {
	var arguments []vars.Argument
	assignments, files := f.Var, f.VarFile
	for _, step := range parsed.Path {
		switch {
		case step.Flag == nil:
		case step.Flag.Name == "var":
			arguments, assignments = append(arguments, vars.Argument{Assignment: assignments[0]}), assignments[1:]
		case step.Flag.Name == "var-file":
			arguments, files = append(arguments, vars.Argument{File: files[0]}), files[1:]
		}
	}
	return arguments
}

func (f *variableFlags) load(in *invocation) (map[string]vars.Value, error) {
	program, err := in.config()
	if err != nil {
		return nil, err
	}
	values, problems := vars.Load(program.Variables, vars.Sources{Environ: os.Environ(), Arguments: f.arguments(in.parsed)})
	in.warn(problems.Only(diag.Warning)...)
	return values, problems.Only(diag.Error).Err()
}

// runFlags are those of plan, apply and destroy.
type runFlags struct {
	Variables   variableFlags `embed:""`
	Target      []string      `sep:"none" placeholder:"ADDRESS" help:"Limit the run to this module, resource or instance and what it needs. Repeatable."`
	Refresh     bool          `default:"true" help:"Read each object first, to find what changed outside. --refresh=false trusts the state."`
	Parallelism int           `default:"10" placeholder:"N" help:"Run at most N provider calls at once. Default: 10."`
	lockFlags
}

// modeFlags are those of plan and apply that destroy lacks.
type modeFlags struct {
	Destroy     bool     `help:"Aim at deleting every object."`
	RefreshOnly bool     `help:"Only record in the state what changed outside."`
	Replace     []string `sep:"none" placeholder:"ADDRESS" help:"Replace this instance even if it has not changed. Repeatable."`
}

func (f *runFlags) request(mode modeFlags) (engine.Request, error) {
	request := engine.Request{SkipRefresh: !f.Refresh}
	switch {
	case mode.Destroy && mode.RefreshOnly:
		return request, conflict("--destroy", "--refresh-only")
	case mode.Destroy:
		request.Mode = plan.Destroy
	case mode.RefreshOnly:
		request.Mode = plan.RefreshOnly
	}
	var err error
	if request.Targets, err = parseAll(f.Target, addrs.ParseTarget); err == nil {
		request.Replace, err = parseAll(mode.Replace, addrs.ParseInstance)
	}
	return request, err
}

func (f *runFlags) session(in *invocation, values map[string]vars.Value) (*engine.Session, error) {
	if f.Parallelism < 1 {
		return nil, diag.Errorf(diag.Pos{}, "--parallelism is %d", f.Parallelism).Mend("Give it 1 or more.")
	}
	options := f.options(in)
	options.Vars, options.Parallelism = vars.Values(values), f.Parallelism
	for name, value := range values {
		if !value.FromArgument {
			options.Ambient = append(options.Ambient, name)
		}
	}
	return in.session(options)
}

func conflict(one, other string) error {
	return diag.Errorf(diag.Pos{}, "%s and %s exclude each other", one, other).Mend("Leave one of them out.")
}

// parseAll reads addresses, and reports all that are wrong.
func parseAll[A any](texts []string, parse func(string) (A, error)) ([]A, error) {
	var parsed []A
	var problems diag.List
	for _, text := range texts {
		address, err := parse(text)
		if err != nil {
			problems = append(problems, diag.Errorf(diag.Pos{}, "%v", err).
				Mend(`"state list" prints addresses. Quote one with a key for the shell: 'files_file.page["a"]'.`))
		}
		parsed = append(parsed, address)
	}
	return parsed, problems.Err()
}
