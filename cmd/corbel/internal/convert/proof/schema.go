package proof

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Schemas holds the blocks of the resources and providers in use, by the keys that KeyOf and ProviderKey give.
type Schemas map[string]*Block

// KeyOf is the key of a resource's schema.
func KeyOf(r *program.Resource) string {
	return ProviderKey(r.Provider.Requirement) + " " + r.Addr.Mode.String() + " " + r.Addr.Type
}

// ProviderKey is the key of the schema of a provider's configuration.
func ProviderKey(r *program.Requirement) string { return r.Source.Namespace + "/" + r.Source.Type }

// Block is what the comparison needs of a schema, in a form that travels as JSON.
type Block struct {
	Attributes map[string]Attribute `json:",omitempty"`
	Blocks     map[string]*Block    `json:",omitempty"`
	// Nesting and MaxItems are those of a nested block.
	Nesting  schema.Nesting `json:",omitempty"`
	MaxItems int            `json:",omitempty"`
}

// Attribute is one of a Block.
type Attribute struct {
	Type cty.Type
	// Secret is also set if only a part of it is.
	Secret bool `json:",omitempty"`
}

// Describe takes a block from a provider's schema. Providers often do not flag their own credentials.
func Describe(b *schema.Block, ofProvider bool) *Block {
	described := &Block{Attributes: map[string]Attribute{}, Blocks: map[string]*Block{}}
	for name, a := range b.Attributes {
		secret := holdsSecret(a) || ofProvider && a.Type == cty.String && schema.NamesCredential(name)
		described.Attributes[name] = Attribute{a.ValueType(), secret}
	}
	for name, nested := range b.Blocks {
		inner := Describe(nested.Block, ofProvider)
		inner.Nesting, inner.MaxItems, described.Blocks[name] = nested.Nesting, nested.MaxItems, inner
	}
	return described
}

func holdsSecret(a *schema.Attribute) bool {
	if a.Nested != nil {
		for _, inner := range a.Nested.Block.Attributes {
			if holdsSecret(inner) {
				return true
			}
		}
	}
	return a.Sensitive || a.WriteOnly
}

// Resolve gives a body the form that its schema has: JSON's objects become blocks, and blocks
// that stand for an attribute become its value. What the schema lacks stays as it is.
func (b *Block) Resolve(body expr.Body) expr.Body {
	if b == nil {
		return body
	}
	var resolved expr.Body
	written := slices.Clone(body.Blocks)
	for _, argument := range body.Arguments {
		if nested := b.Blocks[argument.Name]; nested != nil && argument.MayBeBlocks {
			if blocks, ok := jsonBlocks(argument.Value, expr.Block{Name: argument.Name, Pos: argument.Pos}, nested.Nesting == schema.Map); ok {
				written = append(written, blocks...)
				continue
			}
		}
		resolved.Arguments = append(resolved.Arguments, argument)
	}
	done := map[string]bool{}
	for _, block := range written {
		switch t := b.Attributes[block.Name].Type; {
		case t == cty.NilType || !t.IsCollectionType() || !t.ElementType().IsObjectType():
			block.Body = b.Blocks[block.Name].Resolve(block.Body)
			resolved.Blocks = append(resolved.Blocks, block)
		case !done[block.Name]:
			done[block.Name] = true
			resolved.Arguments = append(resolved.Arguments, expr.Argument{Name: block.Name, Pos: block.Pos, Value: asAttribute(named(written, block.Name), t.ElementType())})
		}
	}
	return resolved
}

func named(blocks []expr.Block, name string) []expr.Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b expr.Block) bool { return b.Name != name })
}

// asAttribute lists the objects of blocks. Where there are none, the attribute is null, and not empty.
func asAttribute(blocks []expr.Block, object cty.Type) expr.Expr {
	members := &Block{Attributes: map[string]Attribute{}}
	for name, t := range object.AttributeTypes() {
		members.Attributes[name] = Attribute{Type: t}
	}
	var lists []expr.Expr
	var some expr.Expr
	var plain *expr.Tuple
	always := false
	for _, block := range blocks {
		body, value := members.Resolve(block.Body), &expr.Object{}
		for _, argument := range body.Arguments {
			value.Items = append(value.Items, expr.Item{Key: argument.Name, Value: argument.Value})
		}
		for _, stray := range body.Blocks {
			value.Items = append(value.Items, expr.Item{Key: stray.Name, Value: &expr.Invalid{}})
		}
		if block.Dynamic == nil {
			if always = true; plain == nil {
				plain = &expr.Tuple{}
				lists = append(lists, plain)
			}
			plain.Items = append(plain.Items, value)
			continue
		}
		plain, lists = nil, append(lists, &expr.For{Loop: *block.Dynamic, Result: value})
		var has expr.Expr = &expr.Binary{Op: ">", X: call("length", block.Dynamic.Over), Y: &expr.Literal{Value: cty.Zero}}
		if some != nil {
			has = &expr.Binary{Op: "||", X: some, Y: has}
		}
		some = has
	}
	all := lists[0]
	if len(lists) > 1 {
		all = call("concat", lists...)
	}
	if always {
		return all
	}
	return &expr.Conditional{If: some, Then: all, Else: expr.Null}
}

func call(name string, args ...expr.Expr) *expr.Call { return &expr.Call{Name: name, Args: args} }

// jsonBlocks reads an object, or an array of objects. Labelled blocks have their labels first.
func jsonBlocks(e expr.Expr, header expr.Block, labelled bool) (blocks []expr.Block, ok bool) {
	ok = true
	add := func(inner expr.Expr, header expr.Block, labelled bool) {
		more, fits := jsonBlocks(inner, header, labelled)
		blocks, ok = append(blocks, more...), ok && fits
	}
	switch e := e.(type) {
	case *expr.Tuple:
		for _, item := range e.Items {
			add(item, header, labelled)
		}
		return blocks, ok
	case *expr.Object:
		for _, item := range e.Items {
			if labelled {
				header.Label = text(item.Key)
				add(item.Value, header, false)
			} else if item.Key != "//" {
				header.Body.Arguments = append(header.Body.Arguments, expr.Argument{Name: item.Key, Value: item.Value, Pos: header.Pos, MayBeBlocks: true})
			}
		}
		if !labelled {
			blocks = append(blocks, header)
		}
		return blocks, ok
	default:
		return nil, IsNull(e)
	}
}
