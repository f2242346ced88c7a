package infra

import (
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Len returns the number of elements of a list.
func Len[E any](list List[E]) Number { return call[Number]("length", list) }

// LenMap returns the number of elements of a map.
func LenMap[E any](m Map[E]) Number { return call[Number]("length", m) }

// Index is [List.At] for an index that may not be known yet.
func Index[E any, I Numeric](list List[E], index I) E {
	return from[E](govalue.At(ordered("Index", list), govalue.Needed("Index", index)))
}

// Element is [Index], except that it wraps around at the end of the list.
func Element[E any, I Numeric](list List[E], index I) E {
	return from[E](govalue.Call("element", ordered("Element", list), govalue.Needed("Element", index)))
}

// One returns the only element, or null if there is none. It fails if there are more.
func One[E any](list List[E]) E { return call[E]("one", list) }

// IndexOf returns the first index of an element, and fails if it is not there.
func IndexOf[T Scalar](list List[Output[T]], element Output[T]) Number {
	return from[Number](govalue.Call("index", ordered("IndexOf", list), govalue.Needed("IndexOf", element)))
}

// Contains reports whether an element is in the list.
func Contains[T Scalar](list List[Output[T]], element Output[T]) Bool {
	return call[Bool]("contains", list, element)
}

// Concat joins lists end to end. Unset ones count as empty, so [When] can add elements under a condition.
func Concat[E any](first List[E], more ...List[E]) List[E] {
	lists := []expr.Expr{govalue.Of(first)}
	for _, list := range more {
		lists = append(lists, govalue.Of(list))
	}
	return from[List[E]](govalue.TypeFor[E]().Concat(lists))
}

// Flatten joins the lists in a list end to end. Elements that are lists themselves are flattened too.
func Flatten[E any](lists List[List[E]]) List[E] { return call[List[E]]("flatten", lists) }

// Slice returns the elements from start up to, and without, end.
func Slice[E any, S, N Numeric](list List[E], start S, end N) List[E] {
	return from[List[E]](govalue.Call("slice", ordered("Slice", list), govalue.Needed("Slice", start), govalue.Needed("Slice", end)))
}

// Reverse returns the elements in reverse order.
func Reverse[E any](list List[E]) List[E] {
	return from[List[E]](govalue.Call("reverse", ordered("Reverse", list)))
}

// Chunk cuts a list into lists of a size. The last may be shorter.
func Chunk[E any, N Numeric](list List[E], size N) List[List[E]] {
	return from[List[List[E]]](govalue.TypeFor[E]().Chunk(govalue.Needed("Chunk", list), govalue.Needed("Chunk", size)))
}

// Distinct keeps the first of equal elements.
func Distinct[E any](list List[E]) List[E] { return compare("distinct", list) }

// Compact drops nulls and empty strings.
func Compact(list List[String]) List[String] { return call[List[String]]("compact", list) }

// Sort orders strings by their code points.
func Sort(list List[String]) List[String] { return call[List[String]]("sort", list) }

// CoalesceList returns the first list that is not empty.
func CoalesceList[E any](list, fallback List[E]) List[E] {
	return from[List[E]](govalue.Call("coalescelist", ordered("CoalesceList", list), ordered("CoalesceList", fallback)))
}

// ToSet drops the order of a list, and its repeats.
func ToSet[E any](list List[E]) List[E] { return compare("toset", list) }

// SetUnion returns the set of the elements that are in either list.
func SetUnion[E any](x, y List[E]) List[E] { return compare("setunion", x, y) }

// SetIntersection returns the set of the elements that are in both lists.
func SetIntersection[E any](x, y List[E]) List[E] { return compare("setintersection", x, y) }

// SetSubtract returns the set of the elements of x that are not in y.
func SetSubtract[E any](x, y List[E]) List[E] { return compare("setsubtract", x, y) }

// compare applies a Terraform function that compares the elements of lists.
func compare[E any](name string, lists ...List[E]) List[E] {
	return from[List[E]](govalue.TypeFor[E]().Compare(name, needed(name, lists)...))
}

// Lookup is [Map.Get] for a key that may not be known yet.
func Lookup[E any, K Text](m Map[E], key K) E {
	return from[E](govalue.Get(govalue.Needed("Lookup", m), govalue.Needed("Lookup", key)))
}

// LookupOr returns the element at a key, or if there is none the fallback, which may be unset.
func LookupOr[E any, K Text](m Map[E], key K, fallback E) E {
	return from[E](govalue.TypeFor[E]().LookupOr(govalue.Needed("LookupOr", m), govalue.Needed("LookupOr", key), govalue.Of(fallback)))
}

// HasKey reports whether the map has the key.
func HasKey[E any, K Text](m Map[E], key K) Bool { return call[Bool]("contains", Keys(m), key) }

// Keys returns the keys in order.
func Keys[E any](m Map[E]) List[String] { return call[List[String]]("keys", m) }

// Values returns the elements in the order of their keys.
func Values[E any](m Map[E]) List[E] { return call[List[E]]("values", m) }

// Merge joins maps, of which unset ones count as empty. Where a key is in several, the last one wins.
func Merge[E any](maps ...Map[E]) Map[E] {
	var args []expr.Expr
	for _, m := range maps {
		if e := govalue.Of(m); e != expr.Null {
			args = append(args, e)
		}
	}
	if len(args) == 0 {
		return MapOf[E](nil)
	}
	return from[Map[E]](govalue.Call("merge", args...))
}

// With returns a map, which may be unset, with one element added or replaced.
func With[E any, K Text](m Map[E], key K, element E) Map[E] {
	name := govalue.Needed("With", key)
	added := govalue.Call("zipmap", &expr.Tuple{Items: []expr.Expr{name}}, &expr.Tuple{Items: needed("With", []E{element})})
	if text, ok := govalue.KnownText(name); ok {
		added = govalue.Keyed([]expr.Item{{Key: text, Value: govalue.Needed("With", element)}})
	}
	return Merge(m, from[Map[E]](added))
}

// Pluck lists one field of each element of a map, such as the instances of a [ForEach], in the order of the keys.
func Pluck[E, R any](m Map[E], field func(element E) R) List[R] {
	return overPairs[List[R]](govalue.Needed("Pluck", m), func(loop *expr.For, _ String, element E) {
		loop.Result = govalue.Of(field(element))
	})
}

// ZipMap makes a map from its keys and as many elements.
func ZipMap[E any](keys List[String], elements List[E]) Map[E] {
	return from[Map[E]](govalue.Call("zipmap", govalue.Needed("ZipMap", keys), ordered("ZipMap", elements)))
}

// Transpose swaps the keys of a map with the strings in its lists.
func Transpose(m Map[List[String]]) Map[List[String]] { return call[Map[List[String]]]("transpose", m) }
