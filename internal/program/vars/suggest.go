package vars

import (
	"cmp"
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// undeclared reports the values that no input takes. One from --var, which has no position, is an error. So is
// one that looks like a slip for an input without a value, whose default would be applied in its place.
func (l *Given) undeclared(declared []*program.Variable) (problems diag.List) {
	names := make(map[string]bool, len(declared))
	var unset []string
	for _, input := range declared {
		if names[input.Name] = true; input.DefaultFrom != "" {
			names[input.DefaultFrom] = true
		}
		if _, set := l.given[input.Name]; !set {
			unset = append(unset, input.Name)
		}
	}
	for _, a := range l.unchecked {
		if names[a.name] {
			continue
		}
		meant := suggest.DidYouMean(a.name, maps.Keys(names))
		if meant != "" && meant == suggest.DidYouMean(a.name, slices.Values(unset)) && a.pos.File != "" {
			problems = append(problems, diag.Errorf(a.pos, "the program declares no variable %q", a.name).
				Mend("%s If not, give that one a value too, or remove this one.", meant))
			continue
		}
		problem := diag.Warnf(a.pos, "the program declares no variable %q, so this value is not used", a.name)
		if a.pos.File == "" {
			problem = diag.Errorf(a.pos, "--var sets %q, which the program does not declare", a.name)
		}
		advice := cmp.Or(meant, "Declare it with infra.Variable or infra.Setting, or remove the value.")
		problems = append(problems, problem.Mend("%s", advice))
	}
	return problems
}
