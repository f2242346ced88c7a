package pack

import (
	"math"
	"math/bits"
	"slices"
)

// The alphabets of RFC 1951. That of literals also holds the end of a block and the lengths.
const (
	endOfBlock                                     = 256
	literalLetters, distanceLetters, widthsLetters = 286, 30, 19
)

var (
	fixedLiterals = newCode(slices.Concat(
		slices.Repeat([]int{8}, 144), slices.Repeat([]int{9}, 112), slices.Repeat([]int{7}, 24), slices.Repeat([]int{8}, 8)))
	fixedDistances = newCode(slices.Repeat([]int{5}, distanceLetters))
	widthsOrder    = []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
)

// scaled spells n by its magnitude and its leading bits. The others follow plain.
func scaled(first, n, leading int) symbol {
	width := max(0, bits.Len(uint(n))-leading)
	return symbol{first + width<<(leading-1) + n>>width, n & (1<<width - 1), width}
}

func (t token) literalSymbol() symbol {
	switch {
	case t.distance == 0:
		return symbol{letter: int(t.literal)}
	case t.length == maxLength:
		return symbol{letter: literalLetters - 1}
	}
	return scaled(endOfBlock+1, int(t.length)-3, 3)
}

func (t token) distanceSymbol() symbol { return scaled(0, int(t.distance)-1, 2) }

// writeBlock writes tokens with the fixed codes or codes of their own, or else their content as it is, whichever is shortest.
func writeBlock(w *bitWriter, tokens []token, content []byte, mayStore bool) {
	literalCounts, distanceCounts := make([]int, literalLetters), make([]int, distanceLetters)
	literalCounts[endOfBlock] = 1
	plainBits := 0
	for _, t := range tokens {
		literal := t.literalSymbol()
		literalCounts[literal.letter]++
		if t.distance > 0 {
			distance := t.distanceSymbol()
			distanceCounts[distance.letter]++
			plainBits += literal.extraWidth + distance.extraWidth
		}
	}
	if slices.Max(distanceCounts) == 0 {
		distanceCounts[0] = 1 // A code cannot be empty.
	}

	literals, distances := bestCode(literalCounts, 15), bestCode(distanceCounts, 15)
	var header bitWriter
	describeCodes(&header, literals, distances)
	own := 8*len(header.bytes) + header.count + literals.cost(literalCounts) + distances.cost(distanceCounts)
	fixed := 3 + fixedLiterals.cost(literalCounts) + fixedDistances.cost(distanceCounts)
	switch {
	case mayStore && len(content) <= math.MaxUint16 && 8*(len(content)+5) < min(own, fixed)+plainBits:
		w.stored(content, false)
		return
	case own < fixed:
		describeCodes(w, literals, distances)
	default:
		literals, distances = fixedLiterals, fixedDistances
		w.put(0b010, 3)
	}
	for _, t := range tokens {
		literals.write(w, t.literalSymbol())
		if t.distance > 0 {
			distances.write(w, t.distanceSymbol())
		}
	}
	literals.write(w, symbol{letter: endOfBlock})
}

// describeCodes writes the header of a block that has codes of its own.
func describeCodes(w *bitWriter, literals, distances code) {
	literalWidths, distanceWidths := trimZeros(literals.widths), trimZeros(distances.widths)
	runs := runLengths(slices.Concat(literalWidths, distanceWidths))
	counts := make([]int, widthsLetters)
	for _, s := range runs {
		counts[s.letter]++
	}
	runCode := bestCode(counts, 7)
	var ordered []int
	for _, letter := range widthsOrder {
		ordered = append(ordered, runCode.widths[letter])
	}
	ordered = ordered[:max(4, len(trimZeros(ordered)))]

	w.put(0b100, 3)
	w.put(len(literalWidths)-257, 5)
	w.put(len(distanceWidths)-1, 5)
	w.put(len(ordered)-4, 4)
	for _, width := range ordered {
		w.put(width, 3)
	}
	for _, s := range runs {
		runCode.write(w, s)
	}
}

func trimZeros(widths []int) []int {
	for widths[len(widths)-1] == 0 {
		widths = widths[:len(widths)-1]
	}
	return widths
}

// runLengths spells widths with the letters that repeat the previous width (16) or zero (17 and 18).
func runLengths(widths []int) (runs []symbol) {
	for at := 0; at < len(widths); {
		width, run := widths[at], 1
		for at+run < len(widths) && widths[at+run] == width && run < 138 {
			run++
		}
		switch {
		case width == 0 && run >= 11:
			runs = append(runs, symbol{18, run - 11, 7})
		case width == 0 && run >= 3:
			runs = append(runs, symbol{17, run - 3, 3})
		case run >= 3 && at > 0 && widths[at-1] == width:
			run = min(run, 6)
			runs = append(runs, symbol{16, run - 3, 2})
		default:
			runs, run = append(runs, symbol{letter: width}), 1
		}
		at += run
	}
	return runs
}
