package tf

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/frontend/hcl"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// As gives a value another Go type. Unlike [infra.As] it converts nothing, and leaves that to
// whatever takes the value, as HCL does. v is anything that [infra.AnyOf] takes.
func As[V any](v any) V { return from[V](govalue.Dynamic(v)) }

// Get is v.name, for a value whose members have no Go types. v and V are as for [As].
func Get[V any](v any, name string) V { return As[V](As[infra.Any](v).Get(name)) }

// GetOr is try(v.name, fallback). See [Get].
func GetOr[V infra.Value](v any, name string, fallback V) V {
	return infra.Try(Get[V](v, name), fallback)
}

// OrElse is v != null ? v : fallback. Unlike [infra.Coalesce] it keeps an empty text, and may be null itself.
func OrElse[V infra.Value](v, fallback V) V { return infra.If(infra.Not(infra.IsNull(v)), v, fallback) }

// OneIf is condition ? 1 : 0, the count of what is optional.
func OneIf(condition infra.Bool) infra.Number { return If(condition, infra.Num(1), infra.Num(0)) }

// Call applies any of Terraform's functions. The arguments and V are as for [As].
func Call[V any](function string, args ...any) V {
	return from[V](hcl.Function(govalue.Caller(), function, dynamics(args)))
}

// Expr is an expression in HCL, in which _1, _2 and so on stand for the arguments. It can refer
// to nothing else. The arguments and V are as for [As].
//
//	tf.Expr[infra.Map[infra.String]]("merge(_1...)", layers)
func Expr[V any](expression string, args ...any) V {
	return from[V](hcl.Snippet(govalue.Caller(), expression, dynamics(args)))
}

func dynamics(args []any) []expr.Expr {
	exprs := make([]expr.Expr, len(args))
	for i, arg := range args {
		exprs[i] = govalue.Dynamic(arg)
	}
	return exprs
}

// Sensitive is HCL's function. Unlike [infra.Sensitive] it only marks the value, and the export shows the literals that it is made from.
func Sensitive[V any](v V) V { return Call[V]("sensitive", v) }

// If is HCL's conditional. Unlike [infra.If], it brings two values of infra.Any to one type.
func If[V any](condition infra.Bool, then, otherwise V) V {
	return from[V](&expr.Conditional{If: govalue.Needed("If", condition), Then: govalue.Of(then), Else: govalue.Of(otherwise), Pos: govalue.Caller()})
}

// For is [for key, element in collection : result if keep], over a collection of any
// kind. The key is an index in a list, and the element itself in a set.
func For[K, E, R any](collection any, each func(key K, element E) (result R, keep infra.Bool)) infra.List[R] {
	loop := govalue.NewLoop(govalue.Dynamic(collection))
	result, keep := each(from[K](loop.Key), from[E](loop.Value))
	loop.Result, loop.If = govalue.Of(result), filter(keep)
	return from[infra.List[R]](loop)
}

// ForKeyed is {for key, element in collection : name => result if keep}. See [For].
func ForKeyed[K, E, R any](collection any, each func(key K, element E) (name infra.String, result R, keep infra.Bool)) infra.Map[R] {
	loop := govalue.NewLoop(govalue.Dynamic(collection))
	name, result, keep := each(from[K](loop.Key), from[E](loop.Value))
	loop.ResultKey, loop.Result, loop.If = govalue.Needed("ForKeyed", name), govalue.Of(result), filter(keep)
	return from[infra.Map[R]](loop)
}

func filter(keep infra.Bool) expr.Expr {
	if condition := govalue.Needed("For", keep); condition != govalue.Of(infra.True) {
		return condition
	}
	return nil
}

// Block is a dynamic block of a kind that can be there once. The plan fails if the list has more than one element.
func Block[B any](blocks infra.List[B]) (block *B) {
	golang.FillFromList(&block, govalue.Needed("Block", blocks))
	return block
}
