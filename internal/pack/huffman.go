package pack

import (
	"cmp"
	"math/bits"
	"slices"
)

// code is a canonical Huffman code. Both slices are indexed by symbol.
type code struct{ widths, patterns []int }

func newCode(widths []int) code {
	c := code{widths, make([]int, len(widths))}
	next := 0
	for width := 1; width <= slices.Max(widths); width, next = width+1, next*2 {
		for symbol := range widths {
			if widths[symbol] == width {
				c.patterns[symbol] = int(bits.Reverse16(uint16(next)) >> (16 - width))
				next++
			}
		}
	}
	return c
}

// bestCode finds the shortest code with no symbol wider than limit, by the package-merge method.
func bestCode(counts []int, limit int) code {
	var used []int
	for symbol, count := range counts {
		if count > 0 {
			used = append(used, symbol)
		}
	}
	slices.SortStableFunc(used, func(a, b int) int { return cmp.Compare(counts[a], counts[b]) })

	type item struct {
		weight   int
		isSymbol bool
	}
	rows := make([][]item, max(1, min(limit, len(used)-1)))
	for i := range rows {
		// Packages come first, to win ties.
		for j := 0; i > 0 && j+1 < len(rows[i-1]); j += 2 {
			rows[i] = append(rows[i], item{weight: rows[i-1][j].weight + rows[i-1][j+1].weight})
		}
		for _, symbol := range used {
			rows[i] = append(rows[i], item{counts[symbol], true})
		}
		slices.SortStableFunc(rows[i], func(a, b item) int { return cmp.Compare(a.weight, b.weight) })
	}

	// A symbol is one bit wider for each row in which it is chosen.
	widths := make([]int, len(counts))
	chosen := max(1, 2*len(used)-2)
	for _, row := range slices.Backward(rows) {
		symbols := 0
		for _, it := range row[:chosen] {
			if it.isSymbol {
				widths[used[symbols]]++
				symbols++
			}
		}
		chosen = 2 * (chosen - symbols)
	}
	return newCode(widths)
}

// cost is the number of bits that symbols with these counts take.
func (c code) cost(counts []int) (total int) {
	for symbol, count := range counts {
		total += count * c.widths[symbol]
	}
	return total
}

// symbol is a letter of an alphabet, followed by plain bits.
type symbol struct{ letter, extra, extraWidth int }

func (c code) write(w *bitWriter, s symbol) {
	w.put(c.patterns[s.letter], c.widths[s.letter])
	w.put(s.extra, s.extraWidth)
}
