package layout

import (
	"cmp"
	"math"
	"slices"
)

// The first sweeps also reorder the outermost groups, which unsettles what is inside them.
const globalSweeps, sweeps = 4, 12

// untangle orders each group's children, sweeping to and fro and keeping the order with the fewest crossings.
func (a *arrangement) untangle() {
	best, fewest := make([][]*item, len(a.groups)), math.MaxInt
	for round := 0; round < sweeps && fewest > 0; round++ {
		for _, group := range slices.Backward(a.groups) {
			group.wish = meanWish(group.children)
			slices.SortStableFunc(group.children, byWish)
		}
		a.place()
		if crossings := a.crossings(); crossings < fewest {
			fewest = crossings
			for i, group := range a.groups {
				best[i] = slices.Clone(group.children)
			}
		}
		a.sweep(round%2 == 0, round < globalSweeps)
	}
	for i, group := range a.groups {
		group.children = best[i]
	}
	a.place()
}

func byWish(a, b *item) int { return cmp.Compare(a.wish, b.wish) }

// sweep has the items of each column trade places, by the mean of their neighbours in the column before.
func (a *arrangement) sweep(rightwards, global bool) {
	columns := slices.Backward(a.columns)
	if rightwards {
		columns = slices.All(a.columns)
	}
	for _, column := range columns {
		slices.SortStableFunc(column, func(a, b *item) int { return cmp.Compare(a.middle(), b.middle()) })
		places := make([]float64, len(column))
		for i, it := range column {
			places[i], it.wish = it.middle(), it.middle()
			neighbours := it.right
			if rightwards {
				neighbours = it.left
			}
			if neighbours = a.near(it, neighbours); len(neighbours) > 0 {
				it.wish = meanWish(neighbours)
			}
		}
		start := 0
		for i, it := range column {
			if i+1 == len(column) || !global && column[i+1].outermost != it.outermost {
				slices.SortStableFunc(column[start:i+1], byWish)
				start = i + 1
			}
		}
		for i, it := range column {
			it.wish = places[i]
		}
	}
}

// heeds is false for what lies far outside an item's group. An edge there is long in
// any case, and shortening it would only disturb the group.
func (a *arrangement) heeds(it, other *item) bool {
	return a.Strict || it.parent.climb(other) < it.parent.height/2+steep
}

func (a *arrangement) near(it *item, neighbours []*item) []*item {
	return slices.DeleteFunc(slices.Clone(neighbours), func(other *item) bool { return !a.heeds(it, other) })
}

func (a *arrangement) crossings() (count int) {
	for _, column := range a.columns {
		var segments [][2]float64
		for _, it := range column {
			for _, next := range it.right {
				if a.heeds(it, next) && a.heeds(next, it) {
					segments = append(segments, [2]float64{it.middle(), next.middle()})
				}
			}
		}
		slices.SortFunc(segments, func(a, b [2]float64) int { return slices.Compare(a[:], b[:]) })
		ends := make([]float64, len(segments))
		for i, segment := range segments {
			ends[i] = segment[1]
		}
		count += inversions(ends, make([]float64, len(ends)))
	}
	return count
}

// inversions counts the pairs that are out of order, by a merge sort.
func inversions(values, scratch []float64) int {
	half := len(values) / 2
	if half == 0 {
		return 0
	}
	count := inversions(values[:half], scratch) + inversions(values[half:], scratch)
	first, second := scratch[:copy(scratch, values[:half])], values[half:]
	for i := 0; len(first) > 0; i++ {
		if len(second) == 0 || first[0] <= second[0] {
			values[i], first = first[0], first[1:]
		} else {
			values[i], second, count = second[0], second[1:], count+len(first)
		}
	}
	return count
}
