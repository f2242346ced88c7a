package markdown

import (
	"html"
	"strings"

	"github.com/corbel-iac/corbel/runtime/internal/render/human"
	"github.com/corbel-iac/corbel/runtime/internal/render/style"
)

// longestName is in bytes.
const longestName = 200

// voice puts all of users' text into code spans, the one place where GitHub makes no mention, link or emoji of it.
var voice = human.Voice{Name: code, Text: code}

// code is a code span on one line.
func code(text string) string {
	text = clip(style.Escape(text), longestName)
	ticks := strings.Repeat("`", longestTicks(text)+1)
	if len(ticks) > 1 || strings.HasPrefix(text, " ") || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// htmlCode is code for where Markdown is not read.
func htmlCode(text string) string {
	return "<code>" + html.EscapeString(clip(style.Escape(text), longestName)) + "</code>"
}

// Renderers disagree on a backslash before an escaped pipe, so that pipe is spelled as in an HCL string.
var pipes = strings.NewReplacer(`\|`, `\\u007c`, "|", `\|`)

func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = pipes.Replace(cell)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

// fenced is a code block that no line of the text can end.
func fenced(language, text string) string {
	fence := strings.Repeat("`", max(3, longestTicks(text)+1))
	return fence + language + "\n" + text + fence + "\n"
}

func folded(summary, content string) string {
	return "<details><summary>" + summary + "</summary>\n\n" + content + "\n</details>\n\n"
}

func longestTicks(text string) (longest int) {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}

// clip keeps both ends, since addresses differ at their end.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size/2], "") + "…" + strings.ToValidUTF8(text[len(text)-size/2:], "")
}
