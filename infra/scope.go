package infra

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Scope is the module in which declarations are made. A program is given the
// root. All the scopes of a program must be used from one goroutine at a time.
type Scope golang.Scope

func (s *Scope) open() *golang.Scope { return (*golang.Scope)(s) }

// Module returns a child scope, whose addresses start with "module.NAME". Values
// cross its boundary freely, as Go parameters and results.
func (s *Scope) Module(name string, options ...ModuleOption) *Scope {
	return (*Scope)(s.open().Module(name, gather(options)))
}

// Add declares a resource. It returns a handle: the same struct, with each
// field a reference to that attribute. Assigning to a handle is an error.
func Add[R Resource](s *Scope, name string, resource R, options ...ResourceOption) *R {
	return single(s, name, resource, gather(options))
}

// Read declares a data source, and returns a handle as [Add] does.
func Read[D DataSource](s *Scope, name string, dataSource D, options ...ReadOption) *D {
	return single(s, name, dataSource, gather(options))
}

// ForEach declares a resource with an instance NAME["KEY"] for each element of
// a map, which need not be known yet. It calls write once, on a symbolic
// element that must not be kept. Nothing may be declared inside write.
func ForEach[E any, R Resource](s *Scope, name string, elements Map[E], write func(key String, element E) R, options ...ResourceOption) Map[R] {
	return each(s, name, elements, write, gather(options))
}

// ReadEach is [ForEach] for a data source.
func ReadEach[E any, D DataSource](s *Scope, name string, elements Map[E], write func(key String, element E) D, options ...ReadOption) Map[D] {
	return each(s, name, elements, write, gather(options))
}

// Count declares a resource with the instances NAME[0] to NAME[count-1]. It calls write as [ForEach] does.
func Count[N Numeric, R Resource](s *Scope, name string, count N, write func(index Number) R, options ...ResourceOption) List[R] {
	return counted(s, name, count, write, gather(options))
}

// ReadCount is [Count] for a data source.
func ReadCount[N Numeric, D DataSource](s *Scope, name string, count N, write func(index Number) D, options ...ReadOption) List[D] {
	return counted(s, name, count, write, gather(options))
}

func single[R any](s *Scope, name string, written R, options golang.Options) *R {
	handle := new(R)
	s.open().Declare(golang.Declaration{
		Name: name, Type: reflect.TypeFor[R](), Options: options,
		Write: func(_, _ expr.Expr) any { return written },
	}, handle)
	return handle
}

func each[E, R any](s *Scope, name string, elements Map[E], write func(String, E) R, options golang.Options) (instances Map[R]) {
	s.open().Declare(golang.Declaration{
		Name: name, Type: reflect.TypeFor[R](), Options: options, ForEach: govalue.Needed("ForEach", elements),
		Write: func(key, element expr.Expr) any { return write(from[String](key), from[E](element)) },
	}, &instances)
	return instances
}

func counted[R any](s *Scope, name string, count any, write func(Number) R, options golang.Options) (instances List[R]) {
	s.open().Declare(golang.Declaration{
		Name: name, Type: reflect.TypeFor[R](), Options: options, Count: govalue.Needed("Count", count),
		Write: func(index, _ expr.Expr) any { return write(from[Number](index)) },
	}, &instances)
	return instances
}

// Forward returns the handle of a resource that the scope declares later, with
// [Add]. Resources still cannot refer to each other in a circle.
func Forward[R Resource](s *Scope, name string) *R {
	handle := new(R)
	s.open().Forward(name, handle)
	return handle
}

// Configure declares the default configuration of a provider, in the root scope.
// One that needs no settings needs no declaration. The result can be passed to
// [Using], and holds the settings as they were given.
func Configure[P Provider](s *Scope, settings P, options ...ProviderOption) *P {
	s.open().Configure(nil, &settings, gather(options))
	return &settings
}

// Alias declares a further configuration of a provider, as [Configure] does.
func Alias[P Provider](s *Scope, name string, settings P, options ...ProviderOption) *P {
	s.open().Configure(&name, &settings, gather(options))
	return &settings
}

// RequireVersion limits the version of the provider P, as in "~> 6.0", in place
// of the constraint that its bindings have. All such calls must hold together.
func RequireVersion[P Provider](s *Scope, constraint string) {
	s.open().RequireVersion(reflect.TypeFor[P](), constraint)
}
