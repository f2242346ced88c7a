package vars

import (
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/internal/diag"
)

// Include reads the automatic files of a further directory. They count for more than the
// environment, and for less than the other sources. The zero Given takes in nothing.
func (l *Given) Include(dir string) diag.List {
	if l.given == nil || slices.Contains(l.included, dir) {
		return nil
	}
	l.included = append(l.included, dir)
	more := &Given{given: map[string]given{}}
	more.automaticFiles(dir)
	for _, name := range slices.Sorted(maps.Keys(more.given)) {
		if known, set := l.given[name]; set && (known.text == nil || known.fromArgument) {
			continue
		}
		if l.asked[name] {
			more.problems = append(more.problems, diag.Errorf(diag.Pos{}, "a variable file in %s sets %q, which the program has already read", dir, name).
				Mend("Include the directory first."))
		}
		l.given[name] = more.given[name]
	}
	l.unchecked = append(l.unchecked, more.unchecked...)
	return more.problems
}
