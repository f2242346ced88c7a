// Package synth runs a program, and checks the graph that it declares. It needs
// no provider, network or credentials.
package synth

import (
	"slices"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/program"
)

// Synth runs the program. The error lists every mistake, each with its file and
// line. If the only mistakes are cycles, the graph is returned too, for drawing.
func Synth(declare func(*infra.Scope), options ...Option) (*Graph, error) {
	result := golang.Run(func(root *golang.Scope) { declare((*infra.Scope)(root)) }, inputsOf(options))
	c := result.Config
	problems := slices.Concat(result.Problems, settleKnownConditions(c), link(c, result.Whole))
	if !result.Whole {
		return nil, problems.Sorted()
	}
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
	return (*Graph)(program.Seal(c, problems.Only(diag.Warning), result.Written)), problems.Err()
}
