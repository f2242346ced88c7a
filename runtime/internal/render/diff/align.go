package diff

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// maxTable bounds the table of the exact alignment. Past it, a linear one is used.
const maxTable = 1 << 20

// elements matches up the elements of two lists or sets.
func (p pair) elements() []pair {
	before, after := elementsOf(p.before), elementsOf(p.after)
	switch {
	case p.either().Type().IsSetType():
		return alignSets(before, after, len(p.forced) > 0 && !p.forcedHere())
	case len(before) == 0 || len(after) == 0 || slices.ContainsFunc(p.forced, func(path cty.Path) bool { return len(path) > 0 }):
		return p.alignByIndex(before, after)
	default:
		return alignLists(before, after)
	}
}

func elementsOf(v cty.Value) []cty.Value {
	if !solid(v) {
		return nil
	}
	return v.AsValueSlice()
}

// fingerprints ignore marks, so that a value which is secret on one side is hidden on both.
func fingerprints(values []cty.Value) []string {
	prints := make([]string, len(values))
	for i, v := range values {
		v, _ = v.UnmarkDeep()
		prints[i] = v.GoString()
	}
	return prints
}

// alignByIndex keeps the positions that a provider's paths refer to.
func (p pair) alignByIndex(before, after []cty.Value) []pair {
	pairs := make([]pair, max(len(before), len(after)))
	for i := range pairs {
		if i < len(before) {
			pairs[i].before = before[i]
		}
		if i < len(after) {
			pairs[i].after = after[i]
		}
		if p.forced != nil {
			pairs[i].forced = p.forcedBelow(cty.NumberIntVal(int64(i)))
		}
	}
	return pairs
}

// alignSets lists what leaves, then what stays or comes. A path into a set cannot
// name an element, so with forced each one that differs is held responsible.
func alignSets(before, after []cty.Value, forced bool) []pair {
	var blame []cty.Path
	if forced {
		blame = here
	}
	old, now := fingerprints(before), fingerprints(after)
	unmatched := make(map[string]bool, len(old))
	for _, fingerprint := range old {
		unmatched[fingerprint] = true
	}
	var left, rest []pair
	for i, fingerprint := range now {
		if unmatched[fingerprint] {
			delete(unmatched, fingerprint)
			rest = append(rest, pair{before: after[i], after: after[i]})
		} else {
			rest = append(rest, pair{after: after[i], forced: blame})
		}
	}
	for i, fingerprint := range old {
		if unmatched[fingerprint] {
			left = append(left, pair{before: before[i], forced: blame})
		}
	}
	return append(left, rest...)
}

func alignLists(before, after []cty.Value) []pair {
	var pairs []pair
	i, j := 0, 0
	for _, m := range common(fingerprints(before), fingerprints(after)) {
		pairs = appendGap(pairs, before[i:m.before], after[j:m.after])
		pairs = append(pairs, pair{before: before[m.before], after: after[m.after]})
		i, j = m.before+1, m.after+1
	}
	return appendGap(pairs, before[i:], after[j:])
}

// appendGap shows elements that took each other's place as one change, where that reads better or hides more.
func appendGap(pairs []pair, before, after []cty.Value) []pair {
	for len(before) > 0 && len(after) > 0 {
		p := pair{before: before[0], after: after[0]}
		if !p.marked() && p.after.IsKnown() && (shapeOf(p.before) == scalarShape || shapeOf(p.before) != shapeOf(p.after)) {
			break
		}
		pairs, before, after = append(pairs, p), before[1:], after[1:]
	}
	for _, v := range before {
		pairs = append(pairs, pair{before: v})
	}
	for _, v := range after {
		pairs = append(pairs, pair{after: v})
	}
	return pairs
}

// match is a position on each side that holds the same item.
type match struct{ before, after int }

// common returns a long common subsequence: the longest, unless the sides differ over a wide stretch.
func common(before, after []string) []match {
	var matches []match
	head, tail := 0, 0
	for ; head < min(len(before), len(after)) && before[head] == after[head]; head++ {
		matches = append(matches, match{head, head})
	}
	for head+tail < min(len(before), len(after)) && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	a, b := before[head:len(before)-tail], after[head:len(after)-tail]
	middle := longest
	if len(a)*len(b) > maxTable {
		middle = greedy
	}
	for _, m := range middle(a, b) {
		matches = append(matches, match{head + m.before, head + m.after})
	}
	for ; tail > 0; tail-- {
		matches = append(matches, match{len(before) - tail, len(after) - tail})
	}
	return matches
}

func longest(a, b []string) []match {
	width := len(b) + 1
	length := make([]int32, (len(a)+1)*width)
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			if at := i*width + j; a[i] == b[j] {
				length[at] = length[at+width+1] + 1
			} else {
				length[at] = max(length[at+width], length[at+1])
			}
		}
	}
	var matches []match
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch at := i*width + j; {
		case a[i] == b[j]:
			matches = append(matches, match{i, j})
			i, j = i+1, j+1
		case length[at+width] >= length[at+1]:
			i++
		default:
			j++
		}
	}
	return matches
}

// greedy skips ahead, after each difference, on the side where the other's item comes sooner.
func greedy(a, b []string) []match {
	nextInA, nextInB := finder(a), finder(b)
	var matches []match
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			matches = append(matches, match{i, j})
			i, j = i+1, j+1
		case nextInA(b[j], i) < 0:
			j++
		case nextInB(a[i], j) < 0 || nextInA(b[j], i) <= nextInB(a[i], j):
			i++
		default:
			j++
		}
	}
	return matches
}

// finder returns a function that gives how far from a position an item next occurs, or -1.
func finder(items []string) func(item string, from int) int {
	places := make(map[string][]int, len(items))
	for i, item := range items {
		places[item] = append(places[item], i)
	}
	return func(item string, from int) int {
		at := places[item]
		if i, _ := slices.BinarySearch(at, from); i < len(at) {
			return at[i] - from
		}
		return -1
	}
}
