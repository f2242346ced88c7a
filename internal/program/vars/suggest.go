package vars

import (
	"cmp"
	"maps"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// undeclared reports the values that no input takes. One from --var, which has no position, is an error.
func undeclared(given []assignment, declared []*program.Variable) (problems diag.List) {
	names := make(map[string]bool, len(declared))
	for _, input := range declared {
		names[input.Name] = true
	}
	for _, a := range given {
		if names[a.name] {
			continue
		}
		problem := diag.Warnf(a.pos, "the program declares no variable %q, so this value is not used", a.name)
		if a.pos.File == "" {
			problem = diag.Errorf(a.pos, "--var sets %q, which the program does not declare", a.name)
		}
		advice := cmp.Or(suggest.DidYouMean(a.name, maps.Keys(names)), "Declare it with infra.Variable or infra.Setting, or remove the value.")
		problems = append(problems, problem.Mend("%s", advice))
	}
	return problems
}
