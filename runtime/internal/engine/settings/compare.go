package settings

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Difference is a setting that has changed.
type Difference struct {
	Name string
	// Was and Is are fit to print.
	Was, Is string
	// Lapsed tells that the old value came from a resource that has been replaced.
	Lapsed bool
}

func (d Difference) String() string {
	return fmt.Sprintf("%s was %s and is now %s", d.Name, d.Was, d.Is)
}

// Compare lists the differences by name. There are none if either side is not known.
func Compare(was, is state.Settings) []Difference {
	if was == is || was == "" || is == "" {
		return nil
	}
	old, now := decode(was), decode(is)
	names := slices.Concat(slices.Collect(maps.Keys(old.Values)), slices.Collect(maps.Keys(now.Values)), old.Secret, now.Secret)
	slices.Sort(names)
	var differences []Difference
	for _, name := range slices.Compact(names) {
		if !bytes.Equal(old.Values[name], now.Values[name]) || slices.Contains(old.Secret, name) != slices.Contains(now.Secret, name) {
			differences = append(differences, Difference{name, old.spell(name), now.spell(name), slices.Contains(old.Lapsed, name)})
		}
	}
	return differences
}

func (r record) spell(name string) string {
	const longest = 200
	text, set := r.Values[name]
	switch {
	case !set && slices.Contains(r.Secret, name):
		return "secret"
	case !set:
		return "unset"
	case len([]rune(string(text))) > longest:
		return fmt.Sprintf("%.*s...", longest, text)
	default:
		return string(text)
	}
}
