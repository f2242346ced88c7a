package infer

import (
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Secrets finds the strings in the inputs that reach a sensitive or write-only argument, or a sensitive
// variable, unchanged. One that is only part of a secret, such as a user's name in a URL, is not among them.
func (ts *Types) Secrets() map[Place]bool {
	found := secrets{}
	for _, r := range ts.config.Resources {
		if block := ts.block(r); block != nil {
			found.inBody(scope{ts, r.ForEach}, r.Body, block)
		}
	}
	for _, v := range ts.config.Values {
		if v.Variable != nil && v.Variable.Sensitive && v.Module != ts.top {
			found.add(ts.Value(v))
		}
	}
	return found
}

type secrets map[Place]bool

func (found secrets) add(t Type) {
	for _, place := range t.inputs {
		found[place] = true
	}
	if t.Element != nil {
		found.add(*t.Element)
	}
	for _, member := range t.Members {
		found.add(member)
	}
}

func (found secrets) inBody(s scope, body expr.Body, block *schema.Block) {
	for _, argument := range body.Arguments {
		if attribute := block.Attributes[argument.Name]; attribute != nil {
			found.inAttribute(s.of(argument.Value), attribute)
		}
	}
	for _, written := range body.Blocks {
		if nested := block.Blocks[written.Name]; nested != nil {
			found.inBody(s, written.Body, nested.Block)
		}
	}
}

func (found secrets) inAttribute(given Type, attribute *schema.Attribute) {
	switch nested := attribute.Nested; {
	case attribute.Sensitive || attribute.WriteOnly:
		found.add(given)
	case nested != nil:
		if nested.Nesting != schema.Single {
			given = given.element()
		}
		for name, inner := range nested.Block.Attributes {
			found.inAttribute(given.member(name), inner)
		}
	}
}
