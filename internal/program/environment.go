package program

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// DefaultWorkspace is the workspace of a run that names none.
const DefaultWorkspace = "default"

// Environment is what a program was run for. Another one may give another graph.
type Environment struct {
	// Workspace is never empty.
	Workspace string
	// UsesWorkspace tells that the program asked for it, so that the graph fits no other.
	UsesWorkspace bool
	// Dir is where the program's relative paths start. Empty is the current directory.
	Dir      string
	Settings []*Setting
}

// Setting is an input whose value was settled while the program ran, so no
// expression refers to it. Its Default is a literal, and it has no Node.
type Setting struct {
	Variable
	Value cty.Value
}

// Inputs lists the variables, and then the settings. They share their names and their sources.
func (c *Config) Inputs() []*Variable {
	inputs := slices.Clone(c.Variables)
	for _, setting := range c.Environment.Settings {
		inputs = append(inputs, &setting.Variable)
	}
	return inputs
}
