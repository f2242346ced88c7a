// Package schema describes what a provider accepts and returns.
package schema

import (
	"sync"

	"github.com/zclconf/go-cty/cty"
)

// Nesting is how many objects a nested block or attribute holds, and in what.
type Nesting uint8

// The nestings, numbered as on the wire.
const (
	Single Nesting = iota + 1
	List
	Set
	Map
	Group
)

// Block is the schema of an object. It must not change once it is in use.
type Block struct {
	Attributes  map[string]*Attribute
	Blocks      map[string]*NestedBlock
	Description string
	Deprecated  bool

	once    sync.Once
	implied cty.Type

	surveyed             sync.Once
	sensitive, writeOnly bool
}

// Attribute has either a Type or, from protocol 6 on, Nested attributes.
type Attribute struct {
	Type        cty.Type
	Nested      *NestedBlock
	Description string
	Required    bool
	Optional    bool
	Computed    bool
	Sensitive   bool
	WriteOnly   bool
	Deprecated  bool
}

// NestedBlock is a block within a block, or the objects of a nested attribute.
type NestedBlock struct {
	Block    *Block
	Nesting  Nesting
	MinItems int
	MaxItems int
}

// Resource is the schema of a resource type or a data source.
type Resource struct {
	Version int64
	Block   *Block
	// Identity is nil when the type has none.
	Identity        *Block
	IdentityVersion int64
}

// Type is the type that the block's values are encoded against.
func (b *Block) Type() cty.Type {
	b.once.Do(func() {
		members := make(map[string]cty.Type, len(b.Attributes)+len(b.Blocks))
		for name, attribute := range b.Attributes {
			members[name] = attribute.ValueType()
		}
		for name, nested := range b.Blocks {
			members[name] = nested.Type()
		}
		b.implied = cty.Object(members)
	})
	return b.implied
}

// HoldsSensitive reports whether an attribute at any depth is sensitive.
func (b *Block) HoldsSensitive() bool { return b.survey().sensitive }

// HoldsWriteOnly reports whether an attribute at any depth is write-only.
func (b *Block) HoldsWriteOnly() bool { return b.survey().writeOnly }

func (b *Block) survey() *Block {
	b.surveyed.Do(func() {
		note := func(sensitive, writeOnly bool) {
			b.sensitive, b.writeOnly = b.sensitive || sensitive, b.writeOnly || writeOnly
		}
		for _, attribute := range b.Attributes {
			if note(attribute.Sensitive, attribute.WriteOnly); attribute.Nested != nil {
				note(attribute.Nested.Block.HoldsSensitive(), attribute.Nested.Block.HoldsWriteOnly())
			}
		}
		for _, nested := range b.Blocks {
			note(nested.Block.HoldsSensitive(), nested.Block.HoldsWriteOnly())
		}
	})
	return b
}

// ValueType is the attribute's type, whichever way it was declared.
func (a *Attribute) ValueType() cty.Type {
	if a.Nested != nil {
		return a.Nested.Holding(a.Nested.Block.Type())
	}
	return a.Type
}

// Type is the type of all the blocks of one name together. Blocks that hold
// dynamic values can differ in type, so they make a tuple or an object.
func (n *NestedBlock) Type() cty.Type {
	if (n.Nesting == List || n.Nesting == Map) && n.Block.Type().HasDynamicTypes() {
		return cty.DynamicPseudoType
	}
	return n.Holding(n.Block.Type())
}

// Holding is the type that the nesting makes of a type of object.
func (n *NestedBlock) Holding(object cty.Type) cty.Type {
	switch n.Nesting {
	case List:
		return cty.List(object)
	case Set:
		return cty.Set(object)
	case Map:
		return cty.Map(object)
	default:
		return object
	}
}

// Empty is the value of a block in which nothing is written.
func (b *Block) Empty() cty.Value {
	members := make(map[string]cty.Value, len(b.Attributes)+len(b.Blocks))
	for name, attribute := range b.Attributes {
		members[name] = cty.NullVal(attribute.ValueType())
	}
	for name, nested := range b.Blocks {
		members[name] = nested.Empty()
	}
	return cty.ObjectVal(members)
}

// Empty is the value when no block of this name is written.
func (n *NestedBlock) Empty() cty.Value {
	object := n.Block.Type()
	switch {
	case n.Nesting == Single:
		return cty.NullVal(object)
	case n.Nesting == Group:
		return n.Block.Empty()
	case n.Nesting == Set:
		return cty.SetValEmpty(object)
	case n.Nesting == List && object.HasDynamicTypes():
		return cty.EmptyTupleVal
	case n.Nesting == List:
		return cty.ListValEmpty(object)
	case object.HasDynamicTypes():
		return cty.EmptyObjectVal
	default:
		return cty.MapValEmpty(object)
	}
}
