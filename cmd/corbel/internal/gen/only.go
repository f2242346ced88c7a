package gen

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// selectTypes keeps the types that match a pattern, or all of them if there is none.
func selectTypes(types []topType, patterns []string) ([]topType, error) {
	if len(patterns) == 0 {
		return types, nil
	}
	wanted := make([]bool, len(types))
	var problems []error
	for _, pattern := range patterns {
		problems = append(problems, mark(wanted, types, strings.TrimSpace(pattern)))
	}
	var selected []topType
	for i, t := range types {
		if wanted[i] {
			selected = append(selected, t)
		}
	}
	return selected, errors.Join(problems...)
}

func mark(wanted []bool, types []topType, pattern string) error {
	glob, only := pattern, kind("")
	if rest, ok := strings.CutPrefix(pattern, "data."); ok {
		glob, only = rest, dataSource
	} else if rest, ok := strings.CutPrefix(pattern, "resource."); ok {
		glob, only = rest, resource
	}
	if _, err := path.Match(glob, ""); err != nil || glob == "" {
		return fmt.Errorf("--only %q is not a pattern: write a type's name, with * for any text", pattern)
	}
	found := false
	for i, t := range types {
		if matched, _ := path.Match(glob, t.wire); matched && (only == "" || only == t.kind) {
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
func nearest(types []topType, glob string) []string {
	want := strings.ToLower(strings.ReplaceAll(glob, "*", ""))
	distances := map[string]int{}
	for _, t := range types {
		pattern := t.wire
		if t.kind == dataSource {
			pattern = "data." + t.wire
		}
		distances[pattern] = min(
			levenshtein.Distance(want, t.wire, nil),
			levenshtein.Distance(want, strings.ToLower(t.name), nil),
		)
	}
	var names []string
	for name := range distances {
		names = append(names, name)
	}
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
	return names[:min(len(names), 3)]
}
