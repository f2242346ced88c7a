// Package link turns the declarations of any front end into the checked graph.
package link

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
)

// Graph gives each declaration its node and its edges, orders them, and checks what needs the
// whole program. sound tells that there are no errors but cycles, so the graph can be drawn.
func Graph(c *program.Config) (problems diag.List, sound bool) {
	problems = slices.Concat(checkMoves(c), checkImports(c), checkForgets(c), checkProvisioners(c), settleKnownConditions(c), connect(c, true))
	sound = !problems.HasErrors()
	if order(c) {
		return append(problems, adviseOnDependsOn(c)...), sound
	}
	return append(problems, findCycles(c)...), sound
}

// Partial finds the mistakes in a program that stopped halfway, and so may not have declared all that it refers to.
func Partial(c *program.Config) diag.List {
	return slices.Concat(settleKnownConditions(c), connect(c, false))
}
