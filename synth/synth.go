// Package synth runs a program, and checks the graph that it declares. It needs
// no provider, network or credentials.
package synth

import (
	"slices"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/link"
)

// Synth runs the program. The error lists every mistake, each with its file and
// line. If the only mistakes are cycles, the graph is returned too, for drawing.
func Synth(declare func(*infra.Scope), options ...Option) (*Graph, error) {
	result := golang.Run(func(root *golang.Scope) { declare((*infra.Scope)(root)) }, inputsOf(options))
	c := result.Config
	if !result.Whole {
		return nil, slices.Concat(result.Problems, link.Partial(c)).Sorted()
	}
	linking, sound := link.Graph(c)
	for i, problem := range linking {
		linking[i] = c.Blame(problem)
	}
	problems := slices.Concat(result.Problems, linking).Sorted()
	if !sound || result.Problems.HasErrors() {
		return nil, problems
	}
	return (*Graph)(program.Seal(c, problems.Only(diag.Warning), result.Written)), problems.Err()
}
