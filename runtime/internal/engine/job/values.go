package job

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// SetVariables converts the given values, fills in defaults, and reports those that are not valid.
func (j *Job) SetVariables(given map[string]cty.Value) {
	j.Variables = make(map[string]cty.Value, len(j.Config.Variables))
	j.Storable = make(map[string]cty.Value, len(j.Config.Variables))
	scope := j.Evaluator.Scope(j.NewTable())
	for _, variable := range j.Config.Variables {
		value, problems := scope.Variable(variable, given[variable.Name])
		j.Variables[variable.Name] = values.AsStored(value)
		if !variable.Ephemeral {
			j.Storable[variable.Name] = j.Variables[variable.Name]
		} else if _, isGiven := given[variable.Name]; isGiven {
			j.Storable[variable.Name] = cty.DynamicVal
		}
		j.Report.Add(problems...)
		j.Report.Conceal(value)
		j.NoteSecrets(addrs.Declaration{}, value)
	}
	j.validateVariables()
}

func (j *Job) validateVariables() {
	scope := j.Evaluator.Scope(j.NewTable())
	for _, variable := range j.Config.Variables {
		_, problems := scope.Check(variable.Validations)
		j.Report.Add(problems.At(variable.Pos, variable.Node.ID)...)
	}
}

// NewTable returns a table that holds the variables.
func (j *Job) NewTable() *values.Table { return values.New(j.Config, j.Variables) }

// Output evaluates an output. Its value may be unknown.
func (j *Job) Output(output *program.Output, table *values.Table) (*state.Output, bool) {
	scope, marked := j.Evaluator.Scope(table), cty.DynamicVal
	_, problems := scope.Check(output.Preconditions)
	if problems == nil {
		marked, problems = scope.Value(output.Value)
	}
	value, paths := objchange.Split(marked)
	if paths[marks.Ephemeral] != nil {
		value, problems = cty.DynamicVal, append(problems, program.EphemeralUse{}.Refusal("an output, which is stored"))
	}
	stored := &state.Output{Value: value, Sensitive: output.Sensitive || paths[marks.Sensitive] != nil}
	stored.Echo = !stored.Sensitive && paths[marks.Echo] != nil
	return stored, j.Report.Add(problems.At(output.Pos, output.Node.ID)...)
}

// Settle works out a computed node, and reports whether it could.
func (j *Job) Settle(n *program.Node, table *values.Table) bool {
	if named := j.lasting[n.Index]; named != nil {
		table.SetNamed(n.Value, named)
		return true
	}
	return j.Report.Add(table.Settle(j.Evaluator, n)...)
}

// Keep carries a value that is known into the later rounds, where an impure function would give another.
func (j *Job) Keep(v *program.Value, table *values.Table) {
	if named := table.NamedOf(v); named.Lasting() {
		j.lasting[v.Node.Index] = named
	}
}
