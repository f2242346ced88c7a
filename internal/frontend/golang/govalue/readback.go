package govalue

import (
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Declares reports whether t is the struct of the bindings for a resource's type.
func Declares(t reflect.Type, r addrs.Declaration) bool {
	return t.Kind() == reflect.Struct && ShapeOf(t).Mark.Tag.Get("corbel") == r.Type &&
		t.Implements(reflect.TypeFor[Resource]()) == (r.Mode == addrs.Managed) &&
		t.Implements(reflect.TypeFor[DataSource]()) == (r.Mode == addrs.Data)
}

// ObjectType is the type of the object that a struct of the bindings stands for.
func ObjectType(t reflect.Type) cty.Type { return ShapeOf(t).WireType() }

// BodyObject spells a body as one object. With t, a struct of the bindings, it has each
// of t's fields. Without, nothing tells a single block from a list, so blocks make lists.
func BodyObject(body expr.Body, t reflect.Type) *expr.Object {
	if t == nil {
		return bodyObject(body, &Shape{})
	}
	return bodyObject(body, ShapeOf(t))
}

func bodyObject(body expr.Body, s *Shape) *expr.Object {
	members, blocks := map[string]expr.Expr{}, map[string][]expr.Block{}
	for i := range s.Fields {
		if f := &s.Fields[i]; f.Block {
			blocks[f.Name] = nil
		} else {
			members[f.Name] = expr.Null
		}
	}
	for _, block := range body.Blocks {
		blocks[block.Name] = append(blocks[block.Name], block)
	}
	for name, written := range blocks {
		members[name] = blocksValue(written, s.ByName[name])
	}
	for _, argument := range body.Arguments {
		members[argument.Name] = argument.Value
	}
	object := &expr.Object{}
	for name, value := range members {
		object.Items = append(object.Items, expr.Item{Key: name, Value: value})
	}
	sortItems(object.Items)
	return object
}

// blocksValue gathers the blocks of one name. f may be nil.
func blocksValue(blocks []expr.Block, f *Field) expr.Expr {
	inner, single := &Shape{}, f != nil && f.Shape.IsStruct() && !f.AsList
	if f != nil && f.Shape.Object() != nil {
		inner = f.Shape.Object()
	}
	labelled := f != nil && f.Shape.Kind == MapKind || len(blocks) > 0 && blocks[0].Label != nil
	var labels, objects, parts []expr.Expr
	for i, block := range blocks {
		labels, objects = append(labels, block.Label), append(objects, bodyObject(block.Body, inner))
		if block.Dynamic != nil {
			parts = append(parts, &expr.For{Loop: *block.Dynamic, ResultKey: block.Label, Result: objects[i], Pos: block.Pos})
		} else {
			parts = append(parts, staticBlocks(labelled, labels[i:], objects[i:]))
		}
	}
	all := staticBlocks(labelled, labels, objects)
	switch dynamic := slices.ContainsFunc(blocks, func(block expr.Block) bool { return block.Dynamic != nil }); {
	case dynamic && labelled:
		all = &expr.Call{Name: "merge", Args: parts}
	case dynamic:
		all = &expr.Call{Name: "concat", Args: parts}
	case single && len(objects) == 1:
		return objects[0]
	}
	if single {
		return only(all)
	}
	return all
}

func staticBlocks(labelled bool, labels, objects []expr.Expr) expr.Expr {
	if labelled {
		return &expr.Pairs{Keys: labels, Values: objects}
	}
	return &expr.Tuple{Items: objects}
}
