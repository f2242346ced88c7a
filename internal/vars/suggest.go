package vars

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agext/levenshtein"
)

// suggestion says what to do about a name that is not declared.
func (l *loader) suggestion(name string) string {
	for _, declared := range slices.Sorted(maps.Keys(l.declared)) {
		if levenshtein.Distance(name, declared, levenshtein.NewParams().MaxCost(3)) < 3 {
			return fmt.Sprintf("Did you mean %q?", declared)
		}
	}
	return "Declare it with infra.Variable, or remove the value."
}
