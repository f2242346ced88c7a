package tf

import (
	"reflect"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/frontend/hcl"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Null is an input that overrides a module's default with null. One that is left unset takes the default.
func Null[V any]() V { return from[V](&expr.Literal{Value: cty.NullVal(cty.DynamicPseudoType)}) }

// New is behind the function of that name in a generated package.
func New[O, I any](p *Package, s *infra.Scope, name string, inputs I, options ...infra.ModuleOption) O {
	return from[O](call[O](p, s, options, golang.CalledModule{Name: name, Write: func(_, _ expr.Expr) any { return inputs }}))
}

// ForEach is behind the function of that name in a generated package.
func ForEach[O, I, E any](p *Package, s *infra.Scope, name string, elements infra.Map[E], write func(infra.String, E) I, options ...infra.ModuleOption) infra.Map[O] {
	return from[infra.Map[O]](call[O](p, s, options, golang.CalledModule{
		Name: name, ForEach: govalue.Needed("ForEach", elements),
		Write: func(key, element expr.Expr) any { return write(from[infra.String](key), from[E](element)) },
	}))
}

// Count is behind the function of that name in a generated package.
func Count[O, I any, N infra.Numeric](p *Package, s *infra.Scope, name string, count N, write func(infra.Number) I, options ...infra.ModuleOption) infra.List[O] {
	return from[infra.List[O]](call[O](p, s, options, golang.CalledModule{
		Name: name, Count: govalue.Needed("Count", count),
		Write: func(index, _ expr.Expr) any { return write(from[infra.Number](index)) },
	}))
}

func call[O any](p *Package, s *infra.Scope, options []infra.ModuleOption, d golang.CalledModule) expr.Expr {
	d.Outputs = reflect.TypeFor[O]()
	d.Load = func(host golang.Host, arguments []expr.Argument, providers map[string]*program.Provider) {
		p.load(host, hcl.Call{Arguments: arguments, Providers: providers})
	}
	return (*golang.Scope)(s.Module(d.Name, options...)).Call(d)
}

func from[V any](e expr.Expr) (value V) {
	govalue.Fill(&value, e)
	return value
}
