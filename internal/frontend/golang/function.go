package golang

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// ProviderCall applies a function of the provider whose struct has the type. An unset argument is null.
func ProviderCall(provider reflect.Type, name string, arguments []any) expr.Expr {
	tag := govalue.ShapeOf(provider).Mark.Tag
	source, err := addrs.ParseSource(tag.Get("source"))
	if err != nil || tag.Get("corbel") != tagFormat {
		return govalue.Invalid(provider.String()+" is not the provider of bindings in the format "+tagFormat, "Upgrade Corbel, or generate them again with corbel gen.")
	}
	args := make([]expr.Expr, len(arguments))
	for i, argument := range arguments {
		args[i] = govalue.Of(argument)
	}
	call := expr.ProviderCall(source, name, args, govalue.Caller())
	call.Provider.Constraint = tag.Get("constraint")
	return call
}
