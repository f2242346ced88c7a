package golang

import (
	"unsafe"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Instantiate copies the struct that r was written as, with one instance's key and element in place of the symbols.
func Instantiate(written any, r *program.Resource, key addrs.Key) any {
	keyLiteral := &expr.Literal{Value: key.Value()}
	var substitute func(expr.Expr) expr.Expr
	substitute = func(e expr.Expr) expr.Expr {
		symbol, ok := e.(*expr.Symbol)
		if !ok || symbol.Role > expr.CountIndex {
			return expr.Rewrite(e, substitute)
		}
		if set, ok := r.ForEach.(*expr.Call); symbol.Role != expr.EachValue || ok && set.Name == "toset" {
			return keyLiteral
		}
		return Get(r.ForEach, keyLiteral)
	}
	s, at := addressed(written)
	copied := s.clone(at, false)
	s.rewrite(copied.UnsafePointer(), substitute)
	return copied.Elem().Interface()
}

// rewrite changes every expression in a struct, and in those that it points to.
func (s *shape) rewrite(p unsafe.Pointer, change func(expr.Expr) expr.Expr) {
	for i := range s.fields {
		f := &s.fields[i]
		switch at := unsafe.Add(p, f.offset); {
		case f.shape.kind <= MapKind && (*Held)(at).e != nil:
			(*Held)(at).e = change((*Held)(at).e)
		case f.shape.isStruct() && f.shape.structAt(at) != nil:
			f.shape.object().rewrite(f.shape.structAt(at), change)
		}
	}
	// Only whether an optional block is there is still to be taken from its origin.
	if o := s.originAt(p); *o != nil && (*o).list != nil {
		*o = &origin{list: change((*o).list)}
	}
}
