package vars

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agext/levenshtein"
)

// suggestion says what to do about a name that is not declared.
func (l *loader) suggestion(name string) string {
	advice, nearest := "Declare it with infra.Variable, or remove the value.", 3
	for _, declared := range slices.Sorted(maps.Keys(l.declared)) {
		if distance := levenshtein.Distance(name, declared, levenshtein.NewParams().MaxCost(3)); distance < nearest {
			advice, nearest = fmt.Sprintf("Did you mean %q?", declared), distance
		}
	}
	return advice
}
