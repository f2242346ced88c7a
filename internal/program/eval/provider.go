package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// Providers finds a function that a provider defines. It is called concurrently.
type Providers func(source addrs.Source, name string) (function.Function, error)

// WithProviders returns the evaluator in which providers' functions have results. They are otherwise unknown.
func (e *Evaluator) WithProviders(providers Providers) *Evaluator {
	next := *e
	next.providers = providers
	return &next
}

func (op *operation) callProvider(e *expr.Call) (cty.Value, hcl.Diagnostics) {
	node := &hclsyntax.FunctionCallExpr{Name: e.Name, Args: op.arguments(e), ExpandFinal: e.Spread}
	if op.ev.evaluator.providers == nil {
		args, failures := settle(node.Args)
		_, marks := cty.TupleVal(args).UnmarkDeep()
		return cty.DynamicVal.WithMarks(marks), failures
	}
	f, err := op.ev.evaluator.providers(e.Provider.Source, e.ProviderFunction())
	if err != nil {
		return cty.DynamicVal, refuse(funcs.Refusal{Diagnostic: diag.FromError(err)[0]})
	}
	return node.Value(&hcl.EvalContext{Functions: map[string]function.Function{e.Name: f}})
}
