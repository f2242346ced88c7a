package golang

import (
	"maps"
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/plain"
	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Inputs is what a program is run with.
type Inputs struct {
	// Workspace and Dir are empty for the default workspace and the current directory.
	Workspace, Dir string
	// Values holds Go values by name. Those of variables are passed over.
	Values map[string]any
	// Lookup, which may be nil, is asked for a setting that Values lacks. It returns cty.NilVal if it has none.
	Lookup func(*program.Variable) (cty.Value, diag.List)
	// Include, which may be nil, is told of each further directory whose variable files count.
	Include func(dir string) diag.List
	// Modules finds the remote modules of included HCL. If it is nil, they are those that init has put in Dir.
	Modules modules.Locator
}

// Option is the underlying type of synth.Option.
type Option struct{ set func(*Inputs) }

// Set makes an option.
func Set(set func(*Inputs)) Option { return Option{set} }

// ApplyTo does nothing for the zero Option.
func (o Option) ApplyTo(inputs *Inputs) {
	if o.set != nil {
		o.set(inputs)
	}
}

// Workspace returns the run's workspace, and notes that the graph depends on it.
func (s *Scope) Workspace() string {
	s.program.config.Environment.UsesWorkspace = true
	return s.program.config.Environment.Workspace
}

// Dir returns the directory in which the program's relative paths start. Empty is the current one.
func (s *Scope) Dir() string { return s.program.config.Environment.Dir }

// Modules finds the remote modules of included HCL.
func (s *Scope) Modules() modules.Locator {
	if given := s.program.inputs.Modules; given != nil {
		return given
	}
	return modules.Installed(s.Dir())
}

// Setting declares an input, and stores its value in what target points to. That holds the default, unless the setting is required.
func (s *Scope) Setting(name, description string, required bool, target any) {
	p, into := s.program, reflect.ValueOf(target).Elem()
	setting := &program.Setting{Variable: program.Variable{Name: name, Description: description}}
	setting.Pos = s.declareAtRoot("a setting", "A module takes its inputs as Go parameters.")
	p.checkName(setting.Pos, "a setting", name)
	p.nameInput(&setting.Variable, "the setting ")
	p.config.Environment.Settings = append(p.config.Environment.Settings, setting)
	problems := p.settle(setting, required, into)
	p.unsettled = append(p.unsettled, problems.At(setting.Pos, "setting "+name)...)
}

func (p *Program) settle(setting *program.Setting, required bool, into reflect.Value) diag.List {
	var err error
	if setting.Type, err = plain.Type(into.Type(), nil); err != nil {
		setting.Type = cty.DynamicPseudoType
		return diag.FromError(err)
	}
	if !required {
		if setting.Value, err = plain.Encode(into, 0); err != nil {
			return diag.FromError(err)
		}
		setting.Default = &expr.Literal{Value: setting.Value}
	}
	given, problems := p.inputs.valueOf(&setting.Variable)
	switch absent := given.Type() == cty.NilType || given.IsNull() && into.Kind() != reflect.Pointer; {
	case problems != nil:
		return problems
	case absent && required:
		return diag.List{diag.Errorf(setting.Pos, "the setting has no value").
			Mend("Give it one with --var %s=VALUE, with --var-file, or in TF_VAR_%[1]s.", setting.Name)}
	case absent, !required && given.RawEquals(setting.Value):
		return nil
	}
	if err = plain.Decode(given, into, ""); err == nil {
		setting.Value, err = plain.Encode(into, 0)
	}
	return diag.FromError(err)
}

func (in Inputs) valueOf(setting *program.Variable) (cty.Value, diag.List) {
	if given, ok := in.Values[setting.Name]; ok {
		value, err := plain.Encode(reflect.ValueOf(given), 0)
		return value, diag.FromError(err)
	}
	if in.Lookup == nil {
		return cty.NilVal, nil
	}
	return in.Lookup(setting)
}

// nameInput keeps a variable and a setting from having one name.
func (p *Program) nameInput(input *program.Variable, what string) {
	if first, taken := p.inputNames[input.Name]; taken {
		p.duplicate(input.Pos, what+input.Name, first)
	}
	p.inputNames[input.Name] = input.Pos
}

func (p *Program) checkGivenNames() {
	for _, name := range slices.Sorted(maps.Keys(p.inputs.Values)) {
		if _, declared := p.inputNames[name]; !declared {
			p.report(diag.Errorf(diag.Pos{}, "the program declares no variable %q, and no such setting", name))
		}
	}
}
