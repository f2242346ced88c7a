package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Template is text with expressions in it. The zero value is the empty string.
type Template struct {
	// texts[i] stands before holes[i], and tail after the last of them.
	texts []string
	holes []line
	tail  string
}

// Text appends literal text.
func (t *Template) Text(text string) { t.tail += text }

// Interpolate appends an expression.
func (t *Template) Interpolate(e Expr) {
	// A dollar sign right before the opening marker would escape it.
	if text, found := strings.CutSuffix(t.tail, "$"); found {
		rest := strings.TrimRight(text, "$")
		dollars := t.tail[len(rest):]
		t.tail = rest
		t.Interpolate(Raw(`"` + dollars + `"`))
	}
	t.texts, t.holes, t.tail = append(t.texts, t.tail), append(t.holes, e.flat.between("${", "}")), ""
}

// Expr spells the template, which always yields a string.
func (t *Template) Expr() Expr {
	if len(t.holes) == 1 && t.texts[0] == "" && t.tail == "" {
		// Alone, an interpolation would pass its value on unconverted.
		t.Interpolate(Raw(`""`))
	}
	return Expr{flat: t.join(escapeQuoted).between(`"`, `"`), heredoc: t.heredoc()}
}

// String is a string literal.
func String(text string) Expr { return (&Template{tail: text}).Expr() }

// Quote spells text in quotes, without interpolation, as labels and addresses need it.
func Quote(text string) string { return `"` + escapeQuoted(text) + `"` }

func (t *Template) join(escape func(string) string) line {
	if len(t.holes) == 0 {
		return plain(escape(t.tail))
	}
	var parts []line
	for i, hole := range t.holes {
		parts = append(parts, plain(escape(t.texts[i])), hole)
	}
	return join(append(parts, plain(escape(t.tail)))...)
}

var escapeMarkers = strings.NewReplacer("${", "$${", "%{", "%%{").Replace

func escapeQuoted(text string) string {
	var escaped strings.Builder
	for _, r := range escapeMarkers(text) {
		switch special := strings.IndexRune("\n\r\t\"\\", r); {
		case special >= 0:
			escaped.WriteByte('\\')
			escaped.WriteByte(`nrt"\`[special])
		case unicode.IsPrint(r):
			escaped.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&escaped, `\u%04x`, r)
		default:
			fmt.Fprintf(&escaped, `\U%08x`, r)
		}
	}
	return escaped.String()
}

// heredoc returns nil unless the template is several whole lines that a heredoc holds exactly.
func (t *Template) heredoc() func(*Page) {
	if !strings.HasSuffix(t.tail, "\n") || slices.ContainsFunc(t.holes, func(hole line) bool { return hole.width > longestCopiedLine }) {
		return nil
	}
	lines := strings.Split(strings.TrimSuffix(t.join(escapeMarkers).String(), "\n"), "\n")
	if len(lines) < 2 || slices.ContainsFunc(lines, isFragile) {
		return nil
	}
	marker := "EOT"
	for n := 2; slices.ContainsFunc(lines, func(line string) bool { return strings.TrimSpace(line) == marker }); n++ {
		marker = "EOT" + strconv.Itoa(n)
	}
	// An indented heredoc loses the indentation that all of its lines share.
	canIndent := slices.ContainsFunc(lines, func(line string) bool { return line != "" && line[0] > ' ' })
	return func(p *Page) {
		opener, margin, indent := "<<", "", ""
		if canIndent {
			opener, margin, indent = "<<-", strings.Repeat("  ", p.depth), strings.Repeat("  ", p.depth+1)
		}
		p.write(opener, marker, "\n")
		for _, line := range lines {
			if line != "" {
				p.write(indent, line)
			}
			p.write("\n")
		}
		p.write(margin, marker)
	}
}

// isFragile tells a line that holds something invisible, which editors would
// drop, or starts with a character that could combine with the indentation.
func isFragile(line string) bool {
	first, size := utf8.DecodeRuneInString(strings.TrimLeft(line, " \t"))
	if size > 0 && first > unicode.MaxASCII && !unicode.In(first, unicode.Lu, unicode.Ll) {
		return true
	}
	return strings.TrimRight(line, " \t") != line ||
		strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && !unicode.IsPrint(r) })
}

// isPlainName tells an identifier that reads well without quotes.
func isPlainName(name string) bool {
	for i, c := range []byte(name) {
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && (i == 0 || c != '-' && (c < '0' || c > '9')) {
			return false
		}
	}
	return name != ""
}
