package job

import (
	"context"
	"errors"
	"maps"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/funcs"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// UseProviders lets expressions call the functions of the pool's providers, and checks what had to wait for those.
func (j *Job) UseProviders(ctx context.Context) {
	j.Evaluator = j.Evaluator.WithProviders(func(source addrs.Source, name string) (function.Function, error) {
		return j.function(ctx, source, name)
	})
	if j.Variables != nil {
		j.validateVariables()
	}
	check := func(provisioners []program.Provisioner, resource addrs.Declaration) {
		for _, p := range provisioners {
			_, problems := j.Evaluator.Scope(j.Unknowns).Body(p.Body, program.LocalExec)
			j.Report.Add(problems.At(p.Pos, resource.String())...)
		}
	}
	for _, r := range j.Config.Resources {
		check(r.Provisioners, r.Addr)
	}
	for _, removal := range j.Config.Removals {
		check(removal.Provisioners, removal.Resource)
	}
}

func (j *Job) function(ctx context.Context, source addrs.Source, name string) (function.Function, error) {
	pkg := j.Pool.Package(source)
	if pkg == nil {
		return function.Function{}, diag.Errorf(diag.Pos{}, "provider %s is not among those that the program requires", source)
	}
	client, err := j.Pool.Unconfigured(pkg.Source)
	if err != nil {
		return function.Function{}, err
	}
	signature := client.Schema().Functions[name]
	if signature == nil {
		return function.Function{}, diag.Errorf(diag.Pos{}, "provider %s %s has no function %q", source, pkg.Version, name).
			Mend("%s", suggest.DidYouMean(name, maps.Keys(client.Schema().Functions)))
	}
	spec := &function.Spec{Type: function.StaticReturnType(signature.Result), Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		for i, arg := range args {
			if !arg.IsWhollyKnown() && !signature.Parameter(i).AllowUnknown {
				return cty.UnknownVal(signature.Result), nil
			}
		}
		result, err := client.CallFunction(ctx, name, args)
		return result, forEvaluator(err)
	}}
	for _, p := range signature.Parameters {
		spec.Params = append(spec.Params, parameter(p))
	}
	if signature.Variadic != nil {
		spec.VarParam = new(parameter(*signature.Variadic))
	}
	return function.New(spec), nil
}

func parameter(p provider.Parameter) function.Parameter {
	return function.Parameter{Name: p.Name, Type: p.Type, AllowNull: p.AllowNull, AllowUnknown: p.AllowUnknown, AllowDynamicType: true}
}

// forEvaluator lets try catch a function's own errors, and never a crash or an interrupt.
func forEvaluator(err error) error {
	switch own, ok := errors.AsType[provider.FunctionError](err); {
	case err == nil:
		return nil
	case !ok:
		return funcs.Refusal{Diagnostic: diag.FromError(err)[0]}
	case own.Argument >= 0:
		return function.NewArgError(own.Argument, own)
	default:
		return own
	}
}
