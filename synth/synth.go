// Package synth runs a program, and checks the graph that it declares. It needs
// no provider, network or credentials.
package synth

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/config"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/lang"
)

// Synth runs the program. The error lists every mistake, each with its file and
// line. If the only mistakes are cycles, the graph is returned too, for drawing.
func Synth(program func(*infra.Scope)) (*Graph, error) {
	result := lang.Run(func(root *lang.Scope) { program((*infra.Scope)(root)) })
	if !result.Whole {
		return nil, result.Problems.Sorted()
	}
	c := result.Config
	problems := append(result.Problems, link(c)...) //nolint:gocritic // result is not read again
	sound := !problems.HasErrors()
	if order(c) {
		problems = append(problems, adviseOnDependsOn(c)...)
	} else {
		problems = append(problems, findCycles(c)...)
	}
	problems = problems.Sorted()
	if !sound {
		return nil, problems
	}
	return (*Graph)(config.Seal(c, problems.Only(diag.Warning), result.Written)), problems.Err()
}
