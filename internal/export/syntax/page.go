// Package syntax spells HCL: it knows precedence, escapes and where to break
// lines, and nothing of Terraform.
package syntax

import (
	"runtime"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// lineWidth is the column past which an expression is spread over several lines.
const lineWidth = 100

// Page collects the attributes and blocks of one file. The zero value is ready.
type Page struct {
	text []byte
	// cuts holds the end of each top-level block, where formatting can start afresh.
	cuts      []int
	lineStart int
	depth     int
	// filled tells that the current block has content, and gap that a blank line is due before more.
	filled, gap bool
}

// Attribute writes name = value, set off by blank lines if it takes several.
func (p *Page) Attribute(name string, value Expr) {
	tall := value.heredoc != nil || p.spreads(value, 2*p.depth+len(name)+len(" = "))
	p.gap = p.gap || tall
	p.startItem()
	p.assign(name, value)
	p.gap = tall
}

// Block writes a block, whose content body adds to the page.
func (p *Page) Block(kind string, labels []string, body func()) {
	p.gap = true
	p.startItem()
	p.write(kind)
	for _, label := range labels {
		p.write(" ", Quote(label))
	}
	p.write(" {")
	p.depth++
	p.filled = false
	body()
	p.depth--
	if p.filled {
		p.newline()
	}
	p.write("}")
	p.filled, p.gap = true, true
	if p.depth == 0 {
		p.cuts = append(p.cuts, len(p.text))
	}
}

// Gap asks for a blank line, if anything stands before it and follows it in this block.
func (p *Page) Gap() { p.gap = true }

// String returns the text as `tofu fmt` would leave it, without the final newline.
// Formatting is most of an export's cost, so the blocks share it among the processors.
func (p *Page) String() string {
	cuts := slices.Concat([]int{0}, p.cuts, []int{len(p.text)})
	blocks := make([][]byte, len(cuts)-1)
	workers := min(runtime.GOMAXPROCS(0), len(blocks))
	var group sync.WaitGroup
	for first := range workers {
		group.Go(func() {
			for i := first; i < len(blocks); i += workers {
				blocks[i] = hclwrite.Format(p.text[cuts[i]:cuts[i+1]])
			}
		})
	}
	group.Wait()
	return string(slices.Concat(blocks...))
}

func (p *Page) startItem() {
	if p.filled && p.gap {
		p.write("\n")
	}
	if p.filled || p.depth > 0 {
		p.newline()
	}
	p.filled, p.gap = true, false
}

func (p *Page) assign(name string, value Expr) {
	p.write(name, " = ")
	if value.heredoc != nil {
		value.heredoc(p)
	} else {
		p.put(value)
	}
}

// spreads gives up where indentation alone fills half a line, or deep nesting would cost its square in spaces.
func (p *Page) spreads(e Expr, column int) bool {
	return e.spread != nil && 2*p.depth < lineWidth/2 && (e.roomy || column+e.flat.width > lineWidth)
}

func (p *Page) put(e Expr) {
	if p.spreads(e, p.column()) {
		e.spread(p)
	} else {
		p.writeLine(e.flat)
	}
}

// enclose writes content on indented lines between two brackets.
func (p *Page) enclose(open, end string, content func()) {
	p.write(open)
	p.depth++
	content()
	p.depth--
	p.newline()
	p.write(end)
}

func (p *Page) write(texts ...string) {
	for _, text := range texts {
		p.text = append(p.text, text...)
	}
}

func (p *Page) writeLine(l line) { p.text = l.appendTo(p.text) }

func (p *Page) newline() {
	p.write("\n")
	p.lineStart = len(p.text)
	for range p.depth {
		p.write("  ")
	}
}

func (p *Page) column() int { return len(p.text) - p.lineStart }
