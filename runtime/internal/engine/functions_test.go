package engine_test

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider"
)

func (*process) CallFunction(context.Context, string, []cty.Value) (cty.Value, error) {
	return cty.NilVal, provider.FunctionError{Text: "the cloud has no functions", Argument: -1}
}
