package link

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// require adds the provider of a function to the requirements, if nothing else has. A call in Go has no scope to tell.
func (l *linker) require(e expr.Expr) {
	call, ok := e.(*expr.Call)
	if !ok || call.Provider == nil {
		return
	}
	needed, c := call.Provider, l.config
	if slices.ContainsFunc(c.Requirements, func(r *program.Requirement) bool { return r.Source.Matches(needed.Source) }) {
		return
	}
	for _, other := range c.Requirements {
		if other.Source.Type == needed.Type {
			l.problems = append(l.problems, diag.Errorf(call.Pos, "the providers %s and %s have the same name", other.Source, needed.Source).
				Mend("A program can use only one of them. Put the other in a stack of its own."))
		}
	}
	required := &program.Requirement{Source: needed.Source}
	if needed.Constraint != "" {
		required.Constraints = []program.Constraint{{Text: needed.Constraint, Origin: "the bindings of " + call.Name, Pos: call.Pos}}
	}
	c.Requirements = append(c.Requirements, required)
}
