// Package mermaid keeps users' text from acting on a Mermaid chart.
package mermaid

import (
	"fmt"
	"strings"
	"unicode"
)

// Text spells as an entity whatever could be Mermaid, Markdown or HTML. The result belongs between double quotes.
func Text(text string) string {
	var escaped strings.Builder
	runes := []rune(text)
	isWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		if isWord(i) || strings.ContainsRune(" ,/", r) || strings.ContainsRune("_.-", r) && isWord(i-1) && isWord(i+1) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}
