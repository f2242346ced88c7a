package gen

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/bindings"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// selectTypes keeps the types that match a pattern, or all of them if there is none.
func selectTypes(types []bindings.Type, patterns []string) ([]bindings.Type, error) {
	if len(patterns) == 0 {
		return types, nil
	}
	wanted := make([]bool, len(types))
	var problems []error
	for _, pattern := range patterns {
		problems = append(problems, mark(wanted, types, strings.TrimSpace(pattern)))
	}
	var selected []bindings.Type
	for i, t := range types {
		if wanted[i] {
			selected = append(selected, t)
		}
	}
	return selected, errors.Join(problems...)
}

func mark(wanted []bool, types []bindings.Type, pattern string) error {
	glob, only := pattern, bindings.Kind("")
	if rest, ok := strings.CutPrefix(pattern, "data."); ok {
		glob, only = rest, bindings.DataSource
	} else if rest, ok := strings.CutPrefix(pattern, "resource."); ok {
		glob, only = rest, bindings.Resource
	} else if rest, ok := strings.CutPrefix(pattern, "ephemeral."); ok {
		glob, only = rest, bindings.Ephemeral
	}
	if _, err := path.Match(glob, ""); err != nil || glob == "" {
		return fmt.Errorf("--only %q is not a pattern: write a type's name, with * for any text", pattern)
	}
	found := false
	for i, t := range types {
		if matched, _ := path.Match(glob, t.Wire); matched && (only == "" || only == t.Kind) {
			wanted[i], found = true, true
		}
	}
	switch {
	case found:
		return nil
	case len(types) == 0:
		return fmt.Errorf("--only %q matches nothing: the provider has no resources or data sources", pattern)
	}
	return fmt.Errorf("--only %q matches no %s; the nearest names are %s",
		pattern, cmp.Or(only, "resource or data source"), strings.Join(nearest(types, glob), ", "))
}

// nearest spells, as patterns, the few types closest to glob. It allows for a
// name without the provider's prefix, and for a name in Go.
func nearest(types []bindings.Type, glob string) []string {
	patterns := map[string][]string{}
	for _, t := range types {
		pattern := t.Wire
		switch t.Kind {
		case bindings.DataSource:
			pattern = "data." + t.Wire
		case bindings.Ephemeral:
			pattern = "ephemeral." + t.Wire
		}
		for _, spelling := range []string{t.Wire, strings.ToLower(t.Name)} {
			patterns[spelling] = append(patterns[spelling], pattern)
		}
	}
	var names []string
	for _, spelling := range suggest.Rank(strings.ToLower(strings.ReplaceAll(glob, "*", "")), maps.Keys(patterns)) {
		for _, pattern := range patterns[spelling] {
			if len(names) < 3 && !slices.Contains(names, pattern) {
				names = append(names, pattern)
			}
		}
	}
	return names
}
