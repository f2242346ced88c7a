package style

import "golang.org/x/text/width"

// Cells is how many columns of a terminal the text takes at most.
func Cells(text string) int {
	n := 0
	for _, r := range text {
		n++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n++
		}
	}
	return n
}

// Shorten cuts out the middle of text that is wider than limit.
func Shorten(text string, limit int) string {
	if len(text) <= limit || Cells(text) <= limit {
		return text
	}
	runes := []rune(text)
	for keep := min(limit-3, len(runes)-1); keep > 0; keep-- {
		short := string(runes[:keep/2]) + "..." + string(runes[len(runes)-(keep-keep/2):])
		if Cells(short) <= limit {
			return short
		}
	}
	return ""
}
