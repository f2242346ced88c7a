package cli

import (
	"os"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/vars"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// variableFlags fit every command, since a setting can choose even the backend.
type variableFlags struct {
	Var     []string `group:"For every command:" sep:"none" placeholder:"NAME=VALUE" help:"Give a setting or a variable its value. Repeatable."`
	VarFile []string `group:"For every command:" sep:"none" placeholder:"FILE" help:"Take such values from a .tfvars or JSON file. Repeatable. terraform.tfvars, *.auto.tfvars and TF_VAR_NAME are read without it."`
}

// arguments lists both flags in the order given, since the last one wins.
func (in *invocation) arguments() []vars.Argument {
	var arguments []vars.Argument
	assignments, files := in.flags.Var, in.flags.VarFile
	for _, step := range in.parsed.Path {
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

func (in *invocation) sources() *vars.Given {
	if in.given == nil {
		in.given = vars.Read(vars.Sources{Environ: os.Environ(), Arguments: in.arguments()})
	}
	return in.given
}

// inputs is what the program is run with. Its directory is the current one, to which --chdir has changed.
func (in *invocation) inputs() (inputs golang.Inputs, err error) {
	inputs = golang.Inputs{Workspace: in.runsIn, Lookup: in.setting, Include: func(dir string) diag.List { return in.sources().Include(dir) }}
	if inputs.Workspace == "" {
		inputs.Workspace, err = in.workspace()
	}
	return inputs, err
}

func (in *invocation) setting(setting *program.Variable) (cty.Value, diag.List) {
	given, problems := in.sources().Value(setting)
	// What an argument overrode when the plan was made is not a change.
	if in.saved != nil && (given.Value.Type() == cty.NilType || !given.FromArgument && slices.Contains(in.saved.FromArguments, setting.Name)) {
		return in.saved.Variables[setting.Name], problems
	}
	return given.Value, problems
}

// runAsPlanned makes the program run for a plan's workspace and settings, whatever is given now.
func (in *invocation) runAsPlanned(p *plan.Plan) {
	in.runsIn, in.saved, in.given = p.Basis.Workspace, p, &vars.Given{}
}

// checkArguments keeps a misspelt name from passing in a command that has no use for variables.
func (in *invocation) checkArguments() error {
	if len(in.arguments()) == 0 {
		return nil
	}
	_, problems := in.sources().Resolve((*program.Sealed)(in.graph).Config().Inputs())
	return problems.Err()
}

// values returns what is given for the program's variables and settings.
func (in *invocation) values() (map[string]vars.Value, error) {
	prog, err := in.config()
	if err != nil {
		return nil, err
	}
	values, problems := in.sources().Resolve(prog.Inputs())
	in.warn(problems.Only(diag.Warning)...)
	return values, problems.Only(diag.Error).Err()
}
