package govalue

import (
	"unsafe"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Instantiate copies the struct that r was written as, for one of its instances. The copy has that instance's
// keys and elements in place of the symbols, and the keys of its modules in the addresses that it refers to.
func Instantiate(written any, r *program.Resource, instance addrs.Instance) any {
	s, at := Addressed(written)
	copied := s.Clone(at, false)
	s.rewrite(copied.UnsafePointer(), (&binder{resource: r, key: instance.Key, module: instance.Resource.Module}).bind)
	return copied.Elem().Interface()
}

type binder struct {
	resource *program.Resource
	key      addrs.Key
	module   addrs.Module
	done     Rewrites[expr.Expr]
}

func (b *binder) bind(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Symbol:
		return b.symbol(e)
	case *expr.Ref:
		bound := *e
		bound.Resource.Module = b.keyed(e.Resource.Module)
		return &bound
	case *expr.Named:
		bound := *e
		bound.Value.Module = b.keyed(e.Value.Module)
		return &bound
	case *expr.ModuleRef:
		return &expr.ModuleRef{Module: b.keyed(e.Module), Results: e.Results}
	default:
		return b.done.Do(e, e, func() expr.Expr { return expr.Rewrite(e, b.bind) })
	}
}

func (b *binder) keyed(call addrs.Call) addrs.Call { return addrs.Call(b.module.Resolve(call)) }

func (b *binder) symbol(symbol *expr.Symbol) expr.Expr {
	key, collection := b.key, b.resource.ForEach
	if symbol.Module != addrs.Root {
		steps := b.module.Resolve(symbol.Module).Steps()
		key, collection = steps[len(steps)-1].Key(), symbol.Of
	}
	switch literal := (&expr.Literal{Value: key.Value()}); {
	case symbol.Role > expr.CountIndex || key == addrs.NoKey:
		return symbol
	case symbol.Role != expr.EachValue || IsKeySet(collection):
		return literal
	default:
		return Get(b.bind(collection), literal)
	}
}

// rewrite changes every expression in a struct, and in those that it points to.
func (s *Shape) rewrite(p unsafe.Pointer, change func(expr.Expr) expr.Expr) {
	for i := range s.Fields {
		f := &s.Fields[i]
		switch at := unsafe.Add(p, f.Offset); {
		case f.Shape.Kind <= MapKind && f.Shape.held(at) != nil:
			f.Shape.hold(at, change(f.Shape.held(at)))
		case f.Shape.IsStruct() && f.Shape.StructAt(at) != nil:
			f.Shape.Object().rewrite(f.Shape.StructAt(at), change)
		}
	}
	// Only whether an optional block is there is still to be taken from its origin.
	if o := s.OriginAt(p); *o != nil && (*o).list != nil {
		*o = &Origin{list: change((*o).list)}
	}
}

func IsKeySet(collection expr.Expr) bool {
	call, ok := collection.(*expr.Call)
	return ok && call.Name == "toset"
}
