package infra

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

type (
	held           = govalue.Held
	listMark       = govalue.ListMark
	nestedMark     = govalue.NestedMark //nolint:unused // Reflection finds it in IsNested.
	objectMark     = govalue.ObjectMark
	resourceMark   = govalue.ResourceMark
	dataSourceMark = govalue.DataSourceMark
	ephemeralMark  = govalue.EphemeralMark
	providerMark   = govalue.ProviderMark
)

// Value is an [Output], a [List], a [Map], an [Any], a struct that embeds
// [Object], or a pointer to such a struct.
//
// The structs of the bindings are not Values, since one more method on each
// would add half to the cost of compiling large bindings. So where they are
// welcome too, a parameter is declared as any. Elsewhere, wrap them in [AnyOf].
type Value interface{ govalue.Value }

// Scalar is what an [Output] can hold.
type Scalar interface{ string | float64 | bool }

// Output is a value that may not be known yet: a literal, a reference or an
// expression. The zero Output is unset, which is Terraform's null and differs
// from "", 0 and false.
type Output[T Scalar] struct {
	_ [0]func() T // forbids == and conversion to another Output type
	held
}

type (
	// String is text.
	String = Output[string]
	// Number is a number of any size, which is not rounded to a float64.
	Number = Output[float64]
	// Bool is true or false.
	Bool = Output[bool]
)

// Text is a parameter that takes a Go string or a [String].
type Text interface{ ~string | String }

// GoNumber is any of Go's integers and floats.
type GoNumber interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Numeric is a parameter that takes a Go number or a [Number].
type Numeric interface{ GoNumber | Number }

// List is a list or a set. The zero List is unset, which differs from an empty one.
// E is a [Value] or a struct of the bindings.
type List[E any] struct {
	shadow
	listMark
	*elements[E]
}

// shadow forbids ==, and keeps the field of listMark out of reach by making it ambiguous.
type shadow struct {
	Guard [0]func() `json:"-"`
}

// elements is nil in an unset List. A method that is promoted through a pointer
// takes a third less time to compile than one of List itself.
type elements[E any] struct {
	_       [0]func() // spares a function that compares
	content held
	_       *E
}

// At returns the element at index i. A set is ordered as Terraform's tolist
// orders it. [Index] takes an index that is not known yet.
//
//go:noinline
func (l *elements[E]) At(i int) (element E) {
	var list held
	if l != nil {
		list = l.content
	}
	fillAt(&element, list, i)
	return element
}

// Map is a map with string keys. The zero Map is unset, which differs from an empty one.
type Map[E any] struct {
	_ [0]func() map[string]E
	held
}

// Get returns the element at key, which must be there. [Lookup] takes a key
// that is not known yet, and [LookupOr] one that may be missing.
func (m Map[E]) Get(key string) (element E) {
	fillGet(&element, m.held, key)
	return element
}

// Any is a value of any type, such as a Kubernetes manifest. [AnyOf] makes
// one, and [As] gives it a type.
type Any struct {
	_ [0]func() any
	held
}

// Get returns the member of an object or a map.
func (a Any) Get(key string) (member Any) {
	fillGet(&member, a.held, key)
	return member
}

// At returns the element of a list.
func (a Any) At(i int) Any {
	return from[Any](govalue.At(govalue.Needed("At", a), govalue.Scalar(i)))
}

// The methods of List and Map are compiled once for each element type, so
// their work is done here, out of line.

//go:noinline
func fillAt(element any, list held, i int) {
	elements := govalue.TypeOf(reflect.TypeOf(element).Elem()).Ordered(govalue.Needed("At", list))
	govalue.Fill(element, govalue.At(elements, govalue.Scalar(i)))
}

//go:noinline
func fillGet(element any, collection held, key string) {
	govalue.Fill(element, govalue.Get(govalue.Needed("Get", collection), govalue.Text(key)))
}

// from returns the value that stands for e.
func from[V any](e expr.Expr) (value V) {
	govalue.Fill(&value, e)
	return value
}

// Object makes the struct that embeds it a [Value], so that it can be the
// element of a List or a Map, or the type of a variable. Its exported fields
// must be Values too. Each is named in snake case, or by a tag `corbel:"NAME"`.
type Object struct{ objectMark }

// IsNested is embedded by the nested blocks and objects of the bindings.
type IsNested struct{ nestedMark } //nolint:unused // Reflection finds it.

// IsResource is embedded by the bindings of a resource of the provider P.
type IsResource[P Provider] struct {
	_ [0]*P
	resourceMark
}

// IsDataSource is embedded by the bindings of a data source of the provider P.
type IsDataSource[P Provider] struct {
	_ [0]*P
	dataSourceMark
}

// IsEphemeral is embedded by the bindings of an ephemeral resource of the provider P.
type IsEphemeral[P Provider] struct {
	_ [0]*P
	ephemeralMark
}

// IsProvider is embedded by the bindings of a provider.
type IsProvider struct{ providerMark }

// Resource is the struct of a resource in the bindings, or a pointer to one.
type Resource interface{ govalue.Resource }

// DataSource is the struct of a data source in the bindings, or a pointer to one.
type DataSource interface{ govalue.DataSource }

// Ephemeral is the struct of an ephemeral resource in the bindings, or a pointer to one.
type Ephemeral interface{ govalue.Ephemeral }

// Provider is the struct of a provider in the bindings, or a pointer to one.
type Provider interface{ govalue.Provider }

// call applies a Terraform function to Values and Go scalars, none of which may be unset.
func call[V any](name string, args ...any) V { return from[V](callOf(name, args)) }

func callOf[A any](name string, args []A) expr.Expr { return govalue.Call(name, needed(name, args)...) }

func needed[A any](name string, args []A) []expr.Expr {
	exprs := make([]expr.Expr, len(args))
	for i, arg := range args {
		exprs[i] = govalue.Needed(name, arg)
	}
	return exprs
}

func ordered(name string, list any) expr.Expr {
	return govalue.TypeOf(reflect.TypeOf(list)).Ordered(govalue.Needed(name, list))
}
