package tfformat

import (
	"encoding/json"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/corbel-iac/corbel/internal/provider/schema"
)

type expression struct {
	ConstantValue json.RawMessage `json:"constant_value,omitempty"`
	References    []string        `json:"references,omitempty"`
}

// expressions holds, by name, an *expression for an argument. For blocks it
// holds their expressions: alone, in a slice or in a map by label.
type expressions map[string]any

// expressionOf is nil for an attribute that is not written.
func expressionOf(attribute *hclsyntax.Attribute) *expression {
	if attribute == nil {
		return nil
	}
	e := &expression{ConstantValue: constantOf(attribute)}
	for _, traversal := range attribute.Expr.Variables() {
		e.References = append(e.References, referencesOf(traversal)...)
	}
	return e
}

// referencesOf lists a reference, and each shorter one that still names something.
func referencesOf(traversal hcl.Traversal) (references []string) {
	shortest := 2
	switch root := traversal.RootName(); {
	case root == "self":
		shortest = 1
	case root == "data" || root == "ephemeral" || isOutputOfInstance(traversal):
		shortest = 3
	}
	for length := len(traversal); length >= shortest; length-- {
		references = append(references, traversalText(traversal[:length]))
	}
	return references
}

// isOutputOfInstance recognizes module.NAME[KEY].OUTPUT, for which Terraform lists the instance and not the whole module.
func isOutputOfInstance(traversal hcl.Traversal) bool {
	if traversal.RootName() != "module" || len(traversal) < 4 {
		return false
	}
	_, keyed := traversal[2].(hcl.TraverseIndex)
	return keyed
}

func constantOf(attribute *hclsyntax.Attribute) json.RawMessage {
	if attribute == nil {
		return nil
	}
	value, problems := attribute.Expr.Value(nil)
	if problems.HasErrors() || !value.IsWhollyKnown() {
		return nil
	}
	return AppendValue(nil, value)
}

func traversalText(traversal hcl.Traversal) string {
	text := ""
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			text = step.Name
		case hcl.TraverseAttr:
			text += "." + step.Name
		case hcl.TraverseIndex:
			text += "[" + string(hclwrite.TokensForValue(step.Key).Bytes()) + "]"
		}
	}
	return text
}

func dependsOn(body *hclsyntax.Body) []string {
	var targets []string
	if attribute := body.Attributes["depends_on"]; attribute != nil {
		for _, traversal := range attribute.Expr.Variables() {
			targets = append(targets, traversalText(traversal))
		}
	}
	return targets
}

// expressionsOf leaves out the meta names and, as Terraform does, dynamic blocks.
// Without a schema, it takes blocks to be lists.
func expressionsOf(body *hclsyntax.Body, block *schema.Block, meta ...string) expressions {
	all := expressions{}
	for name, attribute := range body.Attributes {
		if !slices.Contains(meta, name) {
			all[name] = expressionOf(attribute)
		}
	}
	for _, child := range body.Blocks {
		if child.Type == "dynamic" || slices.Contains(meta, child.Type) {
			continue
		}
		nested := nestedIn(block, child.Type)
		all.addBlock(child.Type, child.Labels, nested, expressionsOf(child.Body, nested.Block))
	}
	return all
}

func nestedIn(block *schema.Block, name string) *schema.NestedBlock {
	if block != nil && block.Blocks[name] != nil {
		return block.Blocks[name]
	}
	return &schema.NestedBlock{Nesting: schema.List}
}

func (all expressions) addBlock(name string, labels []string, nested *schema.NestedBlock, inner expressions) {
	switch {
	case len(labels) > 0:
		byLabel, ok := all[name].(map[string]expressions)
		if !ok {
			byLabel = map[string]expressions{}
		}
		byLabel[labels[0]], all[name] = inner, byLabel
	case nested.Nesting == schema.Single || nested.Nesting == schema.Group:
		all[name] = inner
	default:
		list, _ := all[name].([]expressions)
		all[name] = append(list, inner)
	}
}
