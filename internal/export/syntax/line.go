package syntax

import "slices"

// longestCopiedLine is the width up to which joined lines become one string.
const longestCopiedLine = 512

// A line is text without a break. A long one only points to its parts, so that
// a deeply nested expression is not copied once for each level.
type line struct {
	text  string
	parts []line
	width int
}

func plain(text string) line { return line{text: text, width: len(text)} }

func join(parts ...line) line {
	joined := line{parts: parts}
	for _, part := range parts {
		joined.width += part.width
	}
	if joined.width <= longestCopiedLine {
		return plain(joined.String())
	}
	return line{parts: slices.Clone(parts), width: joined.width}
}

func (l line) between(before, after string) line { return join(plain(before), l, plain(after)) }

func commaSeparated(items []line) line {
	parts := make([]line, 0, 2*len(items))
	for _, item := range items {
		parts = append(parts, plain(", "), item)
	}
	return join(parts[min(1, len(parts)):]...)
}

func (l line) appendTo(text []byte) []byte {
	text = append(text, l.text...)
	for _, part := range l.parts {
		text = part.appendTo(text)
	}
	return text
}

func (l line) String() string {
	if l.parts == nil {
		return l.text
	}
	return string(l.appendTo(make([]byte, 0, l.width)))
}
