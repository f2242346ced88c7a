package golang

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// ProviderCall applies a function of the provider whose struct has the type. An unset argument is null.
func ProviderCall(provider reflect.Type, name string, arguments []any) expr.Expr {
	tag := shapeOf(provider).mark.Tag
	source, err := addrs.ParseSource(tag.Get("source"))
	if err != nil || tag.Get("corbel") != tagFormat {
		return Invalid(provider.String()+" is not the provider of bindings in the format "+tagFormat, "Upgrade Corbel, or generate them again with corbel gen.")
	}
	args := make([]expr.Expr, len(arguments))
	for i, argument := range arguments {
		args[i] = Of(argument)
	}
	call := expr.ProviderCall(source, name, args, Caller())
	call.Provider.Constraint = tag.Get("constraint")
	return call
}
