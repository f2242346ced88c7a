package infra

import (
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// overList makes a loop over the elements of a list, which complete gives its result.
func overList[V, E any](name string, list List[E], complete func(loop *expr.For, element E)) V {
	loop := govalue.NewLoop(govalue.Needed(name, list))
	loop.Key = nil
	complete(loop, from[E](loop.Value))
	return from[V](govalue.Tidy(loop))
}

// overPairs makes a loop over a collection's keys and elements.
func overPairs[V, K, E any](collection expr.Expr, complete func(loop *expr.For, key K, element E)) V {
	loop := govalue.NewLoop(collection)
	complete(loop, from[K](loop.Key), from[E](loop.Value))
	return from[V](govalue.Tidy(loop))
}

// Transform returns what change makes of each element.
func Transform[E, R any](list List[E], change func(element E) R) List[R] {
	return overList[List[R]]("Transform", list, func(loop *expr.For, element E) { loop.Result = govalue.Of(change(element)) })
}

// Enumerate is [Transform] with each element's index.
func Enumerate[E, R any](list List[E], change func(index Number, element E) R) List[R] {
	return overPairs[List[R]](ordered("Enumerate", list), func(loop *expr.For, index Number, element E) {
		loop.Result = govalue.Of(change(index, element))
	})
}

// Filter returns the elements for which keep holds.
func Filter[E any](list List[E], keep func(element E) Bool) List[E] {
	return overList[List[E]]("Filter", list, func(loop *expr.For, element E) {
		loop.Result, loop.If = loop.Value, govalue.Needed("Filter", keep(element))
	})
}

// ToMap makes a map from a list. The keys must differ.
func ToMap[E, R any](list List[E], entry func(element E) (key String, value R)) Map[R] {
	return overList[Map[R]]("ToMap", list, func(loop *expr.For, element E) {
		key, value := entry(element)
		loop.ResultKey, loop.Result = govalue.Needed("ToMap", key), govalue.Of(value)
	})
}

// KeyBy makes a map of a list's elements, which is how a list is passed to [ForEach]. The keys must differ.
func KeyBy[E any](list List[E], key func(element E) String) Map[E] {
	return overList[Map[E]]("KeyBy", list, func(loop *expr.For, element E) {
		loop.ResultKey, loop.Result = govalue.Needed("KeyBy", key(element)), loop.Value
	})
}

// GroupBy is [KeyBy] for keys that elements may share.
func GroupBy[E any](list List[E], key func(element E) String) Map[List[E]] {
	return overList[Map[List[E]]]("GroupBy", list, func(loop *expr.For, element E) {
		loop.ResultKey, loop.Result, loop.Group = govalue.Needed("GroupBy", key(element)), loop.Value, true
	})
}

// KeySet makes a map in which each string is its own key, to pass to [ForEach]. Repeats count once.
func KeySet(list List[String]) Map[String] {
	return from[Map[String]](golang.KeySet(govalue.Needed("KeySet", list)))
}

// TransformMap returns what change makes of each element, under the same keys.
func TransformMap[E, R any](m Map[E], change func(key String, element E) R) Map[R] {
	return overPairs[Map[R]](govalue.Needed("TransformMap", m), func(loop *expr.For, key String, element E) {
		loop.ResultKey, loop.Result = loop.Key, govalue.Of(change(key, element))
	})
}

// FilterMap returns the elements for which keep holds.
func FilterMap[E any](m Map[E], keep func(key String, element E) Bool) Map[E] {
	return overPairs[Map[E]](govalue.Needed("FilterMap", m), func(loop *expr.For, key String, element E) {
		loop.ResultKey, loop.Result, loop.If = loop.Key, loop.Value, govalue.Needed("FilterMap", keep(key, element))
	})
}

// Collect lists what change makes of each element of a map, in the order of the keys.
func Collect[E, R any](m Map[E], change func(key String, element E) R) List[R] {
	return overPairs[List[R]](govalue.Needed("Collect", m), func(loop *expr.For, key String, element E) {
		loop.Result = govalue.Of(change(key, element))
	})
}
