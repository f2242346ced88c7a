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
		shortest := 2
		if traversal.RootName() == "data" || isOutputOfInstance(traversal) {
			shortest = 3
		}
		for length := len(traversal); length >= shortest; length-- {
			e.References = append(e.References, traversalText(traversal[:length]))
		}
	}
	return e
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
		nested := &schema.NestedBlock{Nesting: schema.List}
		if block != nil && block.Blocks[child.Type] != nil {
			nested = block.Blocks[child.Type]
		}
		switch inner := expressionsOf(child.Body, nested.Block); {
		case len(child.Labels) > 0:
			if all[child.Type] == nil {
				all[child.Type] = map[string]expressions{}
			}
			all[child.Type].(map[string]expressions)[child.Labels[0]] = inner
		case nested.Nesting == schema.Single || nested.Nesting == schema.Group:
			all[child.Type] = inner
		default:
			list, _ := all[child.Type].([]expressions)
			all[child.Type] = append(list, inner)
		}
	}
	return all
}
