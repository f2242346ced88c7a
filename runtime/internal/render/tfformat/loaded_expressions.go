package tfformat

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// loadedExpression is expressionOf for a tree that the loader has made.
func loadedExpression(e expr.Expr) *expression {
	if e == nil {
		return nil
	}
	found := mentions{}
	found.add(e)
	return found.describe(func(s eval.Scope) (cty.Value, bool) {
		value, problems := s.Value(e)
		return value, problems == nil
	})
}

// mentions is what some expressions need before they have a value.
type mentions struct {
	references []string
	// varies is also set by a function call, which Terraform does not work out here.
	varies bool
}

func (m mentions) describe(evaluate func(eval.Scope) (cty.Value, bool)) *expression {
	described := &expression{References: m.references}
	if !m.varies {
		if value, ok := evaluate(eval.New("").Scope(eval.Unknowns{})); ok && value.IsWhollyKnown() && !value.ContainsMarked() {
			described.ConstantValue = AppendValue(nil, value)
		}
	}
	return described
}

func (m *mentions) add(e expr.Expr) {
	if steps := stepsOf(e); steps != nil {
		m.references, m.varies = append(m.references, referencesOf(steps)...), true
		return
	}
	if pairs, ok := e.(*expr.Pairs); ok {
		for i, key := range pairs.Keys {
			m.add(key)
			m.add(pairs.Values[i])
		}
		return
	}
	_, calls := e.(*expr.Call)
	m.varies = m.varies || calls
	expr.Children(e, m.add)
}

var symbolNames = map[expr.Role]string{expr.EachKey: "each.key", expr.EachValue: "each.value", expr.CountIndex: "count.index", expr.Self: "self"}

// stepsOf is nil unless e is a reference, with any names and literal keys after it.
func stepsOf(e expr.Expr) hcl.Traversal {
	switch e := e.(type) {
	case *expr.Attr:
		return follow(stepsOf(e.X), hcl.TraverseAttr{Name: e.Name})
	case *expr.Index:
		if key, ok := e.Key.(*expr.Literal); ok {
			return follow(stepsOf(e.X), hcl.TraverseIndex{Key: key.Value})
		}
	case *expr.Ref:
		return dotted(e.Resource.Local())
	case *expr.Var:
		return dotted("var." + e.Name)
	case *expr.Context:
		return dotted(e.Name)
	case *expr.ModuleRef:
		return callOf(e.Module)
	case *expr.Symbol:
		return dotted(symbolNames[e.Role])
	case *expr.Named:
		if e.Value.Kind != addrs.Result {
			return dotted(e.Value.In(addrs.Root))
		}
		steps := callOf(e.Value.Module)
		if e.Key != addrs.NoKey {
			steps = append(steps, hcl.TraverseIndex{Key: e.Key.Value()})
		}
		return append(steps, hcl.TraverseAttr{Name: e.Value.Name})
	}
	return nil
}

func follow(steps hcl.Traversal, next hcl.Traverser) hcl.Traversal {
	if steps == nil {
		return nil
	}
	return append(steps, next)
}

// callOf spells a module as its parent does.
func callOf(module addrs.Call) hcl.Traversal {
	return dotted("module." + string(module[strings.LastIndexByte(string(module), '.')+1:]))
}

func dotted(names string) (steps hcl.Traversal) {
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == '.' }) {
		if steps == nil {
			steps = hcl.Traversal{hcl.TraverseRoot{Name: name}}
		} else {
			steps = append(steps, hcl.TraverseAttr{Name: name})
		}
	}
	return steps
}

// loadedExpressions is expressionsOf for a body that the loader has made. block may be nil.
func loadedExpressions(body expr.Body, block *schema.Block) expressions {
	if block == nil {
		block = &schema.Block{}
	}
	all, blocks := expressions{}, slices.Clone(body.Blocks)
	for _, argument := range body.Arguments {
		if nested := block.Blocks[argument.Name]; nested != nil && argument.MayBeBlocks {
			written, _ := eval.JSONBlocks(argument.Value, expr.Block{Name: argument.Name}, nested.Nesting == schema.Map)
			for _, b := range written {
				blocks = append(blocks, *b)
			}
		} else {
			all[argument.Name] = loadedExpression(argument.Value)
		}
	}
	for _, child := range blocks {
		switch attribute := block.Attributes[child.Name]; {
		case child.Dynamic != nil:
		case attribute == nil:
			var labels []string
			if label, ok := child.Label.(*expr.Literal); ok {
				labels = []string{label.Value.AsString()}
			}
			nested := nestedIn(block, child.Name)
			all.addBlock(child.Name, labels, nested, loadedExpressions(child.Body, nested.Block))
		case all[child.Name] == nil:
			all[child.Name] = attributeOfBlocks(child.Name, attribute, blocks)
		}
	}
	return all
}

// attributeOfBlocks describes the blocks that spell an attribute as the one expression that they stand for.
func attributeOfBlocks(name string, attribute *schema.Attribute, blocks []expr.Block) *expression {
	found := mentions{}
	own := expr.Body{Loaded: true, Blocks: slices.DeleteFunc(slices.Clone(blocks), func(b expr.Block) bool { return b.Name != name || b.Dynamic != nil })}
	own.Each(func(_ string, e expr.Expr) { found.add(e) })
	return found.describe(func(s eval.Scope) (cty.Value, bool) {
		value, problems := s.Body(own, &schema.Block{Attributes: map[string]*schema.Attribute{name: attribute}})
		if problems != nil {
			return cty.NilVal, false
		}
		return value.GetAttr(name), true
	})
}
