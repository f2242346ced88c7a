package gen

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/corbel-iac/corbel/internal/bindings"
	"github.com/mitchellh/go-wordwrap"
)

const (
	commentWidth = 100
	// deprecation is a paragraph that editors and linters look for.
	deprecation = "Deprecated: The provider advises against it, and may remove it."
)

// doc writes a doc comment.
func (p *printer) doc(summary, description string, deprecated bool) {
	lines := commentLines(summary)
	if p.descriptions {
		if text := commentLines(description); len(text) > 0 {
			lines = slices.Concat(lines, []string{""}[:min(1, len(lines))], text)
		}
	}
	if deprecated {
		lines = append(lines, "", deprecation)
	}
	for _, line := range lines {
		p.WriteString(strings.TrimSpace("// "+line) + "\n")
	}
}

// meaningful matches the one directive that allows a space after the slashes, and
// the definition of a link, which gofmt moves about and needs two runs to settle.
var meaningful = regexp.MustCompile(`^(\+build|\[.*\]:)`)

// commentLines wraps a provider's text into lines that mean nothing to the Go tools.
func commentLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.Join(strings.Fields(strings.Map(visible, line)), " ")
		lines = append(lines, wordwrap.WrapString(line, commentWidth))
	}
	text = strings.TrimSpace(strings.Join(lines, "\n"))
	if text == "" {
		return nil
	}
	lines = slices.CompactFunc(strings.Split(text, "\n"), func(a, b string) bool { return a == "" && b == "" })
	for i, line := range lines {
		if meaningful.MatchString(line) {
			lines[i] = `\` + line
		}
	}
	return lines
}

// visible drops what the compiler refuses or an editor would hide, such as NUL,
// byte order marks and changes of direction.
func visible(r rune) rune {
	if unicode.IsGraphic(r) || unicode.IsSpace(r) {
		return r
	}
	return -1
}

// summarize puts a field's flags into words.
func summarize(f *bindings.Field) string {
	has := func(flag string) bool { return slices.Contains(f.Flags, flag) }
	var text string
	switch {
	case f.Note != "":
		text = f.Note
	case has("output"):
	case has("block"):
		text = summarizeBlock(f)
	case has("required"):
		text = "Required."
	case has("optional") && has("computed"):
		text = "Optional, and computed if unset."
	case has("optional"):
		text = "Optional."
	default:
		text = "Computed: it cannot be set."
	}
	if has("set") && has("output") {
		text += " It may be a set."
	} else if has("set") && f.Before != "*" {
		text += " A set: order and repeats do not count."
	}
	if has("sensitive") {
		text += " Sensitive."
	}
	if has("writeonly") {
		text += " Write-only: it is never stored."
	}
	return text
}

func summarizeBlock(f *bindings.Field) string {
	need, limits := "Optional", ""
	for _, flag := range f.Flags {
		if n, ok := strings.CutPrefix(flag, "min="); ok {
			need, limits = "Required", ", at least "+n
		}
		if n, ok := strings.CutPrefix(flag, "max="); ok {
			limits += ", at most " + n
		}
	}
	if f.Before == "*" {
		return need + " block."
	}
	return need + " blocks" + limits + "."
}
