package infra

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/frontend/golang"
)

// ProviderFunction calls a function that the provider P defines, on Values and Go scalars.
// The bindings wrap it in a typed function for each, so programs have no need of it.
func ProviderFunction[P Provider, R any](name string, arguments ...any) R {
	return from[R](golang.ProviderCall(reflect.TypeFor[P](), name, arguments))
}
