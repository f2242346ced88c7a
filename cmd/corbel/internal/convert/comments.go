package convert

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
)

// layout is what a file in the native syntax has beside its meaning.
type layout struct {
	lines    [][]byte
	comments []*comment
	// spans holds that of each argument and block, by where it starts.
	spans map[[2]int]hcl.Range
	// keys holds the members of objects, and loops the names of each for's key and element, by where it starts.
	keys  []*objectKey
	loops map[[2]int][2]string
}

type comment struct {
	first, last int
	text        string
}

type objectKey struct {
	name string
	line int
}

func layOut(text []byte, body *hclsyntax.Body) layout {
	l := layout{lines: bytes.Split(text, []byte("\n")), spans: map[[2]int]hcl.Range{}, loops: map[[2]int][2]string{}}
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos)
	for _, token := range tokens {
		if written := strings.TrimRight(string(token.Bytes), "\r\n"); token.Type == hclsyntax.TokenComment {
			l.comments = append(l.comments, &comment{token.Range.Start.Line, token.Range.Start.Line + strings.Count(written, "\n"), inGo(written)})
		}
	}
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		start := [2]int{node.Range().Start.Line, node.Range().Start.Column}
		switch node := node.(type) {
		case *hclsyntax.Attribute, *hclsyntax.Block:
			l.spans[start] = node.Range()
		case *hclsyntax.ForExpr:
			l.loops[start] = [2]string{node.KeyVar, node.ValVar}
		case *hclsyntax.ObjectConsKeyExpr:
			if name, _ := node.Value(nil); name.Type() == cty.String && name.IsKnown() && !name.IsNull() {
				l.keys = append(l.keys, &objectKey{name.AsString(), start[0]})
			}
		}
		return nil
	})
	slices.SortStableFunc(l.keys, func(a, b *objectKey) int { return a.line - b.line })
	return l
}

func place(pos diag.Pos) [2]int { return [2]int{pos.Line, pos.Column} }

func (l layout) blank(line int) bool {
	return line >= 1 && line <= len(l.lines) && len(bytes.TrimSpace(l.lines[line-1])) == 0
}

// inGo respells a comment of HCL.
func inGo(written string) string {
	if inner, ok := strings.CutPrefix(written, "/*"); ok {
		lines := strings.Split(strings.TrimSpace(strings.TrimSuffix(inner, "*/")), "\n")
		for i, line := range lines {
			lines[i] = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), "*"), " ")
		}
		return commented(strings.Join(lines, "\n"))
	}
	text := strings.TrimLeft(written, written[:1])
	if text == "" && len(written) > 3 {
		text = strings.Repeat("-", min(len(written), 76))
	}
	return commented(strings.TrimPrefix(text, " "))
}

// commented makes lines of Go that say a text, and that no tool takes for a directive.
func commented(text string) string {
	var lines strings.Builder
	for line := range strings.Lines(strings.Map(func(r rune) rune {
		if r == '\r' || r == 0 || r == '\ufeff' {
			return -1
		}
		return r
	}, text) + "\n") {
		if line = strings.TrimRight(line, " \t\n"); strings.HasPrefix(strings.TrimSpace(line), "+build") {
			line = `"` + line + `"`
		}
		lines.WriteString(strings.TrimRight("// "+line, " ") + "\n")
	}
	return lines.String()
}

// described is commented for a description, whose lines are often long.
func described(text string) string {
	var wrapped strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		for len(line) > width+width/5 {
			cut := strings.LastIndexByte(line[:width+width/10], ' ')
			if cut <= 0 {
				break
			}
			wrapped.WriteString(line[:cut] + "\n")
			line = strings.TrimLeft(line[cut:], " ")
		}
		wrapped.WriteString(line)
	}
	return commented(wrapped.String())
}

// take returns the comments on some lines of a file that have not been printed yet.
func (p *printer) take(f *sourceFile, first, last int) string {
	var taken strings.Builder
	for _, c := range f.comments[f.commentAt(first):max(f.commentAt(first), f.commentAt(last+1))] {
		if !p.printed[c] && !p.probing {
			p.printed[c] = true
			if taken.WriteString(c.text); f.blank(c.last + 1) {
				taken.WriteByte('\n')
			}
		}
	}
	return taken.String()
}

// commentAt is the index of the first comment that starts on or after a line.
func (l layout) commentAt(line int) int {
	i, _ := slices.BinarySearchFunc(l.comments, line, func(c *comment, line int) int { return c.first - line })
	return i
}

// keys lists the members of the objects in a piece.
func (p piece) keys() []*objectKey {
	at := func(line int) int {
		i, _ := slices.BinarySearchFunc(p.file.keys, line, func(key *objectKey, line int) int { return key.line - line })
		return i
	}
	return p.file.keys[at(p.span.Start.Line):at(p.span.End.Line+1)]
}

// above is the first line of the comments that lead up to a line. With acrossGaps, blank lines do not end them.
func (f *sourceFile) above(line int, acrossGaps bool) int {
	for _, c := range slices.Backward(f.comments[:f.commentAt(line)]) {
		next := line - 1
		for acrossGaps && f.blank(next) {
			next--
		}
		if alone := bytes.IndexAny(bytes.TrimSpace(f.lines[c.first-1]), "#/") == 0; c.first < line && (c.last != next || !alone) {
			break
		}
		line = c.first
	}
	return line
}

// leading returns the comments before a unit. Those before a locals block go with its first local.
func (p *printer) leading(u *unit) string {
	f, line := u.file(), u.pieces[0].span.Start.Line
	first := f.above(line, true)
	for first > 1 && f.blank(first-1) {
		first--
	}
	if u.kind == "local" && !f.isJSON && first > 1 && bytes.HasPrefix(bytes.TrimSpace(f.lines[first-2]), []byte("locals")) {
		first = f.above(first-1, true)
	}
	return p.take(f, first, line-1)
}

// around returns the comments before and within an argument, or with onlyBefore those before a block. They start with the gap that the source has.
func (p *printer) around(pos diag.Pos, onlyBefore bool) string {
	f := p.fileAt(pos)
	if f == nil || f.isJSON {
		return ""
	}
	first, last := f.above(pos.Line, true), f.spans[place(pos)].End.Line
	if onlyBefore {
		last = pos.Line
	}
	if f.blank(first - 1) {
		return "\n" + p.take(f, first, last)
	}
	return p.take(f, first, last)
}

// ofKey returns the comments at the next member of the unit that has a name.
func (p *printer) ofKey(name string) string {
	f, next := p.unit.file(), find(p.unit.pieces[0].keys(), func(key *objectKey) bool { return key.name == name && !p.met[key] })
	if next == nil || p.probing {
		return ""
	}
	if p.met[next] = true; !bytes.HasPrefix(bytes.TrimLeft(f.lines[next.line-1], " \t\""), []byte(name)) {
		return "" // Its line starts with something else, which the comments are about.
	}
	return p.take(f, f.above(next.line, false), next.line)
}
