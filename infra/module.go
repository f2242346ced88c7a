package infra

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// ForEachModule declares a module with an instance module.NAME["KEY"] for each element
// of a map, which need not be known yet. It calls declare once, with the module's scope
// and a symbolic element, and returns each instance's result by its key.
//
// The result is an Output, a handle, or a plain struct of those, such as struct{}.
// It is the only way out of the module: the scope, the element and the handles must not be kept.
func ForEachModule[E, R any](s *Scope, name string, elements Map[E], declare func(s *Scope, key String, element E) R, options ...ModuleOption) Map[R] {
	return from[Map[R]](s.open().Repeat(golang.RepeatedModule{
		Name: name, Result: reflect.TypeFor[R](), Options: gather(options), ForEach: govalue.Needed("ForEachModule", elements),
		Declare: func(child *golang.Scope, key, element expr.Expr) any {
			return declare((*Scope)(child), from[String](key), from[E](element))
		},
	}))
}

// CountModule declares a module with the instances module.NAME[0] to
// module.NAME[count-1]. It calls declare as [ForEachModule] does.
func CountModule[N Numeric, R any](s *Scope, name string, count N, declare func(s *Scope, index Number) R, options ...ModuleOption) List[R] {
	return from[List[R]](s.open().Repeat(golang.RepeatedModule{
		Name: name, Result: reflect.TypeFor[R](), Options: gather(options), Count: govalue.Needed("CountModule", count),
		Declare: func(child *golang.Scope, index, _ expr.Expr) any {
			return declare((*Scope)(child), from[Number](index))
		},
	}))
}

// Local names a value, which the export then writes once, as local.NAME in the scope's module.
// Sharing a value needs no name: a Go variable is worked out once too. Unlike a
// Go variable, a local is worked out even if nothing uses it, so [Try] cannot catch its failure.
func Local[V any](s *Scope, name string, value V) V {
	return from[V](s.open().Local(name, govalue.Of(value)))
}
