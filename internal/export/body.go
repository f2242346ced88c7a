package export

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// The names that Terraform takes for itself at the top of a block.
var (
	resourceKeywords = []string{"count", "for_each", "provider", "depends_on", "lifecycle", "locals", "connection", "provisioner"}
	providerKeywords = []string{"alias", "version", "source", "count", "for_each", "depends_on", "lifecycle", "locals"}
)

// outerBody writes the body of a declaration. What the provider named like one
// of Terraform's keywords goes into the block "_", which exists for that.
func (s *scope) outerBody(page *syntax.Page, body expr.Body, keywords []string) {
	var plain, escaped expr.Body
	side := func(name string) *expr.Body {
		if slices.Contains(keywords, name) {
			return &escaped
		}
		return &plain
	}
	for _, argument := range body.Arguments {
		into := side(argument.Name)
		into.Arguments = append(into.Arguments, argument)
	}
	for _, block := range body.Blocks {
		into := side(block.Name)
		into.Blocks = append(into.Blocks, block)
	}
	s.body(page, plain)
	if len(escaped.Arguments)+len(escaped.Blocks) > 0 {
		page.Block("_", nil, func() { s.body(page, escaped) })
	}
}

func (s *scope) body(page *syntax.Page, body expr.Body) {
	for _, argument := range body.Arguments {
		s.attribute(page, argument.Name, argument.Value)
	}
	for _, block := range body.Blocks {
		s.path = append(s.path, block.Name)
		if block.Dynamic != nil {
			s.dynamicBlock(page, block)
		} else {
			var labels []string
			if label, ok := block.Label.(*expr.Literal); ok {
				labels = []string{label.Value.AsString()}
			}
			page.Block(block.Name, labels, func() { s.body(page, block.Body) })
		}
		s.path = s.path[:len(s.path)-1]
	}
}

func (s *scope) dynamicBlock(page *syntax.Page, block expr.Block) {
	page.Block("dynamic", []string{block.Name}, func() {
		page.Attribute("for_each", s.spell(block.Dynamic.Over))
		defer s.unbind(len(s.bindings))
		iterator := s.freeName(block.Name)
		s.bind(block.Dynamic.Key, iterator, ".key")
		s.bind(block.Dynamic.Value, iterator, ".value")
		if iterator != block.Name {
			page.Attribute("iterator", syntax.Raw(iterator))
		}
		if block.Label != nil {
			page.Attribute("labels", syntax.List(s.spell(block.Label)))
		}
		page.Block("content", nil, func() { s.body(page, block.Body) })
	})
}

// attribute writes name = e, unless e is nil.
func (s *scope) attribute(page *syntax.Page, name string, e expr.Expr) {
	if e != nil {
		page.Attribute(name, s.spellAt(name, e))
	}
}
