package vars

import (
	"cmp"
	"maps"

	"github.com/corbel-iac/corbel/internal/suggest"
)

// suggestion says what to do about a name that is not declared.
func (l *loader) suggestion(name string) string {
	return cmp.Or(suggest.DidYouMean(name, maps.Keys(l.declared)), "Declare it with infra.Variable, or remove the value.")
}
