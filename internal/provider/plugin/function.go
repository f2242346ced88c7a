package plugin

import (
	"context"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"google.golang.org/protobuf/proto"

	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/plugin/wire"
)

func (c *client) CallFunction(ctx context.Context, name string, arguments []cty.Value) (cty.Value, error) {
	f, op := c.schema.Functions[name], operation{doing: "calling function", subject: name}
	call := &wire.FunctionCall{Name: name}
	for i, argument := range arguments {
		encoded, err := encodeValue(argument, f.Parameter(i).Type)
		if err != nil {
			return cty.NilVal, provider.FunctionError{Text: err.Error(), Argument: i}
		}
		call.Arguments = append(call.Arguments, encoded)
	}
	var reply wire.FunctionReply
	if err := c.invoke(ctx, callFunction, call, &reply); err != nil {
		return cty.NilVal, c.explain(ctx, op, err)
	}
	if refusal := reply.Error; refusal != nil {
		failure := provider.FunctionError{Text: refusal.Text, Argument: -1}
		if at := refusal.Argument; at != nil && *at >= 0 && *at < int64(len(arguments)) {
			failure.Argument = int(*at)
		}
		return cty.NilVal, failure
	}
	result, err := decodeValue(reply.Result, f.Result)
	if err != nil {
		return cty.NilVal, c.bug(op, err.Error())
	}
	return result, nil
}

func (d schemaDecoder) functions(encoded map[string][]byte) (map[string]*provider.Function, error) {
	functions := make(map[string]*provider.Function, len(encoded))
	for name, signature := range encoded {
		var err error
		if functions[name], err = d.function(signature); err != nil {
			return nil, fmt.Errorf("function %s: %w", name, err)
		}
	}
	return functions, nil
}

func (d schemaDecoder) function(encoded []byte) (*provider.Function, error) {
	var f wire.Function
	if err := proto.Unmarshal(encoded, &f); err != nil {
		return nil, err
	}
	var invalid error
	typeOf := func(encoded []byte) cty.Type {
		ty, err := ctyjson.UnmarshalType(encoded)
		if invalid = errors.Join(invalid, err); err != nil {
			return cty.DynamicPseudoType
		}
		return ty.WithoutOptionalAttributesDeep()
	}
	parameter := func(p *wire.Parameter) provider.Parameter {
		return provider.Parameter{
			Name: p.Name, Description: d.text(p.Description), Type: typeOf(p.Type), AllowNull: p.AllowNull, AllowUnknown: p.AllowUnknown,
		}
	}
	function := &provider.Function{
		Result: typeOf(f.Result.GetType()), Summary: d.text(f.Summary), Description: d.text(f.Description), Deprecation: f.Deprecation,
	}
	for _, p := range f.Parameters {
		function.Parameters = append(function.Parameters, parameter(p))
	}
	if f.Variadic != nil {
		function.Variadic = new(parameter(f.Variadic))
	}
	return function, invalid
}
