package admin

import (
	"regexp"
	"slices"
	"strings"
)

// Statements about accounts take no placeholders, so names and passwords are quoted here.

// Quote spells a name as an identifier.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Unquote undoes Quote, and leaves a bare name as it is.
func Unquote(text string) string {
	if len(text) < 2 || text[0] != '`' {
		return text
	}
	return strings.ReplaceAll(text[1:len(text)-1], "``", "`")
}

// Doubling keeps the text inside its quotes whether or not the server honours backslashes.
var literalEscapes = strings.NewReplacer(`'`, `''`, `\`, `\\`)

func literal(text string) string { return "'" + literalEscapes.Replace(text) + "'" }

var (
	tokenPattern = regexp.MustCompile("(?s)`(?:[^`]|``)*`" + `|'(?:[^'\\]|\\.)*'|[\pL\pN_$]+|\S`)
	keyword      = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	identifier   = regexp.MustCompile("^(?:`(?:[^`]|``)+`" + `|[\pL\pN_$]+)$`)
)

// tokens are the words, quoted texts and punctuation marks of some SQL.
type tokens []string

func tokenize(text string) tokens { return tokenPattern.FindAllString(text, -1) }

// cut splits around the first occurrence of a token.
func (t tokens) cut(token string) (before, after tokens, found bool) {
	if at := slices.Index(t, token); at >= 0 {
		return t[:at], t[at+1:], true
	}
	return t, nil, false
}

// list splits at the commas that are outside parentheses.
func (t tokens) list() []tokens {
	var items []tokens
	start, inside := 0, false
	for at, token := range t {
		switch {
		case token == "(" || token == ")":
			inside = token == "("
		case token == "," && !inside:
			items, start = append(items, t[start:at]), at+1
		}
	}
	return append(items, t[start:])
}
