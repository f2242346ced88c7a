// Package suggest finds the name that a user probably meant.
package suggest

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/agext/levenshtein"
)

// DidYouMean returns a sentence that offers the nearest candidate, or "" if none is near enough to be a slip.
func DidYouMean(name string, candidates iter.Seq[string]) string {
	ranked := Rank(name, candidates)
	if len(ranked) == 0 {
		return ""
	}
	if edits := distance(name, ranked[0]); edits > max(2, len(name)/4) || edits >= max(len(name), len(ranked[0])) {
		return ""
	}
	return fmt.Sprintf("Did you mean %q?", ranked[0])
}

// Rank sorts the candidates, nearest first. Their order on the way in does not matter.
func Rank(name string, candidates iter.Seq[string]) []string {
	distances := map[string]int{}
	var ranked []string
	for candidate := range candidates {
		if _, seen := distances[candidate]; !seen {
			distances[candidate], ranked = distance(name, candidate), append(ranked, candidate)
		}
	}
	slices.SortFunc(ranked, func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
	return ranked
}

func distance(a, b string) int { return levenshtein.Distance(a, b, nil) }
