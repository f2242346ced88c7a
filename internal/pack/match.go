package pack

import "encoding/binary"

const (
	maxDistance = 1 << 15
	minLength   = 4
	maxLength   = 258
	// A match of minLength pays only within nearDistance.
	nearDistance = 4096
	// A match of lazyLength is taken without trying the next position, and one of niceLength ends the search.
	lazyLength, niceLength = 16, 128
	maxCandidates          = 128
	hashWidth              = 17
	tokensPerBlock         = 1 << 14
)

// token repeats length bytes from distance back. Without a distance, it is one literal byte.
type token struct {
	length, distance uint16
	literal          byte
}

// matcher finds earlier occurrences. Its tables hold positions plus one, so that zero is none.
type matcher struct {
	content []byte
	// floor is where the window starts. The window spans twice maxDistance and moves by half its size.
	floor  int
	latest [1 << hashWidth]int
	before [maxDistance]int
}

// compress writes all of content in blocks, none of them marked as the last.
func compress(w *bitWriter, content []byte) {
	m := &matcher{content: content}
	var tokens []token
	blockStart := 0
	endBlock := func(end int) {
		writeBlock(w, tokens, content[blockStart:end], blockStart >= m.floor)
		tokens, blockStart = tokens[:0], end
	}
	// held is what the previous position offered, kept back in case this one offers more.
	var held token
	for at := 0; at < len(content); at++ {
		if end := m.floor + 2*maxDistance; end < len(content) && end-at < minLength+maxLength {
			m.floor += maxDistance
		}
		offer := token{length: 1, literal: content[at]}
		if candidate := m.enter(at); held.length < lazyLength && int(held.length) < len(content)-at {
			offer = m.longest(at, candidate, offer)
		}
		covered := at
		switch {
		case held.distance > 0 && held.length >= offer.length:
			for covered += int(held.length) - 1; at+1 < covered; at++ {
				m.enter(at + 1)
			}
			tokens, offer = append(tokens, held), token{}
		case held.length > 0:
			tokens = append(tokens, token{literal: content[at-1]})
		}
		if held = offer; len(tokens) == tokensPerBlock {
			endBlock(covered)
		}
	}
	if held.length > 0 {
		tokens = append(tokens, held)
	}
	if len(tokens) > 0 {
		endBlock(len(content))
	}
}

// enter indexes a position, and returns the latest earlier one with the same hash, or -1.
func (m *matcher) enter(at int) int {
	if at+minLength > len(m.content) {
		return -1
	}
	latest := &m.latest[binary.BigEndian.Uint32(m.content[at:])*0x1e35a7bd>>(32-hashWidth)]
	previous := *latest
	m.before[at%maxDistance], *latest = previous, at+1
	return previous - 1
}

// longest returns the nearest of the longest matches along a candidate's chain, or else best.
func (m *matcher) longest(at, candidate int, best token) token {
	ahead := m.content[at:min(at+maxLength, len(m.content))]
	oldest := max(at-maxDistance, m.floor)
	for tried := 0; tried < maxCandidates && candidate >= oldest; tried++ {
		length := 0
		if earlier := m.content[candidate:]; earlier[best.length] == ahead[best.length] {
			for length < len(ahead) && earlier[length] == ahead[length] {
				length++
			}
		}
		if length > int(best.length) && (length > minLength || length == minLength && at-candidate <= nearDistance) {
			best = token{length: uint16(length), distance: uint16(at - candidate)}
		}
		// The link of the position at maxDistance has just been overwritten.
		if int(best.length) >= min(niceLength, len(ahead)) || at-candidate == maxDistance {
			break
		}
		candidate = m.before[candidate%maxDistance] - 1
	}
	return best
}
