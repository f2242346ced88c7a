package layout

import (
	"math"
	"slices"
)

const straighteningRounds = 8

// stack sets every y and the groups' heights.
func (a *arrangement) stack() {
	a.untangle()
	for range straighteningRounds {
		for _, column := range a.columns {
			for _, it := range column {
				it.wish = it.middle()
			}
		}
		for _, column := range a.columns {
			for _, it := range column {
				it.wish = meanWish(a.near(it, slices.Concat(it.left, it.right, []*item{it})))
			}
		}
		a.place()
	}
}

func (a *arrangement) place() {
	a.groups[0].pack()
	a.groups[0].locate(0)
}

func (it *item) middle() float64 { return it.y + it.height/2 }

func (it *item) climb(to *item) float64 { return math.Abs(it.middle() - to.middle()) }

func meanWish(items []*item) (mean float64) {
	for _, it := range items {
		mean += it.wish / float64(len(items))
	}
	return mean
}

// pack makes a group as low as the order of its children allows, and moves each
// child as near to its wish as the others let it.
func (it *item) pack() {
	if it.children == nil {
		return
	}
	for _, child := range it.children {
		child.pack()
	}
	it.wish = meanWish(it.children)
	count := len(it.children)
	highest := it.pushDown(make([]float64, count))
	it.height = 0
	for i, child := range it.children {
		it.height = max(it.height, highest[i]+child.height)
	}
	lowest := it.pushUp(slices.Repeat([]float64{it.height}, count))
	if it.flush {
		lowest = highest
	}
	wished, offset := make([]float64, count), 0.0
	for i, child := range it.children {
		offset += ((highest[i]+lowest[i]+child.height)/2 - child.wish) / float64(count)
	}
	for i, child := range it.children {
		wished[i] = min(max(child.wish+offset-child.height/2, highest[i]), lowest[i])
	}
	// Neither of these has overlaps, so their mean has none.
	down, up := it.pushDown(wished), it.pushUp(wished)
	top := 0.0
	if it.parent != nil {
		top, it.height = TitleHeight, it.height+TitleHeight+padding
	}
	for i, child := range it.children {
		child.y = top + (down[i]+up[i])/2
	}
}

// pushDown returns the children's tops, each moved down until it clears those before it.
func (it *item) pushDown(tops []float64) []float64 {
	result, floor := make([]float64, len(tops)), slices.Repeat([]float64{math.Inf(-1)}, it.last-it.first+1)
	for i, child := range it.children {
		span := floor[child.first-it.first : child.last-it.first+1]
		result[i] = max(tops[i], slices.Max(span)+child.gap/2)
		fill(span, result[i]+child.height+child.gap/2)
	}
	return result
}

// pushUp is the reverse of pushDown, and also keeps the children within the group's height.
func (it *item) pushUp(tops []float64) []float64 {
	result, ceiling := make([]float64, len(tops)), slices.Repeat([]float64{math.Inf(1)}, it.last-it.first+1)
	for i, child := range slices.Backward(it.children) {
		span := ceiling[child.first-it.first : child.last-it.first+1]
		result[i] = min(tops[i], min(slices.Min(span)-child.gap/2, it.height)-child.height)
		fill(span, result[i]-child.gap/2)
	}
	return result
}

func fill(values []float64, value float64) {
	for i := range values {
		values[i] = value
	}
}

// locate turns relative heights into absolute ones.
func (it *item) locate(top float64) {
	it.y = top
	for _, child := range it.children {
		child.locate(top + child.y)
	}
}
